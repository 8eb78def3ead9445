import type { Component } from '../analysis/component.js';
import type { Unit } from '../analysis/unit.js';
import { groupBy } from '../util/collections.js';
import { pairByKernels } from './overlap.js';

export interface UnitPairs {
  paired: [base: Unit, head: Unit][];
  baseOnly: Unit[];
  headOnly: Unit[];
}

/** Pairs units by the kernels they hold, and ties by their targets. Link order says nothing. Unreadable units are left out. */
export function pairUnits(before: Component, after: Component): UnitPairs {
  const base = before.units.filter(({ unreadable }) => !unreadable);
  const head = after.units.filter(({ unreadable }) => !unreadable);
  // A folder is its one unit, whatever kernels it holds.
  if (before.traits.isFolder && after.traits.isFolder)
    return { paired: before.units[0] && head[0] ? [[before.units[0], head[0]]] : [], baseOnly: [], headOnly: [] };

  const pairs = pairByKernels(base, head, {
    kernelsOf: (unit) => unit.kernelNames(),
    pairEquals: pairByTargets,
    fit: targetFit,
  });
  const taken = new Set(pairs.values());
  // A source file is the same unit even when all its kernels have new names.
  const [oldSources, newSources] = [base, head].map((units) => groupBy(units, ({ sources }) => sources.join()));
  for (const [source, [from, ...namesakes]] of oldSources!) {
    const [to, ...others] = newSources!.get(source) ?? [];
    if (!source || !to || namesakes.length + others.length > 0 || pairs.has(from!) || taken.has(to)) continue;
    pairs.set(from!, to);
    taken.add(to);
  }
  return {
    paired: [...pairs],
    baseOnly: base.filter((unit) => !pairs.has(unit)),
    headOnly: head.filter((unit) => !taken.has(unit)),
  };
}

/** Works on lists of targets rather than on units, of which thousands may hold the same kernels. */
function* pairByTargets(base: Unit[], head: Unit[]): Generator<[Unit, Unit]> {
  const classes = (units: Unit[]): Unit[][] => [...groupBy(units, ({ targets }) => targets.join()).values()];
  const headClasses = classes(head);
  const options = classes(base).flatMap((from) =>
    headClasses.map((to) => ({ from, to, fit: targetFit(from[0]!, to[0]!) })),
  );
  for (const { from, to } of options.sort((a, b) => b.fit - a.fit)) {
    while (from.length > 0 && to.length > 0) yield [from.pop()!, to.pop()!];
  }
}

/** Higher where less is lost, and then where less is gained. */
function targetFit(from: Unit, to: Unit): number {
  const lost = from.targets.filter((target) => !to.serves(target)).length;
  const gained = to.targets.filter((target) => !from.targets.includes(target)).length;
  return -1000 * lost - gained;
}
