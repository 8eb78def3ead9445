import { hierarchy, treemap } from 'd3-hierarchy';
import { sum } from '../../../util/collections.js';
import { type Group, groupOf, type Level, type Slice } from './slices.js';
import { ranked, type Zoom } from './zoom.js';

export interface Box {
  width: number;
  height: number;
}

export interface Tile {
  /** The zoom that a click on the tile makes. */
  step: Zoom;
  group: Group;
  /** The kernels, files or other items that the tile shows. There are several if each is too small for its own tile. */
  run: Group[];
  area: number;
  place: Box & { left: number; top: number };
}

/** Tiles of fewer pixels than this are merged, which bounds the number of tiles however many kernels there are. */
const MIN_AREA = 1100;
/** A merged tile takes at most about this share of the map, so that opening it always narrows the view. */
const RUN_SHARE = 1 / 6;

/** The share of the map that a tile of removed code gets. Its size is now zero, but it needs room for a caption. */
const REMOVED_SHARE = 1 / 40;

/** Lays out one level of the treemap. Small items are merged and never dropped, so the tiles add up to the total. */
export function layOut(slices: Slice[], level: Level, byChange: boolean, { width, height }: Box): Tile[] {
  const groups = ranked(slices, level, byChange);
  const areas = groups.map(({ area }) => (groups[0]!.area > 0 ? area : 1));
  const total = sum(areas, Number);
  const least = (MIN_AREA * total) / (width * height);

  const isRemoved = ({ base, head }: Group): boolean => head === 0 && base > 0 && !byChange;
  const tiles: Omit<Tile, 'place'>[] = [];
  for (let from = 0, to = 1; from < groups.length; from = to++) {
    let area = areas[from]!;
    const joins = (next?: Group): boolean => next !== undefined && isRemoved(next) === isRemoved(groups[from]!);
    while (areas[from]! < least && area < RUN_SHARE * total && joins(groups[to])) area += areas[to++]!;
    const run = groups.slice(from, to);
    const first = run[0]!;
    tiles.push({
      step: run.length === 1 ? { level, key: first.key } : { level, from, to },
      group: run.length === 1 ? first : groupOf(run.flatMap((each) => each.slices)),
      run,
      // Every tile gets a minimum area, so that it can be seen and clicked.
      area: Math.max(area, least, area === 0 && isRemoved(first) ? REMOVED_SHARE * total : 0),
    });
  }

  type Node = { area?: number; children?: Node[] };
  const root = hierarchy<Node>({ children: tiles }).sum(({ area = 0 }) => area);
  return treemap<Node>()
    .size([width, height])
    .round(true)(root)
    .children!.map(({ x0, x1, y0, y1 }, index) => ({
      ...tiles[index]!,
      place: { left: x0, top: y0, width: x1 - x0, height: y1 - y0 },
    }));
}
