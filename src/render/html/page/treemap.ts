import { hierarchy, treemap } from 'd3-hierarchy';
import { sum } from '../../../util/collections.js';
import { formatCount, formatSize } from '../../../util/words.js';
import { describeChange, trendOf } from './change.js';
import { el } from './dom.js';
import { divide, groupOf, LEVELS, nameAt, type Focus, type Group, type Level } from './slices.js';

export interface MapOptions {
  hasBase: boolean;
  areaOf: (group: Group) => number;
  zoom: (focus: Focus) => void;
  point: (where: string, sizes: string) => void;
}

interface Box {
  width: number;
  height: number;
}

interface Tile extends Box {
  left: number;
  top: number;
  group: Group;
  /** How many groups it stands for. */
  count: number;
}

// In pixels. Merging the smallest tiles bounds their number by the map's area, however many kernels there are.
const MIN_AREA = 250;
const MIN_OPEN = { width: 70, height: 56 };
const MIN_CAPTION = 48;
const LINE = 16;
const HEADING = 20;
const MARGIN = 2;

/** Fills `box` with tiles for the outermost level that `focus` leaves open, and each of those with the next. */
export function drawTiles(whole: Group, focus: Focus, box: Box, options: MapOptions): HTMLElement[] {
  const level = nextLevel(focus, whole) ?? 'label';
  return layOut(divide(whole.slices, level), box, options.areaOf).map(({ group, count, ...place }) => {
    const merged = count > 1;
    const inner: Focus = merged ? focus : { ...focus, [level]: group.first[level] };
    const name = merged ? `${formatCount(count)} smaller` : shortName(level, group);
    const sizes = group.head > 0 ? [formatSize(group.head)] : [];
    if (options.hasBase && group.head !== group.base) sizes.push(group.base === 0 ? 'new' : describeChange(group));
    const open = !merged && nextLevel(inner, group) && place.width >= MIN_OPEN.width && place.height >= MIN_OPEN.height;

    const tile = el(`div.tile.${open ? 'open' : 'closed'}.${colourOf(group, options.hasBase)}`);
    const lines = [el('b', name), ...sizes.map((text) => el('span', text))];
    const fitting = open ? lines : lines.slice(0, Math.floor((place.height - MARGIN) / LINE));
    if (place.width >= MIN_CAPTION) tile.append(el('div.caption', ...fitting));
    if (open) {
      const room = { width: place.width - 2 * MARGIN, height: place.height - HEADING - MARGIN };
      tile.append(el('div.inside', ...drawTiles(group, inner, room, options)));
    }
    for (const [property, pixels] of Object.entries(place)) tile.style.setProperty(property, `${pixels}px`);
    tile.addEventListener('click', (event) => {
      event.stopPropagation();
      options.zoom(inner);
    });
    tile.addEventListener('mouseover', (event) => {
      event.stopPropagation();
      const levels = LEVELS.filter((each) => inner[each] && !(each === 'family' && inner.label));
      options.point(
        [...levels.map((each) => nameAt(each, inner)), ...(merged ? [name] : [])].join(' › '),
        sizes.join(' · '),
      );
    });
    return tile;
  });
}

/** Only a template divides into instances. */
function nextLevel(focus: Focus, { first }: Group): Level | undefined {
  return LEVELS.find((level) => !focus[level] && (level !== 'label' || first.label.template));
}

function layOut(groups: Group[], { width, height }: Box, areaOf: MapOptions['areaOf']): Tile[] {
  const sorted = groups.filter((group) => areaOf(group) > 0).sort((a, b) => areaOf(b) - areaOf(a));
  const least = (MIN_AREA * sum(sorted, areaOf)) / (width * height);
  const items = sorted.filter((group) => areaOf(group) >= least).map((group) => ({ group, count: 1 }));
  const small = sorted.slice(items.length);
  if (small.length > 0) items.push({ group: groupOf(small.flatMap(({ slices }) => slices)), count: small.length });

  type Node = { group?: Group; count?: number; children?: Node[] };
  const root = hierarchy<Node>({ children: items }).sum(({ group }) => (group ? areaOf(group) : 0));
  const placed = treemap<Node>().size([width, height]).round(true)(root).children ?? [];
  return placed.map(({ x0, x1, y0, y1 }, i) => ({ ...items[i]!, left: x0, top: y0, width: x1 - x0, height: y1 - y0 }));
}

/** The end of a name that tells it from its neighbours: no folder, no namespace, and for an instance no template. */
function shortName(level: Level, { first }: Group): string {
  const name = nameAt(level, first);
  if (level === 'component') return name.split('/').at(-1) || name;
  if (level === 'label' && first.label.template && name.includes('<')) return name.slice(name.indexOf('<'));
  return name.replace(/^(?:(?:\w+|\(anonymous namespace\))::)+/, '');
}

function colourOf(group: Group, hasBase: boolean): string {
  if (hasBase) return trendOf(group);
  const { part } = group.first.label;
  return group.slices.every(({ label }) => label.part === part) ? part : 'other';
}
