// On which GPUs the device code differs. People skip GPU tests by this, so what is not known counts as changed.
import type { Component } from '../analysis/component.js';
import type { Kernel } from '../analysis/kernel-index.js';
import { imagesFor } from '../analysis/launch.js';
import { familyOf } from '../demangle/demangle.js';
import type { Comparison } from '../report/report.js';
import { isFor } from '../targets/serves.js';
import { processorOf } from '../targets/target.js';
import { byText, distinct, entryOf, sum } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import type { ComponentChange, Diff } from '../compare/types.js';

const MAX_NAMED = 3;

interface Differences {
  /** By the target of an image: the kernels that changed, came or went. It is empty where only other code did. */
  names: Map<string, string[]>;
  unknown: Set<string>;
  /** For each family of those kernels, the size of its largest. */
  sizes: Map<string, number>;
}

/** A kernel that one target gained, lost or has other code for. A kernel that only moved is not one. */
export interface ChangedKernel {
  /** The component that has it, or the components that it may have moved between. */
  paths: string[];
  name: string;
  target: string;
  /** Both sides have it for this target. */
  isEdited: boolean;
  size: number;
}

/** `isAllUnknown`: either side has files that may hold code for any GPU, and were not read. */
export function changedCodeOf(
  diff: Diff,
  listed: string[] | undefined,
  isAllUnknown: boolean,
): Pick<Comparison, 'changedTargets' | 'changedCode'> {
  // Code that is no kernel cannot be followed, so the components between which kernels moved are compared as one.
  const moves = diff.trails.filter(({ hasLeft }) => hasLeft).flatMap(({ from, to }) => [from, ...to]);
  const joined = new Set(moves.map(({ component }) => diff.changeOf(component)!));
  const groups = [[...joined], ...diff.components.filter((each) => !joined.has(each)).map((each) => [each])];
  const found = groups.map((group) => ({ group, ...differencesIn(group) }));
  const answers = (listed ?? [...diff.head.targets.keys()]).toSorted(byText).map((target) => {
    let isUnknown = isAllUnknown;
    const changed: string[][] = [];
    for (const { group, names, unknown } of found) {
      const concerns = (held: string): boolean =>
        held === ANY || (listed ? isUsedBy(target, held, group) : held === target);
      isUnknown ||= [...unknown].some(concerns);
      for (const [held, own] of names) if (concerns(held)) changed.push(own);
    }
    return { target, count: changed.length > 0 ? new Set(changed.flat()).size : undefined, isUnknown };
  });
  const largest = found.flatMap(({ sizes }) => [...sizes]).sort(([, a], [, b]) => b - a);
  return {
    changedTargets: answers
      .filter(({ count, isUnknown }) => isUnknown || count !== undefined)
      .map(({ target }) => target),
    changedCode: {
      kernels: answers.flatMap(({ target, count }) => (count === undefined ? [] : { target, count })),
      largest: distinct(largest.map(([family]) => family)).slice(0, MAX_NAMED),
    },
  };
}

/** Stands for every target. */
const ANY = '*';

/** A GPU uses its own code in any mode, and a generic or PTX only where a unit has nothing better. */
function isUsedBy(gpu: string, held: string, group: ComponentChange[]): boolean {
  if (!isFor(held, gpu)) return false;
  if (!held.startsWith('compute_') && processorOf(held) === processorOf(gpu)) return true;
  const holders = group
    .flatMap(({ base, head }) => [base, head])
    .flatMap((side) => side?.units ?? [])
    .filter(({ targets }) => targets.includes(held));
  return holders.some((unit) => unit.images.length === 0 || imagesFor(unit, gpu).some(({ target }) => target === held));
}

/** The kernels that the comment counts as changed, and that the size map's filter shows. */
export function* changedKernelsOf({ components }: Diff): Generator<ChangedKernel> {
  for (const change of components) yield* changedKernelsIn(change);
}

