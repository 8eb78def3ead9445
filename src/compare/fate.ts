// Decides what became of the kernels of a component that is gone, or that has no GPU code left.
import { type Component, isOrphan } from '../analysis/component.js';
import { distinct, groupBy, memoised } from '../util/collections.js';
import { type Guard, targetsLost } from './losses.js';
import type { Diff } from './types.js';

/**
 * What became of a removed component's kernels. `copy`: base had each in another component too, and no GPU lost it.
 * `moved`: at least half of those with no such copy moved, or they make up most of a new file. `lost`: neither.
 */
export type Fate = 'copy' | 'moved' | 'lost';

export function fateOf(component: Component, diff: Diff, guard: Guard): Fate {
  const trails = component.units.flatMap(diff.trailsAt);
  const moved = new Set(trails.flatMap(({ kernels }) => kernels.map(([was]) => was)));
  const hasCopy = copyFinder(component, diff, guard);
  const lost = [...component.kernels().names()].filter((name) => !moved.has(name) && !hasCopy(name));
  if (moved.size === 0) return lost.length === 0 && component.kernels().count > 0 ? 'copy' : 'lost';
  if (moved.size >= lost.length) return 'moved';

  const arrivals = trails.flatMap(({ to, kernels }) => to.map((home) => ({ to: home.component, kernels })));
  const fillsNewFile = [...groupBy(arrivals, ({ to }) => to)].some(([to, own]) => {
    const count = distinct(own.flatMap(({ kernels }) => kernels.map(([, is]) => is))).length;
    return diff.changeOf(to)?.state !== 'kept' && 2 * count > to.kernels().count;
  });
  return fillsNewFile ? 'moved' : 'lost';
}

function copyFinder(component: Component, { base, head }: Diff, guard: Guard): (kernel: string) => boolean {
  const targetsOf = (holder: Component, name: string): string[] =>
    holder
      .kernels()
      .get(name)
      .map(({ target }) => target);
  const others = base.components.filter((each) => each !== component);
  const holders = head.components.filter((each) => !isOrphan(each));
  // Whether a kernel kept its GPUs. The answer is cached, since thousands of kernels share a few lists of targets.
  const keepsAll = memoised((lists: string) => {
    const [before, after] = JSON.parse(lists) as [string[], string[]];
    return targetsLost(before, after, guard).every(({ severity }) => severity !== 'error');
  });
  return (name) => {
    if (!others.some((each) => each.kernels().has(name))) return false;
    const now = distinct(holders.flatMap((each) => targetsOf(each, name)));
    return now.length > 0 && keepsAll(JSON.stringify([targetsOf(component, name), now]));
  };
}
