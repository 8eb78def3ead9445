import type { Component } from '../analysis/component.js';
import type { Unit } from '../analysis/unit.js';
import type { FileRecord } from '../inventory/inventory.js';
import { groupBy } from '../util/collections.js';
import { type Key, match, Pairing } from './match.js';
import { pairByPath } from './pair-paths.js';
import { type IsTemplate, kernelKeys } from './templates.js';

/** Pairs each base component with the head component that has most of its files, or failing that a folder by path. */
export function pairComponents(base: Component[], head: Component[], files: Pairing<FileRecord>): Pairing<Component> {
  const byFiles: Key<Component> = {
    valuesOf: (component) => ownFilesOf(component).map((file) => files.next(file) ?? file),
  };
  const kindOf = ({ traits }: Component): string => `${traits.isFolder} ${traits.demand}`;
  const pairs = new Pairing<Component>();
  const headByKind = groupBy(head, kindOf);
  for (const [kind, before] of groupBy(base, kindOf)) {
    const after = headByKind.get(kind) ?? [];
    match(before, after, [byFiles], undefined, pairs);
    const folders = before.filter(({ own }) => !own);
    pairByPath(folders, after, { pairs });
  }
  return pairs;
}

/** Returns the files that identify a component. kpack archives that several libraries share are left out. */
export function ownFilesOf({ own, members, sharedFiles, files }: Component): FileRecord[] {
  if (own) return [own];
  return members?.flatMap(ownFilesOf) ?? (sharedFiles ? [] : files);
}

/** Pairs a component's readable units on base and head by their kernels, since link order can change. */
export function pairUnits(before: Component, after: Component, isTemplate: IsTemplate): Pairing<Unit> {
  const head = readableUnits(after);
  if (before.traits.isFolder && after.traits.isFolder) {
    // A folder is one unit, whatever kernels it holds.
    const pairs = new Pairing<Unit>();
    pairs.offer(before.units[0], head[0]);
    return pairs;
  }
  const [same, most] = kernelKeys((unit: Unit) => unit.kernelNames(), isTemplate);
  const unchanged: Key<Unit> = { valuesOf: (unit) => same.valuesOf(unit).map((sum) => [sum, ...unit.targets].join()) };
  return match(readableUnits(before), head, [unchanged, same, most], targetFit);
}

/** Returns the readable units, with most targets first, so that units with identical kernels pair in that order. */
function readableUnits({ units }: Component): Unit[] {
  return units.filter(({ unreadable }) => !unreadable).sort((a, b) => b.targets.length - a.targets.length);
}

/** Scores how well two units' targets agree. Each lost target costs far more than each gained one. */
function targetFit(from: Unit, to: Unit): number {
  const lost = from.targets.filter((target) => !to.serves(target)).length;
  const gained = to.targets.filter((target) => !from.targets.includes(target)).length;
  return -1000 * lost - gained;
}
