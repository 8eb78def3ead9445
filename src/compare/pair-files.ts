import { stableNames } from '../build/kernel-names.js';
import { hasGpuCode } from '../inventory/gpu-code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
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

/** Base to head. Packages pair first and then their members, and whatever is left may have moved anywhere. */
export function pairFiles(baseFiles: FileRecord[], headFiles: FileRecord[]): Map<FileRecord, FileRecord> {
  const [base, head] = [new Tree(baseFiles), new Tree(headFiles)];
  const pairs = new Map<FileRecord, FileRecord>();
  const pathInside = (file: FileRecord): string => {
    const container = base.containerOf.get(file) ?? head.containerOf.get(file);
    return container ? file.path.slice(`${container.path}!/`.length) : file.path;
  };
  const pairLevel = (before: FileRecord[], after: FileRecord[], areSingle = false): void => {
    const found = areSingle
      ? [[before[0]!, after[0]!] as const]
      : pairByPath(before, after, { pathOf: pathInside, isSame });
    for (const [from, to] of found) {
      pairs.set(from, to);
      if (base.membersOf(from).length > 0) pairLevel(base.membersOf(from), head.membersOf(to));
    }
  };
  pairLevel(base.membersOf(), head.membersOf(), areOneOfAKind(base.membersOf(), head.membersOf()));
  pairByPath(baseFiles, headFiles, { pairs, isSame });

  const taken = new Set(pairs.values());
  const pairIfFree = (from?: FileRecord, to?: FileRecord): void => {
    if (!from || !to || pairs.has(from) || taken.has(to)) return;
    pairs.set(from, to);
    taken.add(to);
  };
  // Two single files pair even if one of them is wrapped in a package.
  pairIfFree(base.soleBinary(), head.soleBinary());
  // Packages whose names share nothing pair if their members do.
  for (const [from, to] of pairs) pairIfFree(base.containerOf.get(from), head.containerOf.get(to));
  return pairs;
}

/** Two single files pair whatever their names, unless one is a package and the other a binary. */
function areOneOfAKind(base: FileRecord[], head: FileRecord[]): boolean {
  if (base.length !== 1 || head.length !== 1) return false;
  return head[0]!.kind === 'other' || (base[0]!.kind === 'package') === (head[0]!.kind === 'package');
}

/** A file that moved still holds some of its kernels, if both sides list any. */
function isSame(base: FileRecord, head: FileRecord): boolean {
  const before = new Set(base.bundles.flatMap(stableNames));
  const after = head.bundles.flatMap(stableNames);
  return before.size === 0 || after.length === 0 || after.some((name) => before.has(name));
}
