// Works out which part of the head is which part of base: first files, then components, their units, and kernels.
//
//   base                       head                     answer
//   libcore.so.1               libcore.so.2             kept: the paths differ only by version
//     unit {gemm, axpy}          unit {gemm, dot}         the units pair; `dot` is added, and `axpy` moved
//   libold.so                                           removed
//     unit {sort}                                         `sort` is removed
//                              libblas1.so              added
//                                unit {axpy}              `axpy` came here from libcore.so.1
import { type Build, withFilesCounted } from '../analysis/build.js';
import { type Component, componentOf } from '../analysis/component.js';
import { hidesCode } from '../analysis/damage.js';
import type { SizeRow } from '../analysis/size-rows.js';
import { type Unit, Units } from '../analysis/unit.js';
import type { FileRecord } from '../inventory/inventory.js';
import { addTo, groupBy, memoised, once } from '../util/collections.js';
import { containerOf, outermostIn } from '../util/paths.js';
import { follow } from './follow.js';
import { compareNames, kernelChangesOf } from './kernels.js';
import { Pairing } from './match.js';
import { ownFilesOf, pairComponents, pairUnits } from './pair-components.js';
import { pairFiles } from './pair-files.js';
import { type IsTemplate, templatesIn } from './templates.js';
import type { ComponentChange, Diff, PairedComponents, Trail } from './types.js';

export function diffBuilds(before: Build, head: Build): Diff {
  const isTemplate = templatesIn(before.inventory.files, head.inventory.files);
  const files = pairFiles(before.inventory, head.inventory, isTemplate);
  // A file or package that gains its first GPU code is not a new file, so its old size is added to base's total.
  const base = withFilesCounted(
    before,
    head.counted
      .flatMap((file) => files.previous(file) ?? [])
      .filter((file) => file.kind === 'package' || (file.kind !== 'archive' && !containerOf(file.path))),
  );

  const paired = pairAll(base, head, files, isTemplate);
  const paths = new Map([...files].map(([from, to]) => [from.path, to.path]));
  for (const each of paired) if (each.base && each.head) paths.set(each.base.path, each.head.path);
  const pathNow = (path: string): string => paths.get(path) ?? path;

  const named = compareNames(paired);
  const trails = follow(named, isTemplate, pathNow);
  const byUnit = new Map<Unit, Trail[]>();
  for (const trail of trails) for (const { unit } of [trail.from, ...trail.to]) addTo(byUnit, unit, trail);
  const trailsAt = (unit: Unit): Trail[] => byUnit.get(unit) ?? [];

  const components = named.map((each): ComponentChange => ({
    ...each.pair,
    kernels: once(() => kernelChangesOf(each, trailsAt)),
  }));
  const changes = new Map<Component | undefined, ComponentChange>();
  for (const change of components)
    for (const side of [change.base, change.head, ...(change.head?.members ?? [])]) changes.set(side, change);
  return { base, head, files, components, trails, trailsAt, changeOf: (component) => changes.get(component), pathNow };
}

function pairAll(base: Build, head: Build, files: Pairing<FileRecord>, isTemplate: IsTemplate): PairedComponents[] {
  const pairs = pairComponents(base.components, head.components, files);
  const closed = new Set([...files].filter(([, to]) => cannotBeRead(to)).map(([from]) => from.path));
  const isClosed = ({ path }: FileRecord): boolean => outermostIn(closed, path) !== undefined;
  const rowsOf = memoised((build: Build) => groupBy(build.rows, ({ path }) => path));

  const fromBase = base.components.map((from): PairedComponents => {
    if (!pairs.next(from) && from.files.some(isClosed))
      return { state: 'unreadable', base: from, units: new Pairing() };
    const to = pairs.next(from) ?? otherSideOf(from, (file) => files.next(file), rowsOf(head));
    if (!to) return { state: 'removed', base: from, units: new Pairing() };
    const state = !pairs.next(from) && to.bundles.length === 0 ? 'emptied' : 'kept';
    return { state, base: from, head: to, units: pairUnits(from, to, isTemplate) };
  });
  const taken = new Set(fromBase.flatMap((each) => (pairs.next(each.base!) ? [] : (each.head?.files ?? []))));
  const added = head.components.filter((to) => !pairs.previous(to) && !to.files.every((file) => taken.has(file)));
  const fromHead = added.map((to): PairedComponents => {
    const from = otherSideOf(to, (file) => files.previous(file), rowsOf(base));
    const wasHostCode = from && from.rows.length > 0 && from.rows.every(({ label }) => label === 'member');
    if (wasHostCode) return { state: 'filled', base: from, head: to, units: new Pairing() };
    return { state: 'added', head: to, units: new Pairing() };
  });
  return [...fromBase, ...fromHead];
}

function cannotBeRead(file: FileRecord): boolean {
  return (file.skipped ?? file.unread ?? file.placeholder) !== undefined || hidesCode(file);
}

/** Builds a stand-in component from the other build's versions of these files, as when that is a CPU build. */
function otherSideOf(
  component: Component,
  partnerOf: (file: FileRecord) => FileRecord | undefined,
  rows: Map<string, SizeRow[]>,
): Component | undefined {
  const { own, traits } = component;
  const files = ownFilesOf(component).flatMap((file) => partnerOf(file) ?? []);
  if (files.length === 0) return undefined;
  const bundles = files.flatMap((file) => file.bundles);
  const units = new Units();
  const path = own ? files[0]!.path : component.path;
  const remaining = traits.isFolder
    ? [{ ...units.of(bundles), isFolder: true }]
    : bundles.map((bundle) => units.of([bundle]));
  // The new component gets its files' size breakdown, so that the parts of a change in size add up to the total.
  return componentOf(
    { path, traits, files, units: remaining },
    files.flatMap((file) => rows.get(file.path) ?? []),
  );
}
