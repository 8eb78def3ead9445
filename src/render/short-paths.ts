import type { Outcome } from '../report/outcome.js';
import { distinct, groupBy } from '../util/collections.js';
import { nameOf } from '../util/paths.js';

export type ShortPath = (path: string) => string;

/** Gives the shortest end of a path that no other file or component of the build shares. */
export function shortPaths({ build, report }: Outcome): ShortPath {
  const known = [build.inventory.files, build.components, report.findings, report.comparison?.files ?? []];
  const namesakes = groupBy(distinct(known.flatMap((items) => items.map(({ path }) => path))), nameOf);
  return (path) => {
    const names = path.split('/');
    let others = (namesakes.get(nameOf(path)) ?? []).filter((other) => other !== path);
    // The top folder of a package ends in a slash.
    for (let count = nameOf(path).split('/').length + Number(path.endsWith('/')); count < names.length; count++) {
      const end = names.slice(-count).join('/');
      others = others.filter((other) => other === end || other.endsWith(`/${end}`));
      if (others.length === 0) return end;
    }
    return path;
  };
}

/** For people: the folders between the one that tells it apart and its name are left out too, if that saves much. */
export function abridged(path: string): string {
  const names = path.split('/');
  return names.length > 3 && path.length > 60 ? `${names[0]}/…/${nameOf(path)}` : path;
}
