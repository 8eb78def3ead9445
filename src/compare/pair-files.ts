import { groupBy } from '../util/collections.js';
import type { FileRecord } from '../inventory/inventory.js';
import { containersOf } from '../util/paths.js';
import { pairByPath } from './pair-paths.js';

/** Base to head. Packages pair first and then their members, and whatever is left may have moved anywhere. */
export function pairFiles(base: FileRecord[], head: FileRecord[]): Map<FileRecord, FileRecord> {
  const [before, after] = [treeOf(base), treeOf(head)];
  const pairs = new Map<FileRecord, FileRecord>();
  const pairInside = (from?: FileRecord, to?: FileRecord): void => {
    const [members, others] = [before.members.get(from) ?? [], after.members.get(to) ?? []];
    const pathOf = (file: FileRecord): string =>
      file.path.slice(((before.containers.get(file) ?? after.containers.get(file))?.path.length ?? -2) + 2);
    const isSingle =
      !from && members.length === 1 && others.length === 1 && isPackage(members[0]!) === isPackage(others[0]!);
    const found = isSingle ? new Map([[members[0]!, others[0]!]]) : pairByPath(members, others, { pathOf, isSame });
    for (const [member, other] of found) {
      pairs.set(member, other);
      if (before.members.has(member)) pairInside(member, other);
    }
  };
  pairInside();
  pairByPath(base, head, { pairs, isSame });

  const taken = new Set(pairs.values());
  const pairIfFree = (from?: FileRecord, to?: FileRecord): void => {
    if (!from || !to || pairs.has(from) || taken.has(to)) return;
    pairs.set(from, to);
    taken.add(to);
  };
  // Two single files pair even if one of them is wrapped in a package.
  if ([before, after].every(({ members }) => members.get(undefined)?.length === 1)) {
    const [from, to] = [base, head].map((files) => files.filter(({ bundles }) => bundles.length > 0));
    if (from!.length === 1 && to!.length === 1) pairIfFree(from![0], to![0]);
  }
  // Packages whose names share nothing pair if their members do.
  for (const [from, to] of pairs) pairIfFree(before.containers.get(from), after.containers.get(to));
  return pairs;
}

/** The outermost files are the members of `undefined`. */
function treeOf(files: FileRecord[]): {
  containers: Map<FileRecord, FileRecord | undefined>;
  members: Map<FileRecord | undefined, FileRecord[]>;
} {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const containers = new Map(
    files.map((file) => [
      file,
      containersOf(file.path)
        .map((path) => byPath.get(path))
        .find(Boolean),
    ]),
  );
  return { containers, members: groupBy(files, (file) => containers.get(file)) };
}

/** A file that moved still holds some of its kernels, if both sides list any. */
function isSame(base: FileRecord, head: FileRecord): boolean {
  const [before, after] = [base, head].map(
    ({ bundles }) => new Set(bundles.flatMap(({ kernelNames = [] }) => kernelNames)),
  );
  return before!.size === 0 || after!.size === 0 || [...after!].some((name) => before!.has(name));
}

function isPackage({ kind }: FileRecord): boolean {
  return kind === 'package';
}
