import type { Build } from '../analysis/build.js';
import { hidesCode, mayHideCode } from '../analysis/damage.js';
import { countsKernelsOnly, rollup } from '../analysis/size-rows.js';
import { tensileHostsOf } from '../analysis/tensile-hosts.js';
import type { Diff } from '../compare/types.js';
import { PART_NAMES } from '../inventory/code.js';
import type { Comparison } from '../report/report.js';
import { byText, distinct, sum } from '../util/collections.js';
import { causesOf } from './causes/causes.js';
import { changedCodeOf } from './changed-code.js';
import { fileChanges, pairMembers } from './file-changes.js';
import { kernelChanges, resourceChanges } from './kernel-changes.js';

/** Builds the report's `comparison` section from the diff of base and head. */
export function comparisonOf(
  diff: Diff,
  loosened: string[],
  listed: string[] | undefined,
  isForLossesOnly: boolean,
): Comparison {
  const { base, head } = diff;
  const members = pairMembers(diff);
  const [files, kernels, resources] = [fileChanges(diff, members), kernelChanges(diff), resourceChanges(diff)];
  const uncompared = [...(isForLossesOnly ? ['sizes'] : []), ...unreadIn(diff)];
  return {
    size: { base: base.shipped, head: head.shipped },
    installed: { base: base.installed, head: head.installed },
    isRepackaged: isRepackaged(diff) || undefined,
    causes: causesOf(diff, members).map(({ label, bytes, count }) => ({ label, bytes, count })),
    targets: distinct([...base.targets.keys(), ...head.targets.keys()])
      .sort(byText)
      .map((target) => ({ target, base: base.targets.get(target) ?? 0, head: head.targets.get(target) ?? 0 })),
    ...changedCodeOf(
      diff,
      listed,
      uncompared.length > 0 || [base, head].some(({ inventory }) => inventory.files.some(mayHideCode)),
    ),
    parts: partChanges(base, head),
    files: files.rows,
    kernels: kernels.rows,
    resources: resources.rows,
    unlisted: {
      files: files.omitted,
      kernels: kernels.omitted,
      resources: resources.omitted,
      minor: files.minor + kernels.minor,
      renamed: sum(diff.components, (change) => change.kernels().newNames.size),
    },
    uncompared: uncompared.length > 0 ? uncompared : undefined,
    loosened,
  };
}

function unreadIn({ base, head }: Diff): string[] {
  const isSplit = [base, head].some(({ components }) => components.some(({ state }) => state === 'elsewhere'));
  const lacksFolder = [base, head].some((side) => tensileHostsOf(side).some(({ folders }) => folders.length === 0));
  const [before, after] = [base, head].map(({ inventory }) => inventory.files.filter(hidesCode).length);
  return [
    isSplit && 'code in kpack archives',
    lacksFolder && 'a Tensile folder',
    before! + after! > 0 && 'damaged files',
  ].filter((what) => what !== false);
}

/** Whether only one side is in packages, so that the shipped sizes cannot be compared. */
export function isRepackaged({ base, head }: Diff): boolean {
  return base.shipped > 0 && head.shipped > 0 && base.packages.size > 0 !== head.packages.size > 0;
}

/** Sums each category of bytes on base and head. Returns none if they are split differently and cannot be compared. */
function partChanges(base: Build, head: Build): Comparison['parts'] {
  if (countsKernelsOnly(base) !== countsKernelsOnly(head)) return [];
  const [before, after] = [base, head].map(({ rows }) => rollup(rows, ({ label }) => label));
  return PART_NAMES.map((part) => ({
    part,
    base: before!.get(part)?.unpacked ?? 0,
    head: after!.get(part)?.unpacked ?? 0,
  }));
}
