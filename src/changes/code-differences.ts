// Finds the GPU code that only base or only head has, by the digests that inventory/digests.ts describes. Each unit is
// compared with the units that its kernels went to or came from. So a kernel that moved is not a change, but two static
// kernels of the same name that swap their code are.
import { isDeepStrictEqual } from 'node:util';
import type { Component } from '../analysis/component.js';
import type { Unit } from '../analysis/unit.js';
import type { ComponentChange, Diff, Home } from '../compare/types.js';
import type { Bundle, Image } from '../inventory/code.js';
import { namesKernels, stableNames } from '../inventory/kernel-names.js';
import { processorOf } from '../targets/target.js';
import { addTo, distinct, entryOf, memoised, once } from '../util/collections.js';

/** An image or index file with content that the other build lacks, or whose content was not read. */
export interface Difference {
  /** The path of the component that holds it, as in the head if the head has that component. */
  path: string;
  target: string;
  /** The unit that the image belongs to. Absent for an index file. */
  unit?: Unit;
  /** For an image of base: the units of the head that its kernels went to. */
  successors?: Unit[];
  /** The kernels that were added, removed or edited. Empty if only other code differs, and absent if unread. */
  kernels?: { name: string; size: number; isEdited: boolean }[];
}

/** The parts of a bundle that are compared. Index files are given the same shape, to be compared the same way. */
type ImageSet = { kernelNames?: string[]; images: Pick<Image, 'target' | 'digests' | 'kernels'>[] };

/** The digests of some GPU code, by target: those of each kernel's copies by name, and those of everything else. */
type Code = Map<string, { kernels: Map<string, number[]>; others: Set<number>; isRead: boolean }>;

export function* differencesIn(diff: Diff): Generator<Difference> {
  const renames = diff.components.flatMap((change) => [...change.kernels().newNames]);
  const [newNames, oldNames] = [new Map(renames), new Map(renames.map(([was, is]) => [is, was]))];
  for (const change of diff.components) {
    const { base, head } = change;
    // A component that was not fully read is skipped, since its unread kernels would seem to be gone.
    if ([base, head].some((each) => each && each.state !== 'read')) continue;
    if (base) yield* onlyIn(base, change, diff, newNames);
    if (head) yield* onlyIn(head, change, diff, oldNames);
  }
}

function* onlyIn(
  own: Component,
  change: ComponentChange,
  diff: Diff,
  renames: Map<string, string>,
): Generator<Difference> {
  const isBase = own === change.base;
  const other = isBase ? change.head : change.base;
  const { path } = change.head ?? own;
  const endsOf = (unit: Unit): Home[] => diff.trailsAt(unit).flatMap(({ from, to }) => (isBase ? to : from));
  const relatedCode = once(() => {
    const related = distinct([other, ...own.units.flatMap(endsOf).map(({ component }) => component)]);
    return codeOf(related.flatMap((component) => component?.bundles ?? []));
  });
  // A folder's files load separately, so a file with the same kernels in both builds is compared only with itself.
  const twins = new Map<Bundle, Bundle>();
  for (const file of own.traits.isFolder ? own.files : []) {
    const partner = isBase ? diff.files.next(file) : diff.files.previous(file);
    for (const [index, bundle] of file.bundles.entries()) {
      const twin = partner?.bundles[index];
      if (twin && isDeepStrictEqual(stableNames(bundle), stableNames(twin))) twins.set(bundle, twin);
    }
  }
  // The other build's twins are left out of the search, since a copy there would hide that another file lost a kernel.
  const taken = new Set(twins.values());
  const codeOfUnits = (units: Unit[]): Code =>
    codeOf(units.flatMap(({ bundles }) => bundles).filter((bundle) => !taken.has(bundle)));
  const codeOfUnit = memoised((unit: Unit) => codeOfUnits([unit]), 1);

  for (const unit of own.units) {
    const ends = distinct(endsOf(unit).map((home) => home.unit));
    const code = once(() => {
      // A unit with no kernels to match it by is compared with all the code of the related components.
      if (ends.length === 0 || !namesKernels(unit)) return relatedCode();
      return ends.length === 1 ? codeOfUnit(ends[0]!) : codeOfUnits(ends);
    });
    for (const bundle of unit.bundles) {
      const twin = twins.get(bundle);
      for (const found of lackedBy(twin ? codeOf([twin]) : code(), bundle, renames)) {
        // An edited kernel goes by its new name on both sides, so that it counts once.
        for (const kernel of found.kernels ?? [])
          if (isBase && kernel.isEdited) kernel.name = renames.get(kernel.name) ?? kernel.name;
        yield { ...found, path, unit, successors: isBase ? ends : undefined };
      }
    }
  }
  for (const found of lackedBy(codeOf(other ? [indexesOf(other, diff)] : []), indexesOf(own, diff), renames))
    yield { ...found, path };
}

/** Wraps a component's index files, packs and databases as images, one for each target that uses the file. */
function indexesOf({ files, targets, sort }: Component, { head }: Diff): ImageSet {
  const indexes = files.filter(({ kind, pack, database }) => kind === 'index' || pack || database);
  const images = indexes.flatMap((file) => {
    // A file with no GPU in its name counts for all the component's targets, or the build's if it has none.
    const named = file.pack?.map(({ target }) => target) ?? [sort?.(file).target];
    return (targets.length > 0 ? targets : [...head.targets.keys()])
      .filter((target) => named.some((each) => !each || processorOf(each) === processorOf(target)))
      .map((target) => ({ target, digests: file.digest === undefined ? undefined : [file.digest] }));
  });
  return { images };
}

function codeOf(holders: ImageSet[]): Code {
  const code: Code = new Map();
  for (const holder of holders) {
    const [names, fullNames] = [stableNames(holder), holder.kernelNames ?? []];
    for (const { target, digests, kernels: table } of holder.images) {
      const own = entryOf(code, target, () => ({ kernels: new Map(), others: new Set(), isRead: true }));
      own.isRead &&= digests !== undefined;
      for (const digest of digests ?? []) own.others.add(digest);
      table?.digest?.forEach((digest, row) => {
        const index = table.name[row]!;
        addTo(own.kernels, names[index]!, digest);
        if (names[index] !== fullNames[index]) addTo(own.kernels, fullNames[index]!, digest);
      });
    }
  }
  return code;
}

/** Yields a difference for each image in `holder` that has a kernel or other content which `code` lacks. */
function* lackedBy(code: Code, holder: ImageSet, renames: Map<string, string>): Generator<Omit<Difference, 'path'>> {
  const names = stableNames(holder);
  for (const { target, digests, kernels: table } of holder.images) {
    const theirs = code.get(target);
    if (!digests || theirs?.isRead === false) {
      yield { target };
      continue;
    }
    const known = theirs?.kernels;
    const kernels: Difference['kernels'] = [];
    table?.digest?.forEach((digest, row) => {
      const name = names[table.name[row]!]!;
      const fullName = holder.kernelNames![table.name[row]!]!;
      const copies = known?.get(fullName) ?? known?.get(name) ?? known?.get(renames.get(name) ?? name);
      // Device-linked static kernels differ only by a hash in the name. If that changed, every copy must match.
      const isSame = fullName === name ? copies?.includes(digest) : copies?.every((each) => each === digest);
      if (!isSame) kernels.push({ name, size: table.size[row]!, isEdited: copies !== undefined });
    });
    if (kernels.length > 0 || !digests.every((digest) => theirs?.others.has(digest))) yield { target, kernels };
  }
}
