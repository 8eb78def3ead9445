// Finds the GPUs whose code changed. People skip GPU tests based on this, so unknown code counts as changed.
import { imagesFor } from '../analysis/launch.js';
import type { Diff } from '../compare/types.js';
import { familyOf } from '../demangle/demangle.js';
import type { Comparison } from '../report/report.js';
import { isFor } from '../targets/serves.js';
import { processorOf, vendorOf } from '../targets/target.js';
import { byText, entryOf } from '../util/collections.js';
import { type Difference, differencesIn } from './code-differences.js';

const MAX_NAMED = 3;

/** Returns the GPUs whose code changed. With `isAllUnknown`, set when some files were not read, all of them count. */
export function changedCodeOf(
  diff: Diff,
  listed: string[] | undefined,
  isAllUnknown: boolean,
): Pick<Comparison, 'changedTargets' | 'changedCode'> {
  const { base, head } = diff;
  const isUnknown = isAllUnknown || [...base.components, ...head.components].some(({ state }) => state !== 'read');
  const changed = new Set(isUnknown ? (listed ?? [...base.targets.keys(), ...head.targets.keys()]) : []);
  const namesByGpu = new Map<string, Set<string>>();
  const sizes = new Map<string, number>();
  for (const difference of differencesIn(diff)) {
    for (const gpu of listed?.filter((each) => isUsedBy(each, difference)) ?? targetsNow(difference)) {
      changed.add(gpu);
      if (!difference.kernels) continue;
      const names = entryOf(namesByGpu, gpu, () => new Set());
      for (const { name, size } of difference.kernels) {
        names.add(name);
        sizes.set(name, Math.max(size, sizes.get(name) ?? 0));
      }
    }
  }
  const largest = new Set<string>();
  for (const [name] of [...sizes].sort(([, a], [, b]) => b - a))
    if (largest.size < MAX_NAMED) largest.add(familyOf(name));
  const kernels = [...namesByGpu].map(([target, names]) => ({ target, count: names.size }));
  return {
    changedTargets: [...changed].sort(byText),
    changedCode: { kernels: kernels.sort((a, b) => byText(a.target, b.target)), largest: [...largest] },
  };
}

/** Whether a GPU would load the code that differs. It loads generic code or PTX only if a unit has nothing better. */
function isUsedBy(gpu: string, { target, unit }: Difference): boolean {
  // Code for no known vendor's target, such as NVIDIA's Tile IR, is taken to affect every GPU.
  if (!isFor(target, gpu)) return vendorOf(target) === undefined;
  if (!unit || gpu.endsWith('-generic') || processorOf(target) === processorOf(gpu)) return true;
  return imagesFor(unit, gpu).some((image) => image.target === target);
}

/** Returns the targets to report as changed. A dropped target gives way to the one that now serves its GPUs, if any. */
function targetsNow({ target, successors = [] }: Difference): string[] {
  if (successors.some(({ targets }) => targets.includes(target))) return [target];
  const gpu = vendorOf(target) === 'nvidia' ? processorOf(target) : target;
  const images = successors.flatMap((unit) => imagesFor(unit, gpu));
  return images.length > 0 ? images.map((image) => image.target) : [target];
}
