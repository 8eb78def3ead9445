import { byText, entryOf, groupBy } from '../util/collections.js';
import { baseName } from '../util/paths.js';

export interface PathOptions<T> {
  /** Pairs that are already known. The new ones are added to it. */
  pairs?: Map<T, T>;
  pathOf?: (item: T) => string;
  /** Decides for two items that share only their last name, or differ in a number that ends a word. */
  isSame?: (base: T, head: T) => boolean;
}

interface Entry<T> {
  item: T;
  path: string;
}

type Pair<T> = (from: Entry<T>, to: Entry<T>) => void;

/** Past this many pairs in one group, comparing each with each would take too long. */
const MAX_COMPARISONS = 10_000;
const MAX_DEPTH = 32;

/** Base to head: by exact path, then without versions, then by the longest end of the path that each side has once. */
export function pairByPath<T extends { path: string }>(
  base: readonly T[],
  head: readonly T[],
  options: PathOptions<T> = {},
): Map<T, T> {
  const { pairs = new Map<T, T>(), pathOf = ({ path }) => path, isSame } = options;
  const taken = new Set(pairs.values());
  const pair: Pair<T> = (a, b) => {
    pairs.set(a.item, b.item);
    taken.add(b.item);
  };
  let [from, to] = [base, head].map((side) => side.map((item) => ({ item, path: pathOf(item) }))) as [
    Entry<T>[],
    Entry<T>[],
  ];

  const stage = (
    keyOf: (path: string) => string | undefined,
    match: (group: Entry<T>[], others: Entry<T>[]) => void,
  ): void => {
    [from, to] = [from.filter(({ item }) => !pairs.has(item)), to.filter(({ item }) => !taken.has(item))];
    if (from.length === 0 || to.length === 0) return;
    const candidates = groupBy(to, ({ path }) => keyOf(path));
    for (const [key, group] of groupBy(from, ({ path }) => keyOf(path))) {
      if (key !== undefined && candidates.has(key)) match(group, candidates.get(key)!);
    }
  };
  const ifAlone = (group: Entry<T>[], others: Entry<T>[]): void => {
    if (group.length === 1 && others.length === 1) pair(group[0]!, others[0]!);
  };
  const byLikeness = (group: Entry<T>[], others: Entry<T>[]): void => pairByLikeness(group, others, pair);

  const plain = memoised(withoutVersions);
  stage((path) => path, ifAlone);
  stage(plain, byLikeness);
  stage(
    (path) => withoutNumbers(plain(path)),
    (group, others) => {
      if (isSame?.(group[0]!.item, others[0]!.item) !== false) ifAlone(group, others);
    },
  );
  const depth = Math.min(
    MAX_DEPTH,
    ...[from, to].map((side) => side.reduce((max, { path }) => Math.max(max, path.split('/').length), 0)),
  );
  for (let count = depth; count >= 1; count--) {
    const endOf = (path: string): string | undefined => {
      const names = plain(path).split('/');
      return names.length < count ? undefined : names.slice(-count).join('/');
    };
    // Many unrelated things are called `_C.so` or `library`.
    const isKnown = (a: Entry<T>, b: Entry<T>): boolean =>
      count > 1 || !a.path.includes('/') || !b.path.includes('/') || isSame?.(a.item, b.item) === true;
    stage(endOf, (group, others) => {
      if (
        new Set(group.map(({ path }) => plain(path))).size > 1 ||
        new Set(others.map(({ path }) => plain(path))).size > 1
      )
        return;
      if (isKnown(group[0]!, others[0]!)) byLikeness(group, others);
    });
  }
  return pairs;
}

/** For paths that differ only in numbers, some of which are no versions: `hdim_64.so.1` is `hdim_64.so.2`, not `hdim_256.so.2`. */
function pairByLikeness<T>(base: Entry<T>[], head: Entry<T>[], pair: Pair<T>): void {
  if (base.length === 1 && head.length === 1) return pair(base[0]!, head[0]!);
  const [from, to] = [base, head].map((side) =>
    side
      .map((entry) => ({
        entry,
        words: entry.path.split(/[^a-z\d]+/i),
        order: entry.path.replace(/\d+/g, (digits) => digits.padStart(12, '0')),
      }))
      .sort((a, b) => byText(b.order, a.order)),
  );
  const taken = new Set<Entry<T>>();
  const take = (a: Entry<T>, b: Entry<T>): void => {
    if (taken.has(a) || taken.has(b)) return;
    taken.add(a).add(b);
    pair(a, b);
  };

  if (base.length * head.length <= MAX_COMPARISONS) {
    // Folders before a name may come and go, so words are compared from the end. Of equals, the newest pair first.
    const likeness = (a: string[], b: string[]): number =>
      a.filter((word, index) => word === b[b.length - a.length + index]).length;
    const options = from!.flatMap((a) => to!.map((b) => ({ a, b, score: likeness(a.words, b.words) })));
    for (const { a, b } of options.sort((x, y) => y.score - x.score)) take(a.entry, b.entry);
    return;
  }
  for (const keyOf of [baseName, (): string => '']) {
    const free = (side: typeof from): Entry<T>[] =>
      side!.map(({ entry }) => entry).filter((entry) => !taken.has(entry));
    const others = groupBy(free(to).reverse(), ({ path }) => keyOf(path));
    for (const entry of free(from)) {
      const other = others.get(keyOf(entry.path))?.pop();
      if (other) take(entry, other);
    }
  }
}

const VERSION = /^(v|b|r|a|d|rc|dev|post|rocm|cu|fc|el)?\d+((a|b|rc)\d+)?$|^(g|git)?[\da-f]{7,64}$|^[\da-z]{32}$/;
const COMPRESSION = /^(gz|xz|zst|zlib)$/;

/** Leaves out versions, dates, commit and auditwheel hashes, the glibc tag and the choice of compressor. Targets stay. */
function withoutVersions(path: string): string {
  const isKept = (word: string): boolean => word !== '' && !VERSION.test(word) && !COMPRESSION.test(word);
  return path
    .replace(/\b(sm|compute)_(?=\d)/g, '$1')
    .replace(/\.tgz\b/g, '.tar')
    .replace(/-manylinux[\w.]{0,99}?_(x86_64|aarch64|ppc64le)(?=\.whl)/g, '-linux_$1')
    .split('/')
    .map((name) =>
      name
        .split(/[-_.+~!]+/)
        .filter(isKept)
        .join('-'),
    )
    .join('/');
}

/** Also the numbers that end a word, as in `librocrand1` or `cp312`. */
function withoutNumbers(path: string): string {
  return path.replace(/[a-z\d]+/gi, (word) => (/^(gfx|sm\d)/.test(word) ? word : word.replace(/(?<!\d)\d+$/, '')));
}

function memoised(compute: (key: string) => string): (key: string) => string {
  const known = new Map<string, string>();
  return (key) => entryOf(known, key, () => compute(key));
}
