// Decides which item of the head is which item of base. Files, components and units differ only in their keys.
import { entryOf } from '../util/collections.js';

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

  /** Pairs the two items, unless one is missing or already has a partner. */
  offer(base: T | undefined, head: T | undefined): void {
    if (!base || !head || this.forward.has(base) || this.backward.has(head)) return;
    this.forward.set(base, head);
    this.backward.set(head, base);
  }

  [Symbol.iterator](): MapIterator<[base: T, head: T]> {
    return this.forward.entries();
  }
}

/** One way to recognise an item on the other side. Two items are candidates if they share a value. */
export interface Key<T> {
  valuesOf(item: T): readonly unknown[];
  /** Vetoes a pair of candidates. `shared` is the number of values that they share. */
  accepts?(base: T, head: T, shared: number): boolean;
  /** A value counts only if one item of each side has it. */
  mustBeUnique?: boolean;
}

/** Ranks candidates that share equally many values. Higher is better. */
export type Score<T> = (base: T, head: T) => number;

/** The most pairs that are scored for one value. The items of a more common value pair in the order given. */
const MAX_SCORED = 2500;

/** Pairs by each key in turn, and breaks ties by score. Each key sees only the items that are still unpaired. */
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
      for (const value of values) entryOf(holders, value, () => []).push(item);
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
