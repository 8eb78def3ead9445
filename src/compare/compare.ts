import { byText, distinct, sum } from '../util/collections.js';
import { type Image, PART_NAMES } from '../inventory/code.js';
import type { Comparison } from '../report/report.js';
import { allImages, hasUnlistedKernels, shippedSize, targetSizes } from '../build/sizes.js';
import { fileChanges } from './file-changes.js';
import { kernelChanges, resourceChanges } from './kernel-changes.js';
import type { Pairing } from './pairing.js';

export function comparisonOf(pairing: Pairing, loosened: string[]): Comparison {
  const { base, head } = pairing;
  const [before, after] = [targetSizes(base), targetSizes(head)];
  return {
    size: { base: shippedSize(base), head: shippedSize(head) },
    targets: distinct([...before.keys(), ...after.keys()])
      .sort(byText)
      .map((target) => ({ target, base: before.get(target) ?? 0, head: after.get(target) ?? 0 })),
    parts: partChanges(allImages(base), allImages(head)),
    files: fileChanges(pairing),
    kernels: kernelChanges(pairing),
    resources: resourceChanges(pairing),
    loosened,
  };
}

/** Empty if only one side lists kernels, since their bytes would seem to have moved between labels. */
function partChanges(base: Image[], head: Image[]): Comparison['parts'] {
  if (hasUnlistedKernels(base) !== hasUnlistedKernels(head)) return [];
  return PART_NAMES.map((part) => ({
    part,
    base: sum(base, ({ parts }) => parts[part]),
    head: sum(head, ({ parts }) => parts[part]),
  }));
}
