export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** Adds an item to the list at `key`. Most lists stay at one item, and a first `push` would reserve room for 17. */
export function addTo<K, T>(lists: Map<K, T[]>, key: K, item: T): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The value at `key`, made and stored first if there is none. */
export function entryOf<K, V>(
  map: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

export function sum<T>(items: Iterable<T>, valueOf: (item: T) => number): number {
  let total = 0;
  for (const item of items) total += valueOf(item);
  return total;
}

export function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** Orders by code unit, so that output does not depend on the locale. */
export function byText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Computes each answer once, and keeps it for as long as the function is kept, or until there are `most`. */
export function memoised<K, V>(compute: (key: K) => V, most = Infinity): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    if (!known.has(key)) {
      if (known.size >= most) known.clear();
      known.set(key, compute(key));
    }
    return known.get(key) as V;
  };
}

/** Computes the answer for each object once, and keeps it for as long as that object lives. */
export function perObject<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => entryOf(known, key, () => compute(key));
}

export function once<V>(compute: () => V): () => V {
  return memoised<void, V>(compute);
}

export function maxBy<T>(items: Iterable<T>, valueOf: (item: T) => number): T | undefined {
  let best: { item: T; value: number } | undefined;
  for (const item of items) {
    const value = valueOf(item);
    if (!best || value > best.value) best = { item, value };
  }
  return best?.item;
}
