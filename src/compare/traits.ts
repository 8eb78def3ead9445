// Finds the kernels that have a trait, such as being unoptimised, which they did not have on base.
import type { Build } from '../analysis/build.js';
import type { Kernel } from '../analysis/kernel-index.js';
import type { Bundle } from '../inventory/code.js';
import { counterpartOf, listsAllKernels } from './kernels.js';
import type { ComponentChange, Diff } from './types.js';

export function hasTrait({ bundles }: { bundles: Bundle[] }, trait: number): boolean {
  return bundles.some(({ images }) => images.some(({ kernels }) => kernels?.traits?.some((each) => each & trait)));
}

/** Whether a component has AMD code objects before version 5, which may not record a dynamic stack or `-O0`. */
export function hasOldCodeObjects(side: { bundles: Bundle[] } | undefined): boolean {
  return side?.bundles.some(({ images }) => images.some(({ codeObjectVersion = 5 }) => codeObjectVersion < 5)) ?? false;
}

/**
 * Returns the kernels that have gained a trait, such as being unoptimised. `counts` filters the head's kernels. A new
 * kernel is returned only if no kernel of its component had the trait on base.
 */
export function kernelsGaining(
  trait: number,
  change: ComponentChange,
  diff: Diff,
  counts: (kernel: Kernel) => boolean = () => true,
): string[] {
  const { base, head } = change;
  if (!head || !hasTrait(head, trait)) return [];
  const has = (kernel: Kernel): boolean => (kernel.traits & trait) !== 0 && counts(kernel);
  const gains = (now: Kernel, before: Kernel[]): boolean => {
    const old = counterpartOf(now, before);
    return has(now) && (old ? [old] : before).every(({ traits }) => !(traits & trait));
  };
  const changed = [...change.kernels().changed()].filter((each) => each.head.some((now) => gains(now, each.base)));

  const wasWithout = base ? listsAllKernels(base) && !hasTrait(base, trait) : isKnownWhole(diff.base);
  const isCopy = (name: string): boolean =>
    diff.base.components.some((each) =>
      each
        .kernels()
        .get(name)
        .some(({ traits }) => traits & trait),
    );
  // A base with no GPU code gives new kernels nothing to be compared with.
  const added = wasWithout && diff.base.components.length > 0 ? change.kernels().added : [];
  return [
    ...changed.map(({ name }) => name),
    ...added.filter((name) => head.kernels().get(name).some(has) && !isCopy(name)),
  ];
}

/** Whether all of a build's kernels are listed. A file that could not be read may hold any kernel. */
export function isKnownWhole({ inventory, components }: Build): boolean {
  return !inventory.files.some(({ faults }) => faults) && components.every(listsAllKernels);
}
