import type { Change } from '../../../report/report.js';
import { sum } from '../../../util/collections.js';
import { formatDelta, formatSize } from '../../../util/words.js';
import { trendOf } from './change.js';
import { el } from './dom.js';
import { type Box, layOut, type Tile } from './layout.js';
import { type Group, isDivided, type Level, LEVELS, type Model, type Slice } from './slices.js';
import { tileNames } from './tile-names.js';
import { isRun, type Step } from './zoom.js';

export interface MapOptions {
  model: Model;
  byChange: boolean;
  zoom: (steps: Step[]) => void;
  point: (steps: Step[], sizes: Change) => void;
}

// In pixels.
const MIN_OPEN = { width: 150, height: 80 };
const MIN_CAPTION = 52;
const LINE = 16;
const CHARACTER = 7;
const HEADING = 20;
const MARGIN = 2;
/** Deeper than this, headings would take the room. */
const MAX_DEPTH = 3;

/** Fills `box` with tiles, and each of those with the outermost level that divides it. */
export function drawTiles(slices: Slice[], steps: Step[], box: Box, options: MapOptions): HTMLElement[] {
  const tiles = layOut(slices, firstLevel(slices, steps.at(-1)), options.byChange, box);
  return drawLevel(tiles, steps, 1, options);
}

function drawLevel(tiles: Tile[], outer: Step[], depth: number, options: MapOptions): HTMLElement[] {
  const { model } = options;
  const names = tileNames(tiles, model);
  return tiles.map((tile, index) => {
    const { group, place, step } = tile;
    const steps = [...outer.filter((each) => isRun(each) || each.level !== step.level), step];
    const inner = depth < MAX_DEPTH ? tilesInside(tile, options) : undefined;

    const element = el(`div.tile.${inner ? 'open' : 'closed'}.${colourOf(group, model)}`);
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

/** A figure is shown whole or not at all. */
function drawCaption(
  name: string,
  { group: { base, head, slices }, place, count }: Tile,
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
  const title = el(count > 1 ? 'b.merged' : 'b', name);
  // A short name reads better cut than broken.
  title.style.setProperty(
    '--lines',
    String(name.length > 14 || count > 1 ? Math.max(1, Math.min(room - figures.length, 4)) : 1),
  );
  return el('div.caption', ...[title, ...figures.map((text) => el('span', text))].slice(0, room));
}

/** Undefined if there is no room, or if most of them would be merged and so say nothing. A kernel's room is for its name. */
function tilesInside({ group, count, place, step }: Tile, { byChange }: MapOptions): Tile[] | undefined {
  const hasRoom = place.width >= MIN_OPEN.width && place.height >= MIN_OPEN.height;
  const level = hasRoom && count === 1 && step.level !== 'kernel' && nextLevel(group.slices);
  if (!level) return undefined;
  const box = { width: place.width - 2 * MARGIN, height: place.height - HEADING - MARGIN };
  const tiles = layOut(group.slices, level, byChange, box);
  return sum(tiles, (tile) => (tile.count > 1 ? -tile.area : tile.area)) > 0 ? tiles : undefined;
}

/** A family opens into its kernels and a merged tile into what it stood for, over all the targets and files that are left. */
function firstLevel(slices: Slice[], last: Step | undefined): Level {
  if (last && isRun(last)) return last.level;
  return last?.level === 'family' && isDivided(slices, 'kernel') ? 'kernel' : (nextLevel(slices) ?? 'kernel');
}

function nextLevel(slices: Slice[]): Level | undefined {
  return LEVELS.find((level) => isDivided(slices, level));
}

function colourOf(group: Group, model: Model): string {
  if (!model.hasBase) return `part-${sharesOf(group, model).find(([, share]) => share > 0.5)?.[0] ?? 'other'}`;
  return `${trendOf(group)}${group.slices.some(({ isEdited }) => isEdited) ? '.edited' : ''}`;
}

/** A band of colour for each kind of bytes in a tile, from the top down. */
function bandsOf(group: Group, model: Model): string {
  let reached = 0;
  const bands = sharesOf(group, model).map(
    ([part, share]) => `var(--${part}, var(--other)) 0 ${(reached += 100 * share)}%`,
  );
  return `linear-gradient(${bands.join()}, var(--other) 0)`;
}

function sharesOf({ slices, head: total }: Group, { labels }: Model): [part: string, share: number][] {
  const shares = new Map<string, number>();
  for (const { kernel, head } of slices) {
    const { part = 'kernels' } = labels[kernel]!;
    shares.set(part, (shares.get(part) ?? 0) + head / (total || 1));
  }
  return [...shares].sort(([, a], [, b]) => b - a);
}
