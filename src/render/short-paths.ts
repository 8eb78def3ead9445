import type { Outcome } from '../judge/outcome.js';
import { byText, distinct, groupBy, memoised } from '../util/collections.js';
import { nameOf } from '../util/paths.js';
import { formatCount, listOf, quote, shorten } from '../util/words.js';

export type ShortPath = (path: string) => string;

/** The most trailing path segments that are tried to make a path unique. After that the whole path is used. */
const MAX_DEPTH = 32;

/** Returns a function that gives the shortest end of a path that no other file or component of the build shares. */
export function shortPaths({ build, report }: Outcome): ShortPath {
  const known = [build.inventory.files, build.components, report.findings, report.comparison?.files ?? []];
  const paths = distinct(known.flatMap((items) => items.map(({ path }) => path)));
  const endOf = (path: string, depth: number): string => path.split('/').slice(-depth).join('/');
  const byEnd = memoised((depth: number) => groupBy(paths, (path) => endOf(path, depth)));
  return (path) => {
    // Start with the file's name alone. A package's top folder ends in a slash, which adds an empty segment.
    for (let depth = nameOf(path).split('/').length + Number(path.endsWith('/')); depth < MAX_DEPTH; depth++) {
      const end = endOf(path, depth);
      if (
        end === path ||
        !byEnd(depth)
          .get(end)
          ?.some((each) => each !== path)
      )
        return abridged(end);
    }
    return abridged(path);
  };
}

/** Leaves out the middle folders of a long path. Its first folder is the one that tells it apart. */
function abridged(path: string): string {
  const names = path.split('/');
  return names.length > 3 && path.length > 60 ? `${names[0]}/…/${nameOf(path)}` : path;
}

/** Names the files if there are at most `max`, and otherwise only the first: `` `a.so` and 24 more files ``. */
export function nameFiles(paths: string[], shortPath: ShortPath, max = 2): string {
  const names = paths
    .toSorted(byText)
    .slice(0, max)
    .map((path) => quote(shorten(shortPath(path), 100)));
  return paths.length <= max ? listOf(names) : `${names[0]} and ${formatCount(paths.length - 1)} more files`;
}
