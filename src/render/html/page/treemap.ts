import type { Change } from '../../../report/report.js';
import { groupBy, sum } from '../../../util/collections.js';
import { formatDelta, formatSize, shorten } from '../../../util/words.js';
import { trendOf } from './change.js';
import { differences, withoutNamespaces } from './differences.js';
import { el, filled } from './dom.js';
import { type Box, layOut, type Tile } from './layout.js';
import { countOfRows, type Group, groupOf, isDivided, type Level, LEVELS, type Model, type Slice } from './slices.js';
import { isRun, nameOfStep, type Zoom } from './zoom.js';

export interface MapOptions {
  model: Model;
  byChange: boolean;
  zoom: (steps: Zoom[]) => void;
  point: (steps: Zoom[], sizes: Change) => void;
}

// The sizes of tiles and their text, in pixels.
const MIN_OPEN = { width: 150, height: 80 };
const MIN_CAPTION = 52;
const LINE = 16;
const CHARACTER = 7;
const HEADING = 20;
const MARGIN = 2;
/** Tiles nest at most this deep, since each level's headings take room. */
const MAX_DEPTH = 3;

/** Draws the treemap's tiles to fill `box`, with smaller tiles nested inside those that have room. */
export function drawTiles(slices: Slice[], steps: Zoom[], box: Box, options: MapOptions): HTMLElement[] {
  const tiles = layOut(slices, firstLevel(slices, steps.at(-1)), options.byChange, box);
  return drawLevel(tiles, steps, 1, options);
}

function drawLevel(tiles: Tile[], outer: Zoom[], depth: number, options: MapOptions): HTMLElement[] {
  const { model } = options;
  const names = tileNames(tiles, model);
  return tiles.map((tile, index) => {
    const { group, place, step } = tile;
    const steps = [...outer.filter((each) => isRun(each) || each.level !== step.level), step];
    const inner = depth < MAX_DEPTH ? tilesInside(tile, options) : undefined;

    const trend = model.hasBase ? trendOf(group) : 'same';
    const isEdited = group.slices.some((slice) => slice.isEdited);
    const element = el(`div.tile.${inner ? 'open' : 'closed'}.${trend}${isEdited ? '.edited' : ''}`);
    filled(element, isEdited && trend === 'same' ? 'edited' : trend);
    if (!inner && !model.hasBase) element.style.setProperty('background', bandsOf(group, model));
    if (place.width >= MIN_CAPTION) element.append(drawCaption(names[index]!, tile, inner !== undefined, options));
    if (inner) element.append(el('div.inside', ...drawLevel(inner, steps, depth + 1, options)));
    for (const [property, pixels] of Object.entries(place)) element.style.setProperty(property, `${pixels}px`);
    element.addEventListener('click', (event) => {
      event.stopPropagation();
      options.zoom(steps);
    });
    element.addEventListener('mouseover', (event) => {
      event.stopPropagation();
      options.point(steps, group);
    });
    return element;
  });
}

/** Draws a tile's name and sizes. A size that does not fit is left out, and never cut. */
function drawCaption(
  name: string,
  { group: { base, head, slices }, place, run }: Tile,
  isOpen: boolean,
  { model: { hasBase }, byChange }: MapOptions,
): HTMLElement {
  const change = base === 0 ? 'new' : formatDelta(head - base);
  const figures = [
    (head > 0 || base === 0) && formatSize(head),
    hasBase && (head !== base ? change : slices.some(({ isEdited }) => isEdited) && 'edited'),
  ].filter((text): text is string => text !== false && (text.length + 1) * CHARACTER < place.width);
  if (byChange) figures.reverse();
  const room = isOpen ? Infinity : Math.floor((place.height - MARGIN) / LINE);
  const title = el(run.length > 1 ? 'b.merged' : 'b', name);
  // A short name stays on one line and is cut if need be. A long one may wrap, up to four lines.
  const lines = /^\S{0,14}$/.test(name) ? 1 : Math.max(1, Math.min(room - figures.length, 4));
  title.style.setProperty('--lines', String(lines));
  if (!name.includes(' ')) title.style.wordBreak = 'break-all';
  return el('div.caption', ...[title, ...figures.map((text) => el('span', text))].slice(0, room));
}

/** Lays out the tiles nested in a tile. Returns undefined for a kernel, a small tile, or mostly tiny contents. */
function tilesInside({ group, run, place, step }: Tile, { byChange }: MapOptions): Tile[] | undefined {
  const hasRoom = place.width >= MIN_OPEN.width && place.height >= MIN_OPEN.height;
  const level = hasRoom && run.length === 1 && step.level !== 'kernel' && nextLevel(group.slices);
  if (!level) return undefined;
  const box = { width: place.width - 2 * MARGIN, height: place.height - HEADING - MARGIN };
  const tiles = layOut(group.slices, level, byChange, box);
  return sum(tiles, (tile) => (tile.run.length > 1 ? -tile.area : tile.area)) > 0 ? tiles : undefined;
}

/** Chooses what the outermost tiles show after a zoom. A family shows its kernels, and a merged tile its members. */
function firstLevel(slices: Slice[], last: Zoom | undefined): Level {
  if (last && isRun(last)) return last.level;
  return last?.level === 'family' && isDivided(slices, 'kernel') ? 'kernel' : (nextLevel(slices) ?? 'kernel');
}

function nextLevel(slices: Slice[]): Level | undefined {
  return LEVELS.find((level) => isDivided(slices, level));
}

/** Returns a background with a band of colour for each kind of bytes in a tile, the largest at the top. */
function bandsOf({ slices, head: total }: Group, { labels }: Model): string {
  const parts = [...groupBy(slices, ({ kernel }) => labels[kernel]!.part ?? 'kernels')]
    .map(([part, own]) => ({ part, share: groupOf(own).head / (total || 1) }))
    .sort((a, b) => b.share - a.share);
  let reached = 0;
  const bands = parts.map(({ part, share }) => `var(--${part}, var(--same)) 0 ${(reached += 100 * share)}%`);
  return `linear-gradient(${bands.join()}, var(--same) 0)`;
}

/** Shortens each tile's name to the part that tells it from its neighbours. */
function tileNames(tiles: Tile[], model: Model): string[] {
  const { level } = tiles[0]!.step;
  const single = tiles.filter(({ run }) => run.length === 1);
  let names = single.map(({ step }) => nameOfStep(step, model));
  if (level === 'kernel') names = differences(names).map((name) => name.replace(/^…[ _]/, ''));
  if (level === 'family') names = names.map(withoutNamespaces);
  if (level === 'family' || level === 'group' || level === 'file') names = withoutCommonStart(names);
  return tiles.map((tile) => {
    if (tile.run.length === 1) return shorten(names[single.indexOf(tile)]!, 400);
    const isRemoved = tile.group.head === 0 && tile.group.base > 0;
    return countOfRows(tile.run, level, model, isRemoved ? 'removed ' : 'more ');
  });
}

/** Drops the words that most names start with, such as `rocblas_` or `TensileLibrary_Type_`. */
function withoutCommonStart(names: string[]): string[] {
  let start = '';
  for (;;) {
    const longer = names.flatMap((name) =>
      name.startsWith(start) ? (/^[^_/]*[_/](?=\w)/.exec(name.slice(start.length))?.[0] ?? []) : [],
    );
    const common = [...groupBy(longer, (word) => word)].find(
      ([, { length }]) => length > Math.max(1, names.length / 2),
    );
    if (!common) return names.map((name) => (start && name.startsWith(start) ? `…${name.slice(start.length)}` : name));
    start += common[0];
  }
}
