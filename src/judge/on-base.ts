// Marks the problems that base had too.
import type { Problem } from '../analysis/problem.js';
import type { Diff } from '../compare/types.js';
import { groupBy, memoised, sum } from '../util/collections.js';
import type { Detected } from './detect.js';

export function markOld(detected: Detected[], onBase: Detected[], diff: Diff): void {
  const earlier = groupBy(onBase, ({ check }) => check);
  const candidates = detected.filter(({ problem }) => !problem.change);
  for (const [check, own] of groupBy(candidates, (each) => each.check)) {
    const before = (earlier.get(check) ?? []).map(({ problem }) => problem);
    const problems = own.map(({ problem }) => problem);
    const old = new Set((check.oldAmong ?? oldByPlace)(problems, before, diff));
    for (const each of own) each.isOld = old.has(each.problem);
  }
}

/**
 * Returns the problems that base had too. A problem that lists `items`, such as symbols, is old if base had each item
 * in that component. Any other is old if base had it at the same path, and at least as badly.
 */
function oldByPlace(current: Problem[], earlier: Problem[], { pathNow }: Diff): Problem[] {
  const itemKey = (place: string, item: string): string => `${place}\0${item}`;
  const placeOf = ({ component, path }: Problem): string => component?.path ?? path;
  const oldItems = new Set(
    earlier.flatMap((old) => old.items?.map((item) => itemKey(pathNow(placeOf(old)), item)) ?? []),
  );

  const keyOf = ({ target, cause }: Problem, path: string): string => [path, target, cause].join('\0');
  const before = groupBy(earlier, (problem) => keyOf(problem, pathNow(problem.path)));
  const after = groupBy(current, (problem) => keyOf(problem, problem.path));
  const weightOf = (group: Problem[] = []): number => sum(group, ({ weight, units }) => weight ?? units ?? 1);
  const isNoWorse = memoised((key: string) => weightOf(before.get(key)) >= weightOf(after.get(key)));

  return current.filter(
    (problem) =>
      problem.items?.every((item) => oldItems.has(itemKey(placeOf(problem), item))) ??
      isNoWorse(keyOf(problem, problem.path)),
  );
}
