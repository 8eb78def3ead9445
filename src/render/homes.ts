import type { Component } from '../analysis/component.js';
import { type JudgedFinding, WHOLE_SCAN } from '../report/finding.js';
import { maxBy } from '../util/collections.js';
import { TOP_FOLDER } from '../util/paths.js';

/** Returns a function that maps a finding to its component's path, or to its own path if it is in no component. */
export function homeFinder(components: Component[]): (finding: JudgedFinding) => string {
  const homes = new Map([
    ...components.flatMap(({ path, files, sharedFiles }) =>
      files.filter((file) => !sharedFiles?.includes(file)).map((file) => [file.path, path] as const),
    ),
    ...components.map(({ path }) => [path, path] as const),
  ]);
  const folders = components.filter(({ traits }) => traits.isFolder).map(({ path }) => path);
  const holds = (folder: string, path: string): boolean =>
    folder === TOP_FOLDER ? path !== WHOLE_SCAN : path.startsWith(folder.replace(/\/?$/, '/'));
  return ({ path, rule }) => {
    const around = rule === 'missing-file' ? folders.filter((folder) => holds(folder, path)) : [];
    return homes.get(path) ?? maxBy(around, ({ length }) => length) ?? path;
  };
}
