// Pairs units or files by the kernels that they hold.
import { entryOf, groupBy } from '../util/collections.js';
import { createHash } from '../util/hash.js';

/** A kernel with more holders than this says nothing of which is which. */
const MAX_HOLDERS = 32;

export interface Holders<T> {
  /** Sorted. */
  kernelsOf(item: T): string[];
  /** Pairs items that hold the very same kernels, of which there may be thousands. */
  pairEquals(base: T[], head: T[]): Iterable<[T, T]>;
  /** Breaks a tie between pairs that share as much. Higher is better. */
  fit(from: T, to: T): number;
}

/** Base to head: first those with the same kernels, and then those that share the most. */
export function pairByKernels<T>(base: T[], head: T[], holders: Holders<T>): Map<T, T> {
  const pairs = new Map<T, T>();
  if (base.length === 0 || head.length === 0) return pairs;
  const keyOf = (item: T): string => checksumOf(holders.kernelsOf(item));
  const equals = groupBy(head, keyOf);
  for (const [key, group] of groupBy(base, keyOf)) {
    if (key && equals.has(key))
      for (const [from, to] of holders.pairEquals(group, equals.get(key)!)) pairs.set(from, to);
  }

  const taken = new Set(pairs.values());
  const left = [base.filter((each) => !pairs.has(each)), head.filter((each) => !taken.has(each))] as const;
  for (const { from, to } of overlaps(...left, holders)) {
    if (pairs.has(from) || taken.has(to)) continue;
    pairs.set(from, to);
    taken.add(to);
  }
  return pairs;
}

function checksumOf(names: string[]): string {
  const hash = createHash('md5');
  for (const name of names) hash.update(`${name}\n`);
  return names.length === 0 ? '' : hash.digest('hex');
}

/** The pairs that share kernels, best first. */
function overlaps<T>(base: T[], head: T[], holders: Holders<T>): { from: T; to: T }[] {
  const holdersOf = new Map<string, T[]>();
  for (const item of base) for (const name of holders.kernelsOf(item)) entryOf(holdersOf, name, () => []).push(item);

  const found = head.flatMap((to) => {
    const names = holders.kernelsOf(to);
    const shared = new Map<T, number>();
    for (const name of names) {
      const items = holdersOf.get(name) ?? [];
      if (items.length <= MAX_HOLDERS) for (const item of items) shared.set(item, (shared.get(item) ?? 0) + 1);
    }
    return [...shared].map(([from, count]) => ({
      from,
      to,
      score: count / (holders.kernelsOf(from).length + names.length - count),
    }));
  });
  return found.sort((a, b) => b.score - a.score || holders.fit(b.from, b.to) - holders.fit(a.from, a.to));
}
