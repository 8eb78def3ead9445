import { byText, groupBy } from '../util/collections.js';
import { baseName } from '../util/paths.js';

export interface Named<T> {
  item: T;
  path: string;
}

type Pair<T> = [Named<T>, Named<T>];

/** Past this many pairs in one group, comparing each with each would take too long. */
const MAX_COMPARISONS = 10_000;

/** For paths that differ only in numbers, some of which are no versions: `hdim_64.so.1` is `hdim_64.so.2`, not `hdim_256.so.2`. */
export function pairByLikeness<T>(base: Named<T>[], head: Named<T>[]): Pair<T>[] {
  const [before, after] = [newestFirst(base), newestFirst(head)];
  const taken = new Set<Named<T>>();
  const isFree = (entry: Named<T>): boolean => !taken.has(entry);
  const pairs: Pair<T>[] = [];
  const offer = (from: Named<T>, to: Named<T> | undefined): void => {
    if (!to || !isFree(from) || !isFree(to)) return;
    taken.add(from).add(to);
    pairs.push([from, to]);
  };

  if (base.length * head.length <= MAX_COMPARISONS) {
    const options = before.flatMap((from) => after.map((to) => ({ from, to, score: likeness(from.path, to.path) })));
    for (const { from, to } of options.sort((a, b) => b.score - a.score)) offer(from, to);
    return pairs;
  }
  // Those with the same last name first, and then the rest in order.
  for (const keyOf of [baseName, (): string => '']) {
    const waiting = groupBy(after.filter(isFree).reverse(), ({ path }) => keyOf(path));
    for (const from of before.filter(isFree)) offer(from, waiting.get(keyOf(from.path))?.pop());
  }
  return pairs;
}

function newestFirst<T>(side: Named<T>[]): Named<T>[] {
  return side
    .map((entry) => ({ entry, order: entry.path.replace(/\d+/g, (digits) => digits.padStart(12, '0')) }))
    .sort((a, b) => byText(b.order, a.order))
    .map(({ entry }) => entry);
}

/** How many words agree. Folders before a name may come and go, so they are counted from the end. */
export function likeness(a: string, b: string): number {
  const [first, second] = [a, b].map((path) => path.split(/[^a-z\d]+/i).reverse()) as [string[], string[]];
  return first.filter((word, index) => word === second[index]).length;
}
