import { groupBy } from '../util/collections.js';
import { type Component, componentsOf, folderUnit, hidesCode } from '../build/components.js';
import type { FileRecord } from '../inventory/inventory.js';
import { containersOf } from '../util/paths.js';
import { unitsOfFile } from '../build/units.js';
import { pairFiles } from './pair-files.js';
import { pairByPath } from './pair-paths.js';
import { pairUnits, type UnitPairs } from './pair-units.js';

/** Which part of the head is which part of the base. */
export interface Pairing {
  base: FileRecord[];
  head: FileRecord[];
  files: Map<FileRecord, FileRecord>;
  pairs: ComponentPair[];
  removed: Component[];
  added: Component[];
}

export interface ComponentPair extends UnitPairs {
  base: Component;
  /** It has no units if the file is still there without device code. */
  head: Component;
}

export function pairScans(base: FileRecord[], head: FileRecord[]): Pairing {
  const files = pairFiles(base, head);
  const [baseComponents, headComponents] = [componentsOf(base), componentsOf(head)];
  const matches = matchComponents(baseComponents, headComponents, files);

  // What could not be read, or was passed over, is not known to be gone.
  const unknown = new Set([...files].filter(([, to]) => to.skipped || hidesCode(to)).map(([from]) => from.path));
  const isUnknown = ({ files }: Component): boolean =>
    files.some(({ path }) => [path, ...containersOf(path)].some((each) => unknown.has(each)));
  const pairs: ComponentPair[] = [];
  const removed: Component[] = [];
  for (const from of baseComponents) {
    const to = matches.get(from) ?? (isUnknown(from) ? undefined : remainsOf(from, files));
    if (to) pairs.push({ base: from, head: to, ...unitPairsOf(from, to) });
    else if (!isUnknown(from)) removed.push(from);
  }
  const taken = new Set(pairs.flatMap((pair) => pair.head.files.filter(({ kind }) => kind !== 'kpack')));
  const matched = new Set(matches.values());
  const added = headComponents.filter((each) => !matched.has(each) && !each.files.every((file) => taken.has(file)));
  return { base, head, files, pairs, removed, added };
}

/** A component on either side, or on both. */
export interface Sides {
  base?: Component;
  head?: Component;
}

export function sidesOf({ pairs, added, removed }: Pairing): Sides[] {
  return [...pairs, ...added.map((head) => ({ head })), ...removed.map((base) => ({ base }))];
}

function matchComponents(
  base: Component[],
  head: Component[],
  files: Map<FileRecord, FileRecord>,
): Map<Component, Component> {
  const matches = new Map<Component, Component>();
  const ownFile = ({ path, files: [first] }: Component): FileRecord | undefined =>
    first?.path === path ? first : undefined;
  const byOwnFile = new Map(head.map((component) => [ownFile(component), component]));
  for (const component of base) {
    const file = ownFile(component);
    const match = file && files.has(file) ? byOwnFile.get(files.get(file)) : undefined;
    if (match) matches.set(component, match);
  }

  for (const kind of ['folder', 'kpack']) {
    const isKind = (component: Component): boolean => component.kind === kind;
    // Archives that are left without their library do not stand in for it.
    pairByPath(
      base.filter((each) => isKind(each) && !ownFile(each)),
      head.filter(isKind),
      { pairs: matches },
    );
  }

  // A folder under a new name is known by its files.
  const taken = new Set(matches.values());
  const free = head.filter((component) => component.kind === 'folder' && !taken.has(component));
  const folderOf = new Map(free.flatMap((component) => component.files.map((file) => [file, component])));
  for (const component of base) {
    if (component.kind !== 'folder' || matches.has(component)) continue;
    const votes = groupBy(component.files, (file) => folderOf.get(files.get(file)!));
    const [best] = [...votes]
      .filter(([folder]) => folder && !taken.has(folder))
      .sort((a, b) => b[1].length - a[1].length);
    if (!best?.[0]) continue;
    matches.set(component, best[0]);
    taken.add(best[0]);
  }
  return matches;
}

/** What the component's files are now, when they form no component of its kind: a CPU build, or a bundle with one target left. */
function remainsOf(component: Component, pairs: Map<FileRecord, FileRecord>): Component | undefined {
  if (component.kind === 'folder') {
    const files = component.files.flatMap((file) => pairs.get(file) ?? []);
    return files.length === 0 ? undefined : { path: component.path, kind: 'folder', files, units: [folderUnit(files)] };
  }
  const [own] = component.files;
  const file = own?.path === component.path ? pairs.get(own) : undefined;
  return file && { path: file.path, kind: 'file', files: [file], units: unitsOfFile(file) };
}

function unitPairsOf(base: Component, head: Component): UnitPairs {
  if (base.kind !== 'folder' || head.kind !== 'folder') return pairUnits(base.units, head.units);
  const [from, to] = [base.units[0]!, head.units[0]!];
  return { paired: to.unreadable ? [] : [[from, to]], baseOnly: [], headOnly: [] };
}
