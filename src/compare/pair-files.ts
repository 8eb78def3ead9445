import { byText, groupBy } from '../model/collections.js';
import type { FileRecord } from '../model/inventory.js';
import { baseName, containerOf, containersOf } from '../model/paths.js';

/** Base to head. */
export function pairFiles(base: FileRecord[], head: FileRecord[]): Map<FileRecord, FileRecord> {
  const pairs = new Map<FileRecord, FileRecord>();
  const [baseTop, headTop] = [outermost(base), outermost(head)];
  if (baseTop.length === 1 && headTop.length === 1 && isPackage(baseTop[0]!) === isPackage(headTop[0]!))
    pairs.set(baseTop[0]!, headTop[0]!);
  pairByPath(base, head, pairs);

  // Packages whose names share nothing pair if their members do.
  const [baseAt, headAt] = [byPath(base), byPath(head)];
  const taken = new Set(pairs.values());
  for (const [from, to] of pairs) {
    const [outerFrom, outerTo] = [baseAt.get(containerOf(from.path) ?? ''), headAt.get(containerOf(to.path) ?? '')];
    if (!outerFrom || !outerTo || pairs.has(outerFrom) || taken.has(outerTo)) continue;
    pairs.set(outerFrom, outerTo);
    taken.add(outerTo);
  }
  return pairs;
}

/** From strict to loose. After the first two, a key pairs only if each side has it once. */
const KEYS: ((path: string) => string)[] = [
  (path) => path,
  withoutVersions,
  withoutNumbers,
  (path) => withoutVersions(innermost(path)),
  (path) => withoutNumbers(innermost(path).replace(/^[^/]*\//, '')),
  (path) => withoutVersions(baseName(path)),
];

/** Adds to `pairs` whatever is not in it yet and has a counterpart. */
export function pairByPath<T extends { path: string }>(
  base: readonly T[],
  head: readonly T[],
  pairs = new Map<T, T>(),
): Map<T, T> {
  KEYS.forEach((keyOf, stage) => {
    const taken = new Set(pairs.values());
    const [from, to] = [base.filter((each) => !pairs.has(each)), head.filter((each) => !taken.has(each))];
    if (from.length === 0 || to.length === 0) return;
    const candidates = groupBy(to, ({ path }) => keyOf(path));
    for (const [key, group] of groupBy(from, ({ path }) => keyOf(path))) {
      const others = candidates.get(key) ?? [];
      if (stage > 1 && (group.length > 1 || others.length > 1)) continue;
      // Of several versions side by side, the newest pair first.
      for (const side of [group, others]) side.sort((a, b) => byText(padNumbers(a.path), padNumbers(b.path)));
      while (group.length > 0 && others.length > 0) pairs.set(group.pop()!, others.pop()!);
    }
  });
  return pairs;
}

const VERSION = /^(v|b|r|a|d|rc|dev|post|rocm|cu|fc|el)?\d+((a|b|rc)\d+)?$|^(g|git)?[\da-f]{7,64}$|^[\da-z]{32}$/;
const COMPRESSION = /^(gz|xz|zst|zlib)$/;

/** Leaves out versions, dates, commit and auditwheel hashes, and the choice of compressor. Targets stay. */
function withoutVersions(path: string): string {
  return path
    .replace(/\b(sm|compute)_(?=\d)/g, '$1')
    .replace(/\.tgz\b/g, '.tar')
    .split('/')
    .map((name) =>
      name
        .split(/[-_.+~!]+/)
        .filter((word) => word !== '' && !VERSION.test(word) && !COMPRESSION.test(word))
        .join('-'),
    )
    .join('/');
}

/** Also the numbers that end a word, as in `librocrand1` or `cp312`. */
function withoutNumbers(path: string): string {
  return withoutVersions(path).replace(/[a-z\d]+/gi, (word) =>
    /^(gfx|sm\d)/.test(word) ? word : word.replace(/(?<!\d)\d+$/, ''),
  );
}

function innermost(path: string): string {
  return path.slice((containerOf(path)?.length ?? -2) + 2);
}

function outermost(files: FileRecord[]): FileRecord[] {
  const paths = new Set(files.map(({ path }) => path));
  return files.filter(({ path }) => !containersOf(path).some((container) => paths.has(container)));
}

function isPackage({ kind }: FileRecord): boolean {
  return kind === 'package';
}

function byPath(files: FileRecord[]): Map<string, FileRecord> {
  return new Map(files.map((file) => [file.path, file]));
}

function padNumbers(path: string): string {
  return path.replace(/\d+/g, (digits) => digits.padStart(12, '0'));
}
