// Pairs the items of base with those of the head. Files, components and units all use it, each with its own tests.
import { addTo, entryOf } from '../util/collections.js';

/** Pairs of a base item and a head item. No item is in two pairs. */
export class Pairing<T> {
  private readonly forward = new Map<T, T>();
  private readonly backward = new Map<T, T>();

  /** Returns what an item of base has become. */
  next(base: T): T | undefined {
    return this.forward.get(base);
  }

  /** Returns what an item of the head was on base. */
  previous(head: T): T | undefined {
    return this.backward.get(head);
  }

  offer(base: T | undefined, head: T | undefined): void {
    if (!base || !head || this.forward.has(base) || this.backward.has(head)) return;
    this.forward.set(base, head);
    this.backward.set(head, base);
  }

  [Symbol.iterator](): MapIterator<[base: T, head: T]> {
    return this.forward.entries();
  }
}

/** One test for pairing items, such as by path or by kernel name. Items may pair if `valuesOf` them overlap. */
export interface Key<T> {
  valuesOf(item: T): readonly unknown[];
  /** Whether two items may pair, given how many values (such as kernel names) they have in common. */
  accepts?(base: T, head: T, shared: number): boolean;
  /** Whether to ignore a value, such as a file name, that more than one item of either build has. */
  mustBeUnique?: boolean;
}

/** Breaks a tie between possible pairs that match equally well. The pair with the higher score is chosen. */
export type Score<T> = (base: T, head: T) => number;

/** A cap on the pairs to rank among items that share, say, a kernel name. Above it, they pair in list order. */
const MAX_SCORED = 2500;

/** Pairs base items with head items by trying each test in `keys` in turn, on the items that are still unpaired. */
export function match<T>(
  base: readonly T[],
  head: readonly T[],
  keys: Key<T>[],
  score: Score<T> = () => 0,
  pairs = new Pairing<T>(),
): Pairing<T> {
  for (const key of keys) {
    base = base.filter((item) => !pairs.next(item));
    head = head.filter((item) => !pairs.previous(item));
    if (base.length === 0 || head.length === 0) break;
    matchBy(key, base, head, score, pairs);
  }
  return pairs;
}

function matchBy<T>(key: Key<T>, base: readonly T[], head: readonly T[], score: Score<T>, pairs: Pairing<T>): void {
  const valueCounts = new Map<T, number>();
  const holdersIn = (items: readonly T[]): Map<unknown, T[]> => {
    const holders = new Map<unknown, T[]>();
    for (const item of items) {
      const values = key.valuesOf(item);
      valueCounts.set(item, values.length);
      for (const value of values) addTo(holders, value, item);
    }
    return holders;
  };

  const sharedCounts = new Map<T, Map<T, number>>();
  const share = (from: T, to: T): void => {
    const counts = entryOf(sharedCounts, from, () => new Map<T, number>());
    counts.set(to, (counts.get(to) ?? 0) + 1);
  };
  const headHolders = holdersIn(head);
  for (const [value, before] of holdersIn(base)) {
    const after = headHolders.get(value) ?? [];
    const count = before.length * after.length;
    if (key.mustBeUnique && count > 1) continue;
    if (count <= MAX_SCORED) for (const from of before) for (const to of after) share(from, to);
    else for (const [index, from] of before.slice(0, after.length).entries()) share(from, after[index]!);
  }

  const candidates = [...sharedCounts].flatMap(([from, counts]) =>
    [...counts].map(([to, shared]) => {
      const overlap = shared / (valueCounts.get(from)! + valueCounts.get(to)! - shared);
      return { from, to, shared, overlap, score: score(from, to) };
    }),
  );
  for (const { from, to, shared } of candidates.sort((a, b) => b.overlap - a.overlap || b.score - a.score)) {
    const isFree = !pairs.next(from) && !pairs.previous(to);
    if (isFree && key.accepts?.(from, to, shared) !== false) pairs.offer(from, to);
  }
}
