import type { Change } from '../../../report/report.js';
import { formatCount } from '../../../util/words.js';
import { divide, type Group, type Level, type Model, NOUNS, type Slice } from './slices.js';

/** One zoom into the size map: to a single item such as a file, or to the small items that share a merged tile. */
export type Zoom = { level: Level; key: number } | RunZoom;

/** The items of a merged tile, as a range of the list that `ranked` returns. `to` is exclusive. */
interface RunZoom {
  level: Level;
  from: number;
  to: number;
}

export function isRun(step: Zoom): step is RunZoom {
  return 'from' in step;
}

export function within(slices: Slice[], steps: Zoom[], byChange: boolean): Slice[] {
  return steps.reduce(
    (left, step) =>
      isRun(step)
        ? ranked(left, step.level, byChange)
            .slice(step.from, step.to)
            .flatMap((group) => group.slices)
        : left.filter((slice) => slice[step.level] === step.key),
    slices,
  );
}

/** Groups bytes by a level, such as by target, largest tile first. Removed code has no size, so by size it is last. */
export function ranked(slices: Slice[], level: Level, byChange: boolean): (Group & { area: number })[] {
  const measure = byChange || slices.every(({ head }) => head === 0) ? changeOf : ({ head }: Change) => head;
  return divide(slices, level)
    .map((group) => ({ ...group, area: measure(group) }))
    .sort((a, b) => b.area - a.area || b.base - a.base);
}

export function changeOf({ base, head }: Change): number {
  return Math.abs(head - base);
}

export function nameOfStep(step: Zoom, { names }: Model): string {
  if (!isRun(step)) return names[step.level][step.key]!;
  return `${NOUNS[step.level][1]} ${formatCount(step.from + 1)} to ${formatCount(step.to)}`;
}
