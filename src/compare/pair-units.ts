import type { Component } from '../build/component.js';
import type { Unit } from '../build/unit.js';
import { entryOf, groupBy } from '../util/collections.js';
import { createHash } from '../util/hash.js';

export interface UnitPairs {
  paired: [base: Unit, head: Unit][];
  baseOnly: Unit[];
  headOnly: Unit[];
}

/** A kernel that more units than this hold says nothing of which is which. */
const MAX_HOLDERS = 32;

/** Pairs units by the kernels they hold, and ties by their targets. Link order says nothing. Unreadable units are left out. */
export function pairUnits(before: Component, after: Component): UnitPairs {
  const base = before.units.filter(({ unreadable }) => !unreadable);
  const head = after.units.filter(({ unreadable }) => !unreadable);
  // A folder is its one unit, whatever kernels it holds.
  if (before.traits.isFolder && after.traits.isFolder)
    return { paired: before.units[0] && head[0] ? [[before.units[0], head[0]]] : [], baseOnly: [], headOnly: [] };

  const paired: UnitPairs['paired'] = [];
  const taken = new Set<Unit>();
  const pair = (from: Unit, to: Unit): void => {
    paired.push([from, to]);
    taken.add(from).add(to);
  };
  const free = (units: Unit[]): Unit[] => units.filter((unit) => !taken.has(unit));

  const sameKernels = groupBy(head, kernelKey);
  for (const [key, group] of groupBy(base, kernelKey))
    if (key !== '') pairByTargets(group, sameKernels.get(key) ?? [], pair);
  for (const { from, to } of overlaps(free(base), free(head))) if (!taken.has(from) && !taken.has(to)) pair(from, to);
  return { paired, baseOnly: free(base), headOnly: free(head) };
}

function kernelKey(unit: Unit): string {
  const hash = createHash('md5');
  for (const name of unit.kernelNames()) hash.update(`${name}\n`);
  return unit.kernelNames().length === 0 ? '' : hash.digest('hex');
}

/** Works on lists of targets rather than on units, of which thousands may hold the same kernels. */
function pairByTargets(base: Unit[], head: Unit[], pair: (from: Unit, to: Unit) => void): void {
  const classes = (units: Unit[]): Unit[][] => [...groupBy(units, ({ targets }) => targets.join()).values()];
  const headClasses = classes(head);
  const options = classes(base).flatMap((from) =>
    headClasses.map((to) => ({ from, to, fit: targetFit(from[0]!, to[0]!) })),
  );
  for (const { from, to } of options.sort((a, b) => b.fit - a.fit)) {
    while (from.length > 0 && to.length > 0) pair(from.pop()!, to.pop()!);
  }
}

/** The pairs that share kernels, best first. */
function overlaps(base: Unit[], head: Unit[]): { from: Unit; to: Unit }[] {
  const holders = new Map<string, Unit[]>();
  for (const unit of base) for (const name of unit.kernelNames()) entryOf(holders, name, () => []).push(unit);

  const found = head.flatMap((to) => {
    const names = to.kernelNames();
    const shared = new Map<Unit, number>();
    for (const name of names) {
      const units = holders.get(name) ?? [];
      if (units.length <= MAX_HOLDERS) for (const unit of units) shared.set(unit, (shared.get(unit) ?? 0) + 1);
    }
    return [...shared].map(([from, count]) => ({
      from,
      to,
      score: count / (from.kernelNames().length + names.length - count),
    }));
  });
  return found.sort((a, b) => b.score - a.score || targetFit(b.from, b.to) - targetFit(a.from, a.to));
}

/** Higher where less is lost, and then where less is gained. */
function targetFit(from: Unit, to: Unit): number {
  const lost = from.targets.filter((target) => !to.serves(target)).length;
  const gained = to.targets.filter((target) => !from.targets.includes(target)).length;
  return -1000 * lost - gained;
}
