import type { Outcome } from '../judge/outcome.js';
import { byText, distinct, groupBy, memoised } from '../util/collections.js';
import { nameOf } from '../util/paths.js';
import { countOf, formatCount, listOf, quote, shorten } from '../util/words.js';

export type ShortPath = (path: string) => string;

/** Gives the shortest end of a path that no other file or component of the build shares. */
export function shortPaths({ build, report }: Outcome): ShortPath {
  const known = [build.inventory.files, build.components, report.findings, report.comparison?.files ?? []];
  const namesakes = groupBy(distinct(known.flatMap((items) => items.map(({ path }) => path))), nameOf);
  const sharedEnds = memoised((name: string) => sharedEndsOf(namesakes.get(name) ?? []));
  return (path) => {
    const name = nameOf(path);
    const shared = sharedEnds(name).get(path) ?? sharedEndsOf([path, ...(namesakes.get(name) ?? [])]).get(path)!;
    // The top folder of a package ends in a slash.
    const shortest = name.split('/').length + Number(path.endsWith('/'));
    return path
      .split('/')
      .slice(-Math.max(shortest, shared + 1))
      .join('/');
  };
}

/** For each path, the most names at its end that another path ends in too. Sorted from the end, that is a neighbour. */
function sharedEndsOf(paths: string[]): Map<string, number> {
  const sorted = paths
    .map((path) => ({ path, reversed: `${path.split('/').reverse().join('/')}/` }))
    .sort((a, b) => byText(a.reversed, b.reversed));
  const common = (a: string, b = ''): number => {
    let length = 0;
    while (length < a.length && a[length] === b[length]) length++;
    return countOf('/', a.slice(0, length));
  };
  return new Map(
    sorted.map(({ path, reversed }, at) => [
      path,
      Math.max(common(reversed, sorted[at - 1]?.reversed), common(reversed, sorted[at + 1]?.reversed)),
    ]),
  );
}

/** Names up to `max` files for a sentence or a cell, and counts the rest: `` `a.so` and 24 more files ``. */
export function nameFiles(paths: string[], shortPath: ShortPath, max = 2): string {
  const names = paths.slice(0, max).map((path) => quote(shorten(abridged(shortPath(path)), 100)));
  return paths.length <= max ? listOf(names) : `${names[0]} and ${formatCount(paths.length - 1)} more files`;
}

/** For people: the folders between the one that tells it apart and its name are left out too, if that saves much. */
export function abridged(path: string): string {
  const names = path.split('/');
  return names.length > 3 && path.length > 60 ? `${names[0]}/…/${nameOf(path)}` : path;
}
