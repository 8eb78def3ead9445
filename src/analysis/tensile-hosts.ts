// Matches rocBLAS, hipBLASLt and hipSPARSELt with their Tensile folders, which they look for beside themselves.
import type { FileRecord } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { containerOf, innerPath } from '../util/paths.js';
import type { Build } from './build.js';
import type { Component } from './component.js';

export interface TensileHost {
  file: FileRecord;
  /** The Tensile folders that may belong to the library, wherever they lie. */
  folders: Component[];
  /** The folder that lies where the library looks: `<name>/library` or `<name>/<version>/library`. */
  beside?: Component;
}

export function tensileHostsOf({ inventory, components }: Build): TensileHost[] {
  const all = components.filter(({ loadedBy }) => loadedBy);
  const hosts = inventory.files.filter(({ loadsTensile }) => loadsTensile);
  return [...groupBy(hosts, (file) => file.loadsTensile!)].flatMap(([library, files]) => {
    // A folder whose path names no library may belong to any of them.
    const folders = all.filter(
      ({ loadedBy, path }) => loadedBy === library || !/rocblas|hipblaslt|hipsparselt/i.test(path),
    );
    const packages = new Set(files.map(({ path }) => containerOf(path)));
    return files.map((file) => {
      const start = `${innerPath(file.path).replace(/[^/]*$/, '')}${library.toLowerCase()}/`;
      // A folder in another package counts only if that package has no copy of the library to use it.
      const isInstalled = (path: string): boolean =>
        containerOf(path) === containerOf(file.path) || !packages.has(containerOf(path));
      const isBeside = (path: string): boolean =>
        isInstalled(path) &&
        innerPath(path).startsWith(start) &&
        /^([^/]+\/)?library$/.test(innerPath(path).slice(start.length));
      return { file, folders, beside: folders.find(({ path, places = [] }) => [path, ...places].some(isBeside)) };
    });
  });
}
