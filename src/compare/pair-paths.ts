import { groupBy, memoised } from '../util/collections.js';
import { withoutNumbers, withoutVersions } from '../util/versions.js';
import { type Named, pairByLikeness } from './likeness.js';

export interface PathOptions<T> {
  /** Pairs that are already known. The new ones are added to it. */
  pairs?: Map<T, T>;
  pathOf?: (item: T) => string;
  /** Decides for two items that share only their last name, or differ in a number that ends a word. */
  isSame?: (base: T, head: T) => boolean;
}

/** One way of pairing: the items that get the same key on both sides go to `match`. */
interface Step<T> {
  keyOf(path: string): string | undefined;
  match(base: Named<T>[], head: Named<T>[]): [Named<T>, Named<T>][];
}

const MAX_DEPTH = 32;

/** Base to head: by exact path, then without versions, then by the longest end of the path that each side has once. */
export function pairByPath<T extends { path: string }>(
  base: readonly T[],
  head: readonly T[],
  { pairs = new Map<T, T>(), pathOf = ({ path }) => path, isSame }: PathOptions<T> = {},
): Map<T, T> {
  const taken = new Set(pairs.values());
  let before = base.map((item) => ({ item, path: pathOf(item) }));
  let after = head.map((item) => ({ item, path: pathOf(item) }));
  for (const step of steps(Math.min(MAX_DEPTH, depthOf(before), depthOf(after)), isSame)) {
    before = before.filter(({ item }) => !pairs.has(item));
    after = after.filter(({ item }) => !taken.has(item));
    if (before.length === 0 || after.length === 0) break;
    const candidates = groupBy(after, ({ path }) => step.keyOf(path));
    for (const [key, group] of groupBy(before, ({ path }) => step.keyOf(path))) {
      const others = key === undefined ? undefined : candidates.get(key);
      for (const [from, to] of others ? step.match(group, others) : []) {
        pairs.set(from.item, to.item);
        taken.add(to.item);
      }
    }
  }
  return pairs;
}

function* steps<T>(depth: number, isSame: PathOptions<T>['isSame']): Generator<Step<T>> {
  const plain = memoised(withoutVersions);
  const ifAlone: Step<T>['match'] = (base, head) =>
    base.length === 1 && head.length === 1 ? [[base[0]!, head[0]!]] : [];
  yield { keyOf: (path) => path, match: ifAlone };
  yield { keyOf: plain, match: pairByLikeness };
  yield {
    keyOf: (path) => withoutNumbers(plain(path)),
    match: (base, head) => ifAlone(base, head).filter(([from, to]) => isSame?.(from.item, to.item) !== false),
  };

  const isOnePath = (side: Named<T>[]): boolean => new Set(side.map(({ path }) => plain(path))).size === 1;
  for (let count = depth; count >= 1; count--) {
    // Many unrelated things are called `_C.so` or `library`.
    const isEnough = (from: Named<T>, to: Named<T>): boolean =>
      count > 1 || !from.path.includes('/') || !to.path.includes('/') || isSame?.(from.item, to.item) === true;
    yield {
      keyOf(path) {
        const names = plain(path).split('/');
        return names.length < count ? undefined : names.slice(-count).join('/');
      },
      match: (base, head) =>
        isOnePath(base) && isOnePath(head) && isEnough(base[0]!, head[0]!) ? pairByLikeness(base, head) : [],
    };
  }
}

function depthOf(side: Named<unknown>[]): number {
  return side.reduce((deepest, { path }) => Math.max(deepest, path.split('/').length), 0);
}
