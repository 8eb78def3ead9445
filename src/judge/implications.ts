// Lists which rules' problems explain which others, so that one cause is shown once.
import { isHiding } from '../analysis/damage.js';
import type { Problem } from '../analysis/problem.js';
import { FAULT_RULES, type RuleId } from '../names/rules.js';
import { targetsOf } from '../report/finding.js';
import { danglingLinks, goneLibraries, unreachedLibraries } from '../rules/linking.js';
import { lostByBuild, lostKernels } from '../rules/lost-target.js';
import { lostUnfollowed } from '../rules/lost-unfollowed.js';
import { unlinkedKernels } from '../rules/missing-kernel.js';
import { lostSymbols } from '../rules/missing-symbol.js';
import { absentVendor, lackingUnits } from '../rules/missing-target.js';
import { passedOver } from '../rules/not-inspected.js';
import { removedComponents, removedPieces } from '../rules/removed-file.js';
import type { Check } from '../rules/rule.js';
import { isFor } from '../targets/serves.js';
import { addTo, distinct, memoised } from '../util/collections.js';
import type { Detected } from './detect.js';

/** One check, or a rule's id for all the checks of that rule. */
type Checks = RuleId | Check;

interface Implication {
  /** The problems of the checks in `of` are explained by those of the checks in `by`. */
  of: Checks[];
  by: Checks[];
  /** Whether the explaining problem may be anywhere. By default it must be in the same file or component. */
  anywhere?: boolean;
  /** Whether the explaining problem must be about the same GPUs. */
  sameGpu?: boolean;
}

/** The rules that report an unreadable file or bundle. Code that seems to be missing may be in there. */
const UNREAD = FAULT_RULES.filter(isHiding);

/** Which problems are hidden by which others. It must have no cycle, or two problems would hide each other. */
const IMPLICATIONS: Implication[] = [
  { of: ['no-device-code', absentVendor, lostByBuild], by: [...UNREAD, 'corrupt-image'], anywhere: true },
  { of: [lackingUnits], by: ['missing-file'], sameGpu: true },
  { of: ['lost-target'], by: ['missing-file', 'missing-target'], sameGpu: true },
  { of: [lostUnfollowed], by: UNREAD },
  { of: [lostKernels], by: [lostUnfollowed], sameGpu: true },
  { of: [lostByBuild], by: ['missing-target', 'lost-target'], anywhere: true, sameGpu: true },
  { of: ['uneven-targets', 'not-built'], by: ['lost-target'], sameGpu: true },
  { of: [removedPieces], by: ['missing-file', 'missing-target', 'lost-target'], sameGpu: true },
  { of: [removedComponents], by: ['lost-target'] },
  { of: ['missing-symbol'], by: ['missing-file'] },
  { of: [unlinkedKernels], by: ['missing-symbol'] },
  { of: [goneLibraries, lostSymbols], by: ['corrupt-file'], anywhere: true },
  { of: [unreachedLibraries], by: [danglingLinks], anywhere: true },
  { of: [passedOver], by: ['corrupt-file', 'lost-target'] },
];

/** Returns a function that finds the problems which explain a given one. */
export function coveringProblems<T extends Detected>(all: T[]): (detected: T) => T[] {
  const byPlace = memoised((checks: Checks) => {
    const index = new Map<string, T[]>();
    for (const each of all.filter(({ rule, check }) => rule === checks || check === checks))
      for (const place of ['', ...placesOf(each.problem)]) addTo(index, place, each);
    return index;
  });

  return ({ rule, check, problem }) =>
    IMPLICATIONS.filter(({ of }) => of.includes(rule) || of.includes(check)).flatMap(({ by, anywhere, sameGpu }) => {
      const candidates = by.flatMap((checks) =>
        (anywhere ? [''] : placesOf(problem)).flatMap((place) => byPlace(checks).get(place) ?? []),
      );
      return candidates.filter((other) => other.check !== check && (!sameGpu || coversGpusOf(other.problem, problem)));
    });
}

function placesOf({ path, component }: Problem): string[] {
  return distinct([path, component?.path ?? path]);
}

function coversGpusOf(wider: Problem, problem: Problem): boolean {
  const targets = targetsOf(problem);
  return targets.length > 0 && targets.every((target) => targetsOf(wider).some((each) => isFor(each, target)));
}
