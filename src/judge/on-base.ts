// Which problems base had too.
import type { Problem } from '../analysis/problem.js';
import type { Diff } from '../compare/diff.js';
import type { RuleId } from '../names/rules.js';
import { targetsOf } from '../report/finding.js';
import { groupBy, memoised, sum } from '../util/collections.js';
import type { Detected } from './judge.js';

type Paths = ReadonlyMap<string, string>;
const SAME: Paths = new Map();
const LOSS_RULES: RuleId[] = ['lost-target', 'missing-kernel', 'missing-file', 'missing-symbol', 'removed-file'];

export function markOld(detected: Detected[], onBase: Detected[], diff: Diff): void {
  const earlier = groupBy(onBase, ({ check }) => check);
  for (const [check, own] of groupBy(detected, (each) => each.check)) {
    const old = (earlier.get(check) ?? []).map(({ problem }) => problem);
    const candidates = own.filter(({ problem }) => !problem.change);
    const problems = candidates.map(({ problem }) => problem);
    const known = new Set((check.oldAmong ?? byIdentity)(problems, old, diff));
    const precedents = new Set(old.flatMap((problem) => keysIn(problem, targetsOf(problem), diff.paths)));
    for (const each of candidates) {
      each.isOld = known.has(each.problem);
      each.hasPrecedent = keysIn(each.problem, targetsOf(each.problem)).some((key) => precedents.has(key));
    }
  }
}

function byIdentity(current: Problem[], earlier: Problem[], { paths }: Diff): Problem[] {
  const items = new Set(earlier.flatMap((problem) => keysIn(problem, problem.items ?? [], paths)));
  const [before, after] = [
    groupBy(earlier, (problem) => identityOf(problem, paths)),
    groupBy(current, (problem) => identityOf(problem)),
  ];
  const weightOf = (group: Problem[] = []): number => sum(group, ({ weight, units }) => weight ?? units ?? 1);
  const isNoWorse = memoised((key: string) => weightOf(before.get(key)) >= weightOf(after.get(key)));
  return current.filter((problem) =>
    problem.items ? keysIn(problem, problem.items).every((key) => items.has(key)) : isNoWorse(identityOf(problem)),
  );
}

/**
 * Where the head was cut down to what an older base recorded, the problems of the whole head count, and those that
 * come from comparing. One that only the whole head shows is not known to be new.
 */
export function withUncompared(compared: Detected[], whole: Detected[]): Detected[] {
  const twins = new Map(compared.map((each) => [keyOf(each), each]));
  const uncompared = whole.flatMap((each) => {
    const twin = twins.get(keyOf(each));
    return twin?.problem.change && twin.check === each.check
      ? []
      : { ...each, isOld: twin ? twin.isOld : true, hasPrecedent: twin?.hasPrecedent };
  });
  return [...compared.filter(({ problem }) => problem.change), ...uncompared];
}

/** Adds the losses that show only against a base whose damaged files are taken from an earlier build. */
export function withHiddenLosses(detected: Detected[], againstWhole: Detected[]): Detected[] {
  const losses = againstWhole.filter(({ rule, problem }) => problem.change && LOSS_RULES.includes(rule));
  const keys = new Set(losses.map(keyOf));
  return [...detected.filter((each) => !(each.problem.change && keys.has(keyOf(each)))), ...losses];
}

function keyOf({ rule, problem }: Detected): string {
  return `${rule} ${identityOf(problem)}`;
}

/** `paths` turns base's paths into the head's. */
function identityOf({ path, target, cause }: Problem, paths = SAME): string {
  return [paths.get(path) ?? path, target, cause].join('\0');
}

function keysIn({ component, path }: Problem, names: string[], paths = SAME): string[] {
  const place = component?.path ?? path;
  return names.map((name) => `${paths.get(place) ?? place}\0${name}`);
}
