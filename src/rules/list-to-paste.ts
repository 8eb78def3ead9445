import type { Build } from '../build/build.js';
import { type Finding, targetsOf } from '../report/finding.js';
import type { Settings } from '../settings/settings.js';
import { overlap } from '../targets/serves.js';
import { byTarget, processorOf, vendorOf } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { judge } from './judge.js';

/**
 * A `targets` list that the build passes, found by judging it. Empty if there is none.
 * `findings` are those with no list: an error among them that names no GPU is not a list's doing.
 */
export function listThatPasses(build: Build, settings: Settings, findings: Finding[]): string[] {
  const isError = ({ severity, waived }: Finding): boolean => severity === 'error' && waived === undefined;
  const keyOf = ({ rule, path }: Finding): string => `${rule} ${path}`;
  const unavoidable = new Set(findings.filter((each) => isError(each) && targetsOf(each).length === 0).map(keyOf));
  const without = (list: string[], errors: Finding[]): string[] =>
    list.filter((target) => !errors.some((error) => targetsOf(error).some((each) => overlap(each, target))));

  let list = without(servedByAll(build), findings.filter(isError));
  while (list.length > 0) {
    const judged = judge(build, { ...settings, targets: list }).findings;
    const errors = judged.filter((each) => isError(each) && !unavoidable.has(keyOf(each)));
    if (errors.length === 0) return list.sort(byTarget);
    const shorter = without(list, errors);
    list = shorter.length < list.length ? shorter : [];
  }
  return [];
}

/** The targets that were found and that every unit serves, without features where those make no difference. */
function servedByAll(build: Build): string[] {
  const components = build.components.filter(({ traits }) => traits.demand === 'listed');
  const isServed = (target: string): boolean => components.every((each) => each.coverage(target).lacking.length === 0);
  const held = distinct(components.flatMap(({ targets }) => targets)).filter(vendorOf);
  return distinct(
    held.flatMap((target) => [target.replace(':xnack-', ''), target, processorOf(target)].find(isServed) ?? []),
  );
}
