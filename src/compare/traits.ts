// Kernels that have a trait which they did not have on base.
import type { Build } from '../analysis/build.js';
import type { Kernel } from '../analysis/kernel-index.js';
import type { Bundle } from '../inventory/code.js';
import { isForListed } from '../targets/serves.js';
import type { Diff } from './diff.js';
import type { Group } from './groups.js';
import { counterpartOf, isWhole } from './pair-kernels.js';

export function hasTrait({ bundles }: { bundles: Bundle[] }, trait: number): boolean {
  return bundles.some(({ images }) => images.some(({ kernels }) => kernels?.traits?.some((each) => each & trait)));
}

/** A new kernel counts only if its component had no kernel with that trait. One that has the trait `unless` never does. */
export function kernelsGaining(
  trait: number,
  unless: number,
  { base, head, pair, parts }: Group,
  diff: Diff,
  listed?: string[],
): string[] {
  if (!head || !hasTrait(head, trait)) return [];
  const has = ({ traits, target }: Kernel): boolean =>
    (traits & (trait | unless)) === trait && isForListed(target, listed);
  const gains = (now: Kernel, before: Kernel[]): boolean => {
    const old = counterpartOf(now, before);
    return has(now) && (old ? [old] : before).every(({ traits }) => !(traits & trait));
  };
  const changed = [...(pair?.kernels().changed() ?? [])].filter((each) =>
    each.head.some((now) => gains(now, each.base)),
  );
  // What base could not read may have held any kernel.
  const isAllNew = !base && diff.base.components.length > 0 && isKnownWhole(diff.base);
  const without = parts.flatMap((part) => (part.head && !(part.base && hasTrait(part.base, trait)) ? part.head : []));
  const added = isAllNew
    ? [...head.kernels().names()]
    : (pair?.kernels().added ?? []).filter((name) => without.some((each) => each.kernels().has(name)));
  const isCopy = (name: string): boolean =>
    isAllNew &&
    diff.base.components.some((each) =>
      each
        .kernels()
        .get(name)
        .some(({ traits }) => traits & trait),
    );
  return [
    ...changed.map(({ name }) => name),
    ...added.filter((name) => head.kernels().get(name).some(has) && !isCopy(name)),
  ];
}

export function isKnownWhole({ inventory, components }: Build): boolean {
  return !inventory.files.some(({ faults }) => faults) && components.every(isWhole);
}
