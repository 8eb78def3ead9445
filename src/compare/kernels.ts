// Compares the kernels of each component by name, and says which were added, removed, renamed or changed.
import type { Component } from '../analysis/component.js';
import { type Kernel, KernelIndex, spillCost } from '../analysis/kernel-index.js';
import type { Unit } from '../analysis/unit.js';
import { RESOURCES } from '../inventory/code.js';
import { processorOf } from '../targets/target.js';
import { maxBy } from '../util/collections.js';
import { findRenames, type Unmatched } from './renames.js';
import type { ChangedKernel, KernelChanges, PairedComponents, Trail } from './types.js';

/** How one component's kernel names differ from base's, before moves between components are worked out. */
export interface NameChanges {
  pair: PairedComponents;
  /** `gone` holds the kernel names that only base lists, and `fresh` those that only the head lists. */
  gone: string[];
  fresh: string[];
  /** The kernels that both builds list, but with different code, targets or resources. */
  differing: string[];
  /** Maps the old name of each renamed kernel to its new name. */
  newNames: Map<string, string>;
}

const FIELDS = ['target', 'size', 'digest', 'traits', ...RESOURCES] as const;
const NO_KERNELS = new KernelIndex([]);

/** Compares each component's kernel names. Renames are sought within a component first, then across components. */
export function compareNames(pairs: PairedComponents[]): NameChanges[] {
  const all = pairs.map(namesOf);
  // A name that left one component and came to another has moved, so it is no candidate for a rename.
  const goneNames = new Set(all.flatMap(({ gone }) => gone));
  const freshNames = new Set(all.flatMap(({ fresh }) => fresh));
  const left = { gone: new Map() as Unmatched, fresh: new Map() as Unmatched };

  for (const { pair, gone, fresh, newNames } of all) {
    const before = unmatched(pair.base, gone, freshNames);
    const after = unmatched(pair.head, fresh, goneNames);
    for (const [was, is] of findRenames(before, after)) {
      newNames.set(was, is);
      before.delete(was);
      after.delete(is);
    }
    if (pair.base?.traits.isFolder ?? pair.head?.traits.isFolder) continue;
    for (const [name, component] of before) left.gone.set(name, component);
    for (const [name, component] of after) left.fresh.set(name, component);
  }
  const across = findRenames(left.gone, left.fresh);
  for (const { gone, newNames } of all)
    for (const name of gone) if (across.has(name) && !newNames.has(name)) newNames.set(name, across.get(name)!);
  return all;
}

function namesOf(pair: PairedComponents): NameChanges {
  const before = pair.base?.kernels() ?? NO_KERNELS;
  const after = pair.head?.kernels() ?? NO_KERNELS;
  const fresh: string[] = [];
  const differing: string[] = [];
  for (const name of after.unlike(before)) {
    if (!before.has(name)) fresh.push(name);
    else if (!isAlike(before.get(name), after.get(name))) differing.push(name);
  }
  const isAllKept = before.count === after.count - fresh.length;
  const gone = isAllKept ? [] : [...before.names()].filter((name) => !after.has(name));
  return { pair, gone, fresh, differing, newNames: new Map() };
}

function unmatched(component: Component | undefined, names: string[], moved: Set<string>): Unmatched {
  return new Map(names.filter((name) => !moved.has(name)).map((name) => [name, component!]));
}

function isAlike(base: Kernel[], head: Kernel[]): boolean {
  return (
    base.length === head.length &&
    base.every((kernel, index) => FIELDS.every((field) => kernel[field] === head[index]![field]))
  );
}

export function kernelChangesOf(names: NameChanges, trailsAt: (unit: Unit) => Trail[]): KernelChanges {
  const { gone, fresh, differing, newNames } = names;
  const { base, head } = names.pair;
  const trailsOf = (side: Component | undefined): Trail[] => side?.units.flatMap(trailsAt) ?? [];
  const followed = new Set(gone.length > 0 ? trailsOf(base).flatMap(({ kernels }) => kernels.map(([was]) => was)) : []);
  /** Maps each kernel that was renamed or moved here to its name and component on base. */
  const origins = new Map<string, Pick<ChangedKernel, 'oldName' | 'from'>>();
  for (const { from, kernels } of fresh.length > 0 ? trailsOf(head) : [])
    for (const [oldName, name] of kernels) origins.set(name, { oldName, from: from.component });
  for (const [oldName, name] of newNames) origins.set(name, { oldName, from: base! });

  const changeOf = (name: string, { oldName, from } = { oldName: name, from: base! }): ChangedKernel => ({
    name,
    oldName,
    from,
    base: from.kernels().get(oldName),
    head: head!.kernels().get(name),
  });
  return {
    added: fresh.filter((name) => !origins.has(name)),
    removed: gone.filter((name) => !followed.has(name) && !newNames.has(name)),
    newNames,
    *changed() {
      for (const name of differing) yield changeOf(name);
      for (const name of fresh) if (origins.has(name)) yield changeOf(name, origins.get(name));
    },
  };
}

/** Whether the component was read whole and lists its kernels, so that any other kernel is known to be absent. */
export function listsAllKernels({ listsKernels, state }: Component): boolean {
  return listsKernels && state === 'read';
}

/** Finds the base kernel to compare with: that of the same target, or else the same GPU's mode that spills most. */
export function counterpartOf({ target }: Pick<Kernel, 'target'>, base: Kernel[]): Kernel | undefined {
  return (
    base.find((each) => each.target === target) ??
    maxBy(
      base.filter((each) => processorOf(each.target) === processorOf(target)),
      spillCost,
    )
  );
}

/** Returns the targets for which both builds have the kernel and its code differs. */
export function editedTargets(base: Kernel[], head: Kernel[]): string[] {
  return head.flatMap((now) =>
    base.some(({ target, digest }) => target === now.target && digest !== now.digest) ? now.target : [],
  );
}
