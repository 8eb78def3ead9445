import { isSingleTarget } from '../analysis/damage.js';
import { hasGpuCode } from '../inventory/gpu-code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { namesKernels, stableNames } from '../inventory/kernel-names.js';
import { tagOf } from '../targets/tags.js';
import { vendorOf } from '../targets/target.js';
import { byText, distinct, groupBy, memoised } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
import { likeness, type Named, pairByLikeness } from './likeness.js';
import { pairByKernels } from './overlap.js';
import { pairByPath } from './pair-paths.js';

/** The files of one side, with the packages that hold them. */
class Tree {
  readonly containerOf: Map<FileRecord, FileRecord | undefined>;
  private readonly members: Map<FileRecord | undefined, FileRecord[]>;

  constructor(readonly files: FileRecord[]) {
    const byPath = new Map(files.map((file) => [file.path, file]));
    const innermost = ({ path }: FileRecord): FileRecord | undefined =>
      byPath.get(containersOf(path).find((each) => byPath.has(each)) ?? '');
    this.containerOf = new Map(files.map((file) => [file, innermost(file)]));
    this.members = groupBy(files, (file) => this.containerOf.get(file));
  }

  /** With no package, the outermost files. */
  membersOf(container?: FileRecord): FileRecord[] {
    return this.members.get(container) ?? [];
  }

  /** The only file with GPU code, if this side is a single file or package. */
  soleBinary(): FileRecord | undefined {
    const withCode = this.files.filter(hasGpuCode);
    return this.membersOf().length === 1 && withCode.length === 1 ? withCode[0] : undefined;
  }
}

/**
 * Base to head. A binary pairs with its namesake if they share a kernel, and else with whichever holds its kernels now.
 * Names decide for the rest.
 */
export function pairFiles(baseFiles: FileRecord[], headFiles: FileRecord[]): Map<FileRecord, FileRecord> {
  const [base, head] = [new Tree(baseFiles), new Tree(headFiles)];
  const byName = pairByNames(base, head, new Map());
  const certain = new Map([...byName].filter(([from, to]) => isBinary(from) && shareKernels(from, to)));
  const kept = new Set(certain.values());
  const byContent = pairByContent(
    baseFiles.filter((file) => isBinary(file) && !certain.has(file)),
    headFiles.filter((file) => isBinary(file) && !kept.has(file)),
  );
  return byContent.size === 0 ? byName : pairByNames(base, head, new Map([...certain, ...byContent]));
}

/** The files of a folder are no such thing: each GPU's has the same kernels, and only its name tells them apart. */
function isBinary(file: FileRecord): boolean {
  return file.kind !== 'kpack' && !isSingleTarget(file) && namesKernels(file);
}

function pairByContent(base: FileRecord[], head: FileRecord[]): Map<FileRecord, FileRecord> {
  const kernelsOf = memoised(({ bundles }: FileRecord) => distinct(bundles.flatMap(stableNames)).sort(byText));
  const named = (files: FileRecord[]): Named<FileRecord>[] => files.map((item) => ({ item, path: item.path }));
  // A ROCm and a CUDA build have the same kernels, and so have the plugins for different GPUs.
  const kindOf = ({ bundles, path }: FileRecord): string =>
    `${distinct(bundles.flatMap(({ images }) => images.map(({ target }) => vendorOf(target) ?? '')))
      .sort(byText)
      .join('')} ${tagOf(path)}`;
  const others = groupBy(head, kindOf);
  return new Map(
    [...groupBy(base, kindOf)].flatMap(([kind, files]) => [
      ...pairByKernels(files, others.get(kind) ?? [], {
        kernelsOf,
        pairEquals: (from, to) => pairByLikeness(named(from), named(to)).map(([a, b]) => [a.item, b.item]),
        fit: (from, to) => likeness(from.path, to.path),
      }),
    ]),
  );
}

/** Adds to `pairs`. Packages pair first and then their members, and whatever is left may have moved anywhere. */
function pairByNames(base: Tree, head: Tree, pairs: Map<FileRecord, FileRecord>): Map<FileRecord, FileRecord> {
  const taken = new Set(pairs.values());
  const pairIfFree = (from?: FileRecord, to?: FileRecord): void => {
    if (!from || !to || pairs.has(from) || taken.has(to)) return;
    pairs.set(from, to);
    taken.add(to);
  };
  const pathInside = (file: FileRecord): string => {
    const container = base.containerOf.get(file) ?? head.containerOf.get(file);
    return container ? file.path.slice(`${container.path}!/`.length) : file.path;
  };
  const pairLevel = (before: FileRecord[], after: FileRecord[]): void => {
    const free = [before.filter((file) => !pairs.has(file)), after.filter((file) => !taken.has(file))] as const;
    for (const [from, to] of pairByPath(...free, { pathOf: pathInside, isSame })) pairIfFree(from, to);
    for (const from of before)
      if (pairs.has(from) && base.membersOf(from).length > 0)
        pairLevel(base.membersOf(from), head.membersOf(pairs.get(from)));
  };
  if (areOneOfAKind(base.membersOf(), head.membersOf())) pairIfFree(base.membersOf()[0], head.membersOf()[0]);
  pairLevel(base.membersOf(), head.membersOf());
  // Packages whose names share nothing pair if their members do. What is left of them may then pair by name.
  const pairContainers = (): void =>
    pairs.forEach((to, from) => pairIfFree(base.containerOf.get(from), head.containerOf.get(to)));
  const count = pairs.size;
  pairContainers();
  if (pairs.size > count) pairLevel(base.membersOf(), head.membersOf());
  for (const [from, to] of pairByPath(base.files, head.files, { pairs: new Map(pairs), isSame })) pairIfFree(from, to);
  // Two single files pair even if one of them is wrapped in a package.
  pairIfFree(base.soleBinary(), head.soleBinary());
  pairContainers();
  return pairs;
}

/** Two single files pair whatever their names, unless one is a package and the other a binary. */
function areOneOfAKind(base: FileRecord[], head: FileRecord[]): boolean {
  if (base.length !== 1 || head.length !== 1) return false;
  return head[0]!.kind === 'other' || (base[0]!.kind === 'package') === (head[0]!.kind === 'package');
}

/** A file that moved still holds some of its kernels, if both sides list any. */
function isSame(base: FileRecord, head: FileRecord): boolean {
  return !namesKernels(base) || !namesKernels(head) || shareKernels(base, head);
}

function shareKernels(base: FileRecord, head: FileRecord): boolean {
  const before = new Set(base.bundles.flatMap(stableNames));
  return head.bundles.some((bundle) => stableNames(bundle).some((name) => before.has(name)));
}
