import type { Build } from '../analysis/build.js';
import { type Component, componentOf } from '../analysis/component.js';
import { hidesCode } from '../analysis/damage.js';
import type { SizeRow } from '../analysis/size-rows.js';
import { type Unit, Units } from '../analysis/unit.js';
import type { FileRecord } from '../inventory/inventory.js';
import { groupBy, once } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
import { follow, type Trail } from './follow.js';
import { type Group, groupsOf } from './groups.js';
import { newcomersOf } from './newcomers.js';
import { pairComponents } from './pair-components.js';
import { pairFiles } from './pair-files.js';
import { type KernelPairs, pairKernels } from './pair-kernels.js';
import { pairUnits, type UnitPairs } from './pair-units.js';
import { findReplaced, type Replacement } from './replaced.js';

/** Which part of the head is which part of the base. Files pair first, then components, their units and kernels. */
export interface Diff {
  base: Build;
  head: Build;
  /** Base to head. */
  files: Map<FileRecord, FileRecord>;
  pairs: ComponentPair[];
  added: Component[];
  removed: Component[];
  /** Base's components whose files the head has but could not read, so that they are not known to be gone. */
  unread: Component[];
  /** `pairs`, `added` and `removed`, joined where code has moved between them. */
  groups: Group[];
  /** Where each kernel of base is now. */
  trails: Trail[];
  trailsInto: (unit: Unit) => Trail[];
  /** The components and units of base at which some trail starts. */
  followed: Set<Component | Unit>;
  baseOf: (component: Component) => Component | undefined;
  /** The file of base that a file of the head stands for. A newcomer has one too. */
  formerFiles: Map<FileRecord, FileRecord>;
  /** The path in the head of each file and component of base that has one. */
  paths: Map<string, string>;
  /** Comparisons of new versions of files whose old one is still there. They count for losses alone. */
  newcomers: Diff[];
  /** Files that had GPU code, and are now something else under the same name. */
  replaced: Replacement[];
}

export interface ComponentPair extends UnitPairs {
  base: Component;
  /** It has no units if the file is still there without device code. */
  head: Component;
  kernels(): KernelPairs;
}

/** A component on either side, or on both. */
export interface Sides {
  base?: Component;
  head?: Component;
}

export function diffBuilds(base: Build, head: Build): Diff {
  const diff = pairAll(base, head);
  const newcomers = newcomersOf(diff).map((sides) => pairAll(sides.base, sides.head));
  for (const { formerFiles } of newcomers) for (const [to, from] of formerFiles) diff.formerFiles.set(to, from);
  return { ...diff, newcomers };
}

function pairAll(base: Build, head: Build): Diff {
  const files = pairFiles(base.inventory.files, head.inventory.files);
  const replaced = findReplaced(base, head, files);
  const matches = pairComponents(base.components, head.components, files);
  const closed = new Set([
    ...[...files].filter(([, to]) => to.skipped ?? to.unread ?? hidesCode(to)).map(([from]) => from.path),
    ...replaced.map(({ from }) => from.path),
  ]);
  const isClosed = ({ path }: FileRecord): boolean => [path, ...containersOf(path)].some((each) => closed.has(each));

  const rowsByPath = once(() => groupBy(head.rows, ({ path }) => path));

  const diff: Pick<Diff, 'pairs' | 'added' | 'removed' | 'unread'> = { pairs: [], added: [], removed: [], unread: [] };
  for (const from of base.components) {
    const isUnread = from.files.some(isClosed);
    const to = matches.get(from) ?? (isUnread ? undefined : remainsOf(from, files, rowsByPath()));
    if (to)
      diff.pairs.push({ base: from, head: to, ...pairUnits(from, to), kernels: once(() => pairKernels(from, to)) });
    else (isUnread ? diff.unread : diff.removed).push(from);
  }
  const matched = new Set(matches.values());
  const taken = new Set(diff.pairs.flatMap((pair) => (matched.has(pair.head) ? [] : pair.head.files)));
  diff.added = head.components.filter((each) => !matched.has(each) && !each.files.every((file) => taken.has(file)));

  const paths = new Map(
    [...files, ...diff.pairs.map((pair) => [pair.base, pair.head] as const)].map(([from, to]) => [from.path, to.path]),
  );
  const groups = groupsOf(sidesOf(diff));
  const trails = groups.flatMap((group) => follow(group, paths));
  const byHome = groupBy(
    trails.flatMap((trail) => trail.to.map(({ unit }) => ({ unit, trail }))),
    ({ unit }) => unit,
  );
  const trailsInto = (unit: Unit): Trail[] => (byHome.get(unit) ?? []).map(({ trail }) => trail);
  const predecessors = new Map(
    diff.pairs.flatMap((pair) => [pair.head, ...(pair.head.members ?? [])].map((each) => [each, pair.base])),
  );
  const baseOf = (component: Component): Component | undefined => predecessors.get(component);
  const formerFiles = new Map([...files].map(([from, to]) => [to, from]));
  return {
    base,
    head,
    files,
    formerFiles,
    paths,
    replaced,
    ...diff,
    groups,
    baseOf,
    trails,
    trailsInto,
    followed: new Set(trails.flatMap(({ from }) => [from.component, from.unit])),
    newcomers: [],
  };
}

export function sidesOf({ pairs, added, removed }: Pick<Diff, 'pairs' | 'added' | 'removed'>): Sides[] {
  return [...pairs, ...added.map((head) => ({ head })), ...removed.map((base) => ({ base }))];
}

/** What a component's files are now, when they no longer form one: a CPU build, or a bundle with one target left. */
function remainsOf(
  component: Component,
  pairs: Map<FileRecord, FileRecord>,
  rows: Map<string, SizeRow[]>,
): Component | undefined {
  const { own, members, sharedFiles, traits } = component;
  const files = (own ? [own] : (members?.map((member) => member.own!) ?? (sharedFiles ? [] : component.files))).flatMap(
    (file) => pairs.get(file) ?? [],
  );
  if (files.length === 0) return undefined;
  const bundles = files.flatMap((file) => file.bundles);
  const units = new Units();
  const path = own ? files[0]!.path : component.path;
  const remaining = traits.isFolder
    ? [{ ...units.of(bundles), isFolder: true }]
    : bundles.map((bundle) => units.of([bundle]));
  // Its bytes are those that the head counts, so that the causes add up.
  return componentOf(
    { path, traits, files, units: remaining },
    files.flatMap((file) => rows.get(file.path) ?? []),
  );
}

/** The pairs in which to compare kernels, so that one which moved meets itself. */
export function kernelPairsOf({ groups }: Diff): ComponentPair[] {
  return groups.flatMap(({ pair }) => pair ?? []);
}
