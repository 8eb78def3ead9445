import { byText, distinct, sum } from '../model/collections.js';
import { type FileRecord, type Image, PART_NAMES } from '../model/inventory.js';
import type { Comparison } from '../model/report.js';
import { shippedSize, targetSizes } from '../model/sizes.js';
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
  const isUnlisted = (images: Image[]): boolean => images.some(({ kernelCount, kernels }) => kernelCount && !kernels);
  if (isUnlisted(base) !== isUnlisted(head)) return [];
  return PART_NAMES.map((part) => ({
    part,
    base: sum(base, ({ parts }) => parts[part]),
    head: sum(head, ({ parts }) => parts[part]),
  }));
}

function allImages(files: FileRecord[]): Image[] {
  return files.flatMap(({ bundles }) => bundles.flatMap(({ images }) => images));
}