function* changedKernelsIn(change: ComponentChange): Generator<ChangedKernel> {
  const { base, head } = change;
  const paths = [(head ?? base).path];
  const between = (name: string, was: Kernel[], is: Kernel[]): ChangedKernel[] => {
    const has = (side: Kernel[], { target }: Kernel): boolean => side.some((each) => each.target === target);
    const isSame = (now: Kernel): boolean =>
      was.some(({ target, digest }) => target === now.target && digest === now.digest);
    return (
      [...is.filter((now) => !isSame(now)), ...was.filter((old) => !has(is, old))]
        // PTX is compared whole, so its kernels are not counted.
        .filter(({ target }) => !target.startsWith('compute_'))
        .map((each) => ({
          paths,
          name,
          target: each.target,
          isEdited: has(was, each) && has(is, each),
          size: each.size / each.copies,
        }))
    );
  };
  const kernels = change.kernels();
  for (const { name, base: was, head: is } of kernels.changed()) yield* between(name, was, is);
  for (const name of kernels.added) yield* between(name, [], head!.kernels().get(name));
  for (const name of kernels.removed) yield* between(name, base!.kernels().get(name), []);
}

function differencesIn(group: ComponentChange[]): Differences {
  const found: Differences = { names: new Map(), unknown: new Set(), sizes: new Map() };
  for (const { name, target, size } of group.flatMap((change) => [...changedKernelsIn(change)])) {
    entryOf(found.names, target, () => []).push(name);
    const family = familyOf(name);
    found.sizes.set(family, Math.max(size, found.sizes.get(family) ?? 0));
  }
  const [before, after] = (['base', 'head'] as const).map((side) =>
    otherCodeOf(
      group.flatMap((part) => part[side] ?? []),
      found.unknown,
    ),
  ) as [Map<string, Set<number>>, Map<string, Set<number>>];

  const differing = [...before.keys(), ...after.keys()].filter((each) => !areSame(before.get(each), after.get(each)));
  for (const target of [
    ...differing,
    ...group.flatMap(({ base, head }) => (base && head ? rearranged(base, head) : [])),
  ])
    if (!found.unknown.has(target) && !found.names.has(target)) found.names.set(target, []);
  return found;
}

/**
 * Static kernels and variables share their names between units, so one may take on another's code while the component
 * as a whole holds what it did. Gives the targets on which a unit with the same kernels has other code.
 */
function rearranged(base: Component, head: Component): string[] {
  const before = signaturesIn(base);
  return [...signaturesIn(head)].flatMap(([key, { target, sums }]) => {
    const old = before.get(key)?.sums;
    return old && !areSame(old, sums) ? target : [];
  });
}

function areSame(a = new Set<number>(), b = new Set<number>()): boolean {
  return a.size === b.size && [...a].every((each) => b.has(each));
}

function signaturesIn(component: Component): Map<string, { target: string; sums: Set<number> }> {
  const signatures = new Map<string, { target: string; sums: Set<number> }>();
  for (const { path, bundles } of component.traits.isFolder ? component.files : [component]) {
    for (const { sources, kernelNames: names = [], images } of bundles) {
      // A digest of all the names would take seconds for a large build.
      const kernels = [names.length, sum(names, ({ length }) => length), names[0], names.at(-1)];
      const unit = [component.traits.isFolder ? baseName(path) : sources, ...kernels].join('\0');
      for (const { target, digests, kernels: table } of names.length > 0 ? images : []) {
        const total = sum(digests ?? [], Number) + sum(table?.digest ?? [], Number);
        entryOf(signatures, `${target} ${unit}`, () => ({ target, sums: new Set<number>() })).sums.add(total);
      }
    }
  }
  return signatures;
}

/** By target, the digests of all that is no kernel. The targets whose code was not read go into `unknown`. */
function otherCodeOf(components: Component[], unknown: Set<string>): Map<string, Set<number>> {
  const byTarget = new Map<string, Set<number>>();
  const add = (target: string, digests: number[] | undefined): void => {
    if (!digests) unknown.add(target);
    for (const digest of digests ?? []) entryOf(byTarget, target, () => new Set()).add(digest);
  };
  for (const component of components) {
    const { bundles, files, targets, state, sort } = component;
    if (state !== 'read') unknown.add(ANY);
    for (const { images } of bundles) for (const { target, digests } of images) add(target, digests);
    for (const file of files.filter(({ kind, pack, database }) => kind === 'index' || pack || database)) {
      // A file that names no processor is for all of its folder's.
      const named = file.pack?.map(({ target }) => target) ?? [sort?.(file).target];
      const own = targets.filter((target) => named.some((each) => !each || processorOf(each) === processorOf(target)));
      for (const target of targets.length > 0 ? own : [ANY])
        add(target, file.digest === undefined ? undefined : [file.digest]);
    }
  }
  return byTarget;
}
