import type { Build } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
import { type Kernel, spillCost } from '../analysis/kernel-index.js';
import type { Problem } from '../analysis/problem.js';
import { nameOfKernel } from '../analysis/unit-name.js';
import { counterpartOf, listsAllKernels } from '../compare/kernels.js';
import { isKnownWhole } from '../compare/traits.js';
import type { ComponentChange } from '../compare/types.js';
import { familyOf } from '../demangle/demangle.js';
import { type Resource, TRAITS } from '../inventory/code.js';
import { vendorOf } from '../targets/target.js';
import { groupBy, maxBy, once } from '../util/collections.js';
import { formatCount, plural, quote } from '../util/words.js';
import { type Check, type Rule, withFurtherGpus } from './rule.js';

const SPILLS = [
  ['vgprSpills', 'VGPR'],
  ['sgprSpills', 'SGPR'],
] as const;

const WORDS: Record<'vector' | 'scalar' | 'scratch' | 'stack', { verbs: string[]; what?: string; help: string }> = {
  vector: {
    verbs: ['spills', 'spill'],
    what: 'vector registers',
    help: 'Those go to slow scratch memory. Reduce live values or unrolling, or review `__launch_bounds__`.',
  },
  scalar: {
    verbs: ['spills', 'spill'],
    what: 'scalar registers',
    help: 'Those go into lanes of vector registers, and not to memory, which costs little. Nothing need be done unless it is slower.',
  },
  scratch: {
    verbs: ['now uses scratch memory', 'now use scratch memory'],
    help: 'Look for a local array that is indexed at run time, or a call that is not inlined.',
  },
  stack: {
    verbs: ['has a larger stack frame', 'have a larger stack frame'],
    help: 'A frame holds local arrays and calls as well as spills. `-Xptxas -v` tells which it is.',
  },
};

interface Worse {
  target: string;
  name: string;
  /** Absent for a new kernel. */
  before?: Kernel;
  after: Kernel;
  cost: number;
}

const moreSpills: Check<Problem & { worst: Worse; units: number; fresh: number }> = {
  *detect({ diff }) {
    if (!diff) return;
    const onBase = once(() => kernelNamesOf(diff.base));
    // What base could not read may have held any kernel.
    const isBaseWhole = isKnownWhole(diff.base);
    for (const change of diff.components) {
      const { base, head } = change;
      if (!head) continue;
      const added = (base ? listsAllKernels(base) : isBaseWhole) ? change.kernels().added : [];
      const all = [...worsened(change), ...newSpills(head, added, onBase, spillsOfRemoved(change))];
      for (const kernels of groupBy(
        all.filter(({ after }) => !(after.traits & TRAITS.unoptimised)),
        (kernel) => `${kernel.target} ${kindOf(kernel)}`,
      ).values()) {
        const { target } = kernels[0]!;
        const [worst, fresh] = [maxBy(kernels, ({ cost }) => cost)!, kernels.filter(({ before }) => !before).length];
        yield { path: head.path, component: head, target, change: 'other', units: kernels.length, worst, fresh };
      }
    }
  },
  describe({ worst, units, fresh }, { ids }) {
    const { verbs, what, help } = WORDS[kindOf(worst)];
    const lead = `${plural(units, fresh === units ? 'new kernel' : 'kernel')} ${verbs[units === 1 ? 0 : 1]}${what ? `${fresh === units ? '' : ' more'} ${what}` : ''} on ${ids}${fresh > 0 && fresh < units ? `, ${formatCount(fresh)} of them new` : ''}.`;
    return {
      message: `${lead} ${units === 1 ? '' : 'At worst, '}${quote(nameOfKernel(worst.name))} ${whatHappened(worst)}.`,
      help,
    };
  },
};

export const registerSpill: Rule = {
  title: 'more register spills',
  severity: 'notice',
  needsBase: true,
  checks: [
    withFurtherGpus(
      moreSpills,
      ({ ids }) => `The same happens on ${ids}.`,
      ({ worst }) => kindOf(worst),
    ),
  ],
};

function kindOf({ target, before, after }: Worse): keyof typeof WORDS {
  const hasRisen = (key: Resource): boolean => after[key]! > (before ? before[key]! : 0);
  return hasRisen('vgprSpills')
    ? 'vector'
    : hasRisen('sgprSpills')
      ? 'scalar'
      : vendorOf(target) === 'nvidia'
        ? 'stack'
        : 'scratch';
}

function whatHappened({ target, before, after }: Worse): string {
  if (!before)
    return `spills ${SPILLS.flatMap(([key, label]) => (after[key] ? plural(after[key], label) : [])).join(' and ')}`;
  const risen = SPILLS.filter(([key]) => after[key]! > before[key]!);
  if (risen.length > 0)
    return `went ${risen.map(([key, label]) => `from ${formatCount(before[key]!)} to ${plural(after[key]!, `${label} spill`)}`).join(' and ')}`;
  return vendorOf(target) === 'nvidia'
    ? `went from ${formatCount(before.scratch!)} to ${formatCount(after.scratch!)} bytes`
    : `uses ${formatCount(after.scratch!)} bytes`;
}

function* worsened(change: ComponentChange): Generator<Worse> {
  for (const { name, base, head } of change.kernels().changed()) {
    for (const after of head) {
      const before = counterpartOf(after, base);
      if (!before) continue;
      const common = { target: after.target, name, before, after };
      // A count that either side does not state is unknown, not zero.
      if (SPILLS.some(([key]) => after[key]! > before[key]!))
        yield { ...common, cost: spillCost(after) - spillCost(before) };
      else if (after.scratch! > before.scratch! && (vendorOf(after.target) === 'nvidia' || before.scratch === 0))
        yield { ...common, cost: (after.scratch! - before.scratch!) / 4 };
    }
  }
}

/** A kernel that moved here is not new. Neither is an instance that took the place of one that spilled as much. */
function* newSpills(
  component: Component,
  names: Iterable<string>,
  onBase: () => Set<string>,
  earlier: Map<string, number>,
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
      yield { target: kernel.target, name, after: kernel, cost: spillCost(kernel) };
    }
  }
}

/** The worst of the kernels that are gone, by target and family. */
function spillsOfRemoved(change: ComponentChange): Map<string, number> {
  const worst = new Map<string, number>();
  for (const name of change.kernels().removed) {
    for (const kernel of change
      .base!.kernels()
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
