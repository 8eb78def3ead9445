import { byText, memoised } from '../util/collections.js';
import { variantOf, withoutNumbers, withoutVersions } from '../util/versions.js';
import { type Key, match, Pairing } from './match.js';

export interface PathOptions<T> {
  /** The pairs that are already known. `pairByPath` adds the pairs that it finds to this object. */
  pairs?: Pairing<T>;
  pathOf?: (item: T) => string;
  /** Whether two items have similar contents. It confirms a pair whose paths are only somewhat alike. */
  isSame?: (base: T, head: T) => boolean;
  /** Whether paths that differ only by version, such as `a.so.1` and `a.so.2`, also need similar contents to pair. */
  isStrict?: boolean;
}

const MAX_DEPTH = 32;

/** Pairs items by exact path, then by path without version numbers, then by a unique ending such as `lib/a.so`. */
export function pairByPath<T extends { path: string }>(
  base: readonly T[],
  head: readonly T[],
  { pairs = new Pairing<T>(), pathOf = ({ path }) => path, isSame, isStrict }: PathOptions<T> = {},
): Pairing<T> {
  match(base, head, [{ valuesOf: (item) => [pathOf(item)] }], undefined, pairs);
  const before = newestFirst(base.filter((item) => !pairs.next(item)));
  const after = newestFirst(head.filter((item) => !pairs.previous(item)));

  const plain = memoised((item: T) => withoutVersions(pathOf(item)));
  const accepts = isStrict ? isSame : undefined;
  const byEnd = (count: number): Key<T> => ({
    valuesOf(item) {
      const names = plain(item).split('/');
      return names.length < count ? [] : [names.slice(-count).join('/')];
    },
    mustBeUnique: true,
    // Many unrelated files are called `_C.so`, so files in two folders pair by name alone only if their contents agree.
    accepts: count > 1 ? accepts : (from, to) => isAtTop(from) || isAtTop(to) || isSame?.(from, to) === true,
  });
  const isAtTop = (item: T): boolean => !pathOf(item).includes('/');
  const deepest = before.reduce((depth, item) => Math.max(depth, pathOf(item).split('/').length), 0);
  const depth = Math.min(MAX_DEPTH, deepest);

  const keys: Key<T>[] = [
    { valuesOf: (item) => [`${plain(item)} ${variantOf(pathOf(item))}`], accepts },
    { valuesOf: (item) => [plain(item)], accepts },
    { valuesOf: (item) => [withoutNumbers(plain(item))], mustBeUnique: true, accepts: isSame },
    ...Array.from({ length: depth }, (_, index) => byEnd(depth - index)),
  ];
  return match(before, after, keys, (from, to) => likeness(pathOf(from), pathOf(to)), pairs);
}

/** Sorts by path in descending order, comparing numbers by value: `a.so.10` comes before `a.so.9`. */
export function newestFirst<T extends { path: string }>(items: readonly T[]): T[] {
  const padded = memoised(({ path }: T) => path.replace(/\d+/g, (digits) => digits.padStart(12, '0')));
  return items.toSorted((a, b) => byText(padded(b), padded(a)));
}

/** Counts the words that agree at the end of two paths. `h_64.so.1` is more like `h_64.so.2` than `h_256.so.2`. */
export function likeness(a: string, b: string): number {
  const wordsOf = (path: string): string[] => path.split(/[^a-z\d]+/i).reverse();
  const others = wordsOf(b);
  return wordsOf(a).filter((word, index) => word === others[index]).length;
}
