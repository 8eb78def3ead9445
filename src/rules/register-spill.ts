import type { Component } from '../analysis/component.js';
import { type Kernel, spillCost } from '../analysis/kernel-index.js';
import { nameOfKernel } from '../analysis/unit-name.js';
import { counterpartOf, listsAllKernels } from '../compare/kernels.js';
import { isKnownWhole } from '../compare/traits.js';
import type { ComponentChange } from '../compare/types.js';
import { familyOf } from '../demangle/demangle.js';
import { type Resource, TRAITS } from '../inventory/code.js';
import { vendorOf } from '../targets/target.js';
import { groupBy, maxBy, once } from '../util/collections.js';
import { formatCount, plural, quote } from '../util/words.js';
import type { Check, Rule } from './rule.js';

const SPILLS = [
  ['vgprSpills', 'VGPR'],
  ['sgprSpills', 'SGPR'],
] as const;

const WORDS: Record<'vector' | 'scalar' | 'scratch' | 'stack', { verbs: string[]; what?: string; help: string }> = {
  vector: {
    verbs: ['spills', 'spill'],
    what: 'vector registers',
    help: 'Spilled vector registers go to slow scratch memory. Reduce live values or unrolling, or review `__launch_bounds__`.',
  },
  scalar: {
    verbs: ['spills', 'spill'],
    what: 'scalar registers',
    help: 'Spilled scalar registers stay in vector registers, which costs little. Nothing is needed unless the kernel is slower.',
  },
  scratch: {
    verbs: ['now uses scratch memory', 'now use scratch memory'],
    help: 'Look for a local array that is indexed at run time, or a call that is not inlined.',
  },
  stack: {
    verbs: ['has a larger stack frame', 'have a larger stack frame'],
    help: 'A stack frame holds local arrays, calls and spilled registers. `-Xptxas -v` shows which of them grew.',
  },
};

/** A kernel that spills more registers, or uses more scratch memory, on one target than it did on base. */
interface Worse {
  name: string;
  /** The kernel on base. Absent for a new kernel. */
  before?: Kernel;
  after: Kernel;
  cost: number;
}

const moreSpills: Check<{ worst: Worse; units: number; fresh: number }> = {
  isToldByWorst: true,
  *detect({ diff }) {
    if (!diff) return;
    const onBase = once(() => new Set(diff.base.components.flatMap((each) => [...each.kernels().names()])));
    // If part of base was not read, no kernel is known to be new.
    const isBaseWhole = isKnownWhole(diff.base);
    for (const change of diff.components) {
      const { base, head } = change;
      if (!head) continue;
      const knowsNew = base ? listsAllKernels(base) : isBaseWhole;
      const all = [...worsened(change), ...(knowsNew ? newSpills(change, onBase) : [])];
      const optimised = all.filter(({ after }) => !(after.traits & TRAITS.unoptimised));
      for (const kernels of groupBy(optimised, (each) => `${each.after.target} ${kindOf(each)}`).values()) {
        const worst = maxBy(kernels, ({ cost }) => cost)!;
        const fresh = kernels.filter(({ before }) => !before).length;
        const place = { path: head.path, component: head, target: worst.after.target };
        yield { ...place, change: 'other', units: kernels.length, weight: worst.cost, worst, fresh };
      }
    }
  },
  describe({ worst, units, fresh }, { ids }) {
    const { verbs, what, help } = WORDS[kindOf(worst)];
    const lead = `${plural(units, fresh === units ? 'new kernel' : 'kernel')} ${verbs[units === 1 ? 0 : 1]}${what ? `${fresh === units ? '' : ' more'} ${what}` : ''} on ${ids}${fresh > 0 && fresh < units ? `, ${formatCount(fresh)} of them new` : ''}.`;
    const example = `${units === 1 ? '' : 'At worst, '}${quote(nameOfKernel(worst.name))} ${whatHappened(worst)}.`;
    return { message: `${lead} ${example}`, help };
  },
};

export const registerSpill: Rule = {
  title: 'more register spills',
  severity: 'notice',
  needsBase: true,
  checks: [moreSpills],
};

function kindOf({ before, after }: Worse): keyof typeof WORDS {
  const hasRisen = (key: Resource): boolean => after[key]! > (before ? before[key]! : 0);
  if (hasRisen('vgprSpills')) return 'vector';
  if (hasRisen('sgprSpills')) return 'scalar';
  return vendorOf(after.target) === 'nvidia' ? 'stack' : 'scratch';
}

function whatHappened({ before, after }: Worse): string {
  if (!before)
    return `spills ${SPILLS.flatMap(([key, label]) => (after[key] ? plural(after[key], label) : [])).join(' and ')}`;
  const risen = SPILLS.filter(([key]) => after[key]! > before[key]!);
  if (risen.length > 0)
    return `went ${risen.map(([key, label]) => `from ${formatCount(before[key]!)} to ${plural(after[key]!, `${label} spill`)}`).join(' and ')}`;
  return vendorOf(after.target) === 'nvidia'
    ? `went from ${formatCount(before.scratch!)} to ${formatCount(after.scratch!)} bytes`
    : `uses ${formatCount(after.scratch!)} bytes`;
}

function* worsened(change: ComponentChange): Generator<Worse> {
  for (const { name, base, head } of change.kernels().changed()) {
    for (const after of head) {
      const before = counterpartOf(after, base);
      if (!before) continue;
      const common = { name, before, after };
      // If either build does not state a count, these comparisons are false, so an unknown count is not taken as zero.
      if (SPILLS.some(([key]) => after[key]! > before[key]!))
        yield { ...common, cost: spillCost(after) - spillCost(before) };
      else if (after.scratch! > before.scratch! && (vendorOf(after.target) === 'nvidia' || before.scratch === 0))
        yield { ...common, cost: (after.scratch! - before.scratch!) / 4 };
    }
  }
}

/** Finds new kernels that spill, unless they only moved or replace one of their family that spilled as much. */
function* newSpills(change: ComponentChange, onBase: () => Set<string>): Generator<Worse> {
  const keyOf = ({ name, after }: Worse): string => `${after.target} ${familyOf(name)}`;
  const replaced = new Map<string, number>();
  for (const old of spillsAmong(change.kernels().removed, change.base))
    replaced.set(keyOf(old), Math.max(replaced.get(keyOf(old)) ?? 0, old.cost));
  for (const spill of spillsAmong(change.kernels().added, change.head))
    if (!onBase().has(spill.name) && spill.cost > (replaced.get(keyOf(spill)) ?? 0)) yield spill;
}

function* spillsAmong(names: Iterable<string>, component: Component | undefined): Generator<Worse> {
  for (const name of names) {
    for (const after of component?.kernels().get(name) ?? [])
      if (spillCost(after) > 0) yield { name, after, cost: spillCost(after) };
  }
}
