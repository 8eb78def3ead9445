import type { Outcome } from '../report/outcome.js';
import { distinct, groupBy, memoised } from '../util/collections.js';
import { nameOf } from '../util/paths.js';

export type ShortPath = (path: string) => string;

/** Gives the shortest end of a path that no other file or component of the build shares. */
export function shortPaths({ build, report }: Outcome): ShortPath {
  const known = [build.inventory.files, build.components, report.findings, report.comparison?.files ?? []];
  const namesakes = groupBy(distinct(known.flatMap((items) => items.map(({ path }) => path))), nameOf);
  const sharersOf = memoised((name: string) =>
    groupBy(
      (namesakes.get(name) ?? []).flatMap((path) => endsOf(path).map((end) => ({ end, path }))),
      ({ end }) => end,
    ),
  );
  return (path) => {
    const sharers = sharersOf(nameOf(path));
    return endsOf(path).find((end) => (sharers.get(end) ?? []).every((each) => each.path === path)) ?? path;
  };
}

/** From its name to the whole path. */
function endsOf(path: string): string[] {
  const names = path.split('/');
  // The top folder of a package ends in a slash.
  const shortest = Math.min(names.length, nameOf(path).split('/').length + Number(path.endsWith('/')));
  return Array.from({ length: names.length - shortest + 1 }, (_, more) => names.slice(-shortest - more).join('/'));
}

/** For people: the folders between the one that tells it apart and its name are left out too, if that saves much. */
export function abridged(path: string): string {
  const names = path.split('/');
  return names.length > 3 && path.length > 60 ? `${names[0]}/…/${nameOf(path)}` : path;
}
