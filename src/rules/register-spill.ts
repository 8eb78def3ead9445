import type { Build } from '../build/build.js';
import type { Component } from '../build/component.js';
import { spillCost } from '../build/kernel-index.js';
import { nameOfKernel } from '../build/unit-name.js';
import type { ComponentPair } from '../compare/diff.js';
import { counterpartOf, isWhole } from '../compare/pair-kernels.js';
import { familyOf } from '../demangle/demangle.js';
import { vendorOf } from '../targets/target.js';
import { groupBy, maxBy, once } from '../util/collections.js';
import { formatCount, plural, quote } from '../util/words.js';
import type { Draft, Rule } from './rule.js';

const SPILLS = [
  ['vgprSpills', 'VGPR'],
  ['sgprSpills', 'SGPR'],
] as const;

interface Worse {
  target: string;
  name: string;
  isNew: boolean;
  /** What happened to it, after its name. */
  what: string;
  cost: number;
}

export const registerSpill: Rule = {
  title: 'more register spills',
  kind: 'advice',
  severity: 'warning',
  needsBase: true,
  alsoOn: (targets) => `There are more spills on ${targets} too.`,
  *check({ diff }) {
    if (!diff) return;
    const onBase = once(() => kernelNamesOf(diff.base));
    for (const pair of diff.pairs)
      yield* describe(pair.head, [
        ...worsened(pair),
        ...newSpills(pair.head, pair.kernels().added, onBase, spillsOfRemoved(pair)),
      ]);
    // What base could not read may have held any kernel.
    if (diff.base.inventory.files.some(({ faults }) => faults) || !diff.base.components.every(isWhole)) return;
    for (const component of diff.added)
      yield* describe(component, [...newSpills(component, component.kernels().names(), onBase)]);
  },
};

function* worsened(pair: ComponentPair): Generator<Worse> {
  for (const { name, base, head } of pair.kernels().changed()) {
    for (const after of head) {
      const before = counterpartOf(after, base);
      if (!before) continue;
      const common = { target: after.target, name, isNew: false };
      // A count that either side does not state is unknown, not zero.
      const risen = SPILLS.filter(([key]) => after[key]! > before[key]!);
      const isNvidia = vendorOf(after.target) === 'nvidia';
      if (risen.length > 0) {
        const counts = risen.map(
          ([key, label]) => `from ${formatCount(before[key]!)} to ${plural(after[key]!, `${label} spill`)}`,
        );
        yield { ...common, what: `went ${counts.join(' and ')}`, cost: spillCost(after) - spillCost(before) };
      } else if (after.scratch! > before.scratch! && (isNvidia || before.scratch === 0)) {
        const what = isNvidia
          ? `has a stack frame of ${formatCount(after.scratch!)} bytes, up from ${formatCount(before.scratch!)}`
          : `now uses ${formatCount(after.scratch!)} bytes of scratch`;
        yield { ...common, what, cost: (after.scratch! - before.scratch!) / 4 };
      }
    }
  }
}

/** A kernel that moved here is not new. Neither is an instance that took the place of one that spilled as much. */
function* newSpills(
  component: Component,
  names: Iterable<string>,
  onBase: () => Set<string>,
  earlier = new Map<string, number>(),
): Generator<Worse> {
  for (const name of names) {
    const spilling = component
      .kernels()
      .get(name)
      .filter((kernel) => spillCost(kernel) > 0);
    if (spilling.length === 0 || onBase().has(name)) continue;
    for (const kernel of spilling.filter(
      (each) => spillCost(each) > (earlier.get(`${each.target} ${familyOf(name)}`) ?? 0),
    )) {
      const counts = SPILLS.flatMap(([key, label]) => (kernel[key] ? plural(kernel[key], label) : []));
      yield {
        target: kernel.target,
        name,
        isNew: true,
        what: `spills ${counts.join(' and ')}`,
        cost: spillCost(kernel),
      };
    }
  }
}

/** The worst of the kernels that are gone, by target and family. */
function spillsOfRemoved(pair: ComponentPair): Map<string, number> {
  const worst = new Map<string, number>();
  for (const name of pair.kernels().removed) {
    for (const kernel of pair.base
      .kernels()
      .get(name)
      .filter((each) => spillCost(each) > 0)) {
      const key = `${kernel.target} ${familyOf(name)}`;
      worst.set(key, Math.max(worst.get(key) ?? 0, spillCost(kernel)));
    }
  }
  return worst;
}

function kernelNamesOf({ components }: Build): Set<string> {
  const names = new Set<string>();
  for (const component of components) for (const name of component.kernels().names()) names.add(name);
  return names;
}

function* describe(component: Component, all: Worse[]): Generator<Draft> {
  for (const [target, kernels] of groupBy(all, (kernel) => kernel.target)) {
    const { name, what } = maxBy(kernels, ({ cost }) => cost)!;
    const fresh = kernels.filter(({ isNew }) => isNew).length;
    const isOne = kernels.length === 1;
    const lead =
      fresh === kernels.length
        ? `${plural(fresh, 'new kernel spills', 'new kernels spill')} on ${target}.`
        : `${plural(kernels.length, 'kernel spills', 'kernels spill')} more on ${target}${fresh > 0 ? `, ${formatCount(fresh)} of them new` : ''}.`;
    yield {
      path: component.path,
      component,
      target,
      units: kernels.length,
      compared: true,
      message: `${lead} ${isOne ? '' : 'At worst there, '}${quote(nameOfKernel(name))} ${what}.`,
      help: 'What does not fit in registers goes to slow scratch memory. Reduce live values or unrolling, or review `__launch_bounds__`.',
    };
  }
}
