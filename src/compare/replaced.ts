import type { Build } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { distinct, entryOf } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
import { pairByPath } from './pair-paths.js';

/** A file that had GPU code on base, and is now empty, a Git LFS pointer or nothing that a reader knows. */
export interface Replacement {
  from: FileRecord;
  to: FileRecord;
  /** Base's components that had code in it. */
  components: Component[];
  targets: string[];
}

export function findReplaced(base: Build, head: Build, pairs: Map<FileRecord, FileRecord>): Replacement[] {
  const successors = new Map([...pairs].filter(([, to]) => isNoBinary(to)));
  const gone = base.counted.filter((file) => !pairs.has(file));
  if (gone.length > 0) {
    // What base had beside the file, such as a linker script, has not taken its place.
    const old = new Set(unrecorded(base.inventory).map(({ path }) => path));
    const others = unrecorded(head.inventory).filter(({ path }) => !old.has(path));
    for (const [from, to] of pairByPath(gone, others, { isSame: () => false })) successors.set(from, to);
  }

  const byPath = new Map([...successors.keys()].map((file) => [file.path, file]));
  const found = new Map<FileRecord, Replacement>();
  for (const component of successors.size > 0 ? base.components : []) {
    for (const file of component.traits.demand === 'none' ? [] : component.files) {
      const outermost = [file.path, ...containersOf(file.path)].findLast((path) => byPath.has(path));
      if (outermost === undefined) continue;
      const from = byPath.get(outermost)!;
      const entry = entryOf(found, from, () => ({ from, to: successors.get(from)!, components: [], targets: [] }));
      if (entry.components.at(-1) !== component) entry.components.push(component);
      entry.targets = distinct([...entry.targets, ...(file === component.own ? component.targets : targetsIn(file))]);
    }
  }
  return [...found.values()];
}

function isNoBinary({ skipped, placeholder, unread }: FileRecord): boolean {
  return skipped === 'misnamed' || skipped === 'special' || placeholder !== undefined || unread !== undefined;
}

/** The files that a scan knows by name and size alone. */
function unrecorded({ files, otherFiles = [] }: Inventory): FileRecord[] {
  const record = (path: string, size: number): FileRecord => ({ path, size, kind: 'other', bundles: [] });
  return [
    ...otherFiles.map(([path, size]) => record(path, size)),
    ...files.flatMap(({ path, otherMembers = [] }) =>
      otherMembers.map(([name, size]) => record(`${path}!/${name}`, size)),
    ),
  ];
}

function targetsIn({ bundles, pack = [] }: FileRecord): string[] {
  return [...bundles.flatMap(({ images }) => images), ...pack].map(({ target }) => target);
}
