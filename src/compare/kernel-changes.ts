import { byText, groupBy, sum } from '../util/collections.js';
import { type Component, isUnreadable } from '../build/components.js';
import { demangle, templateOf } from '../demangle/demangle.js';
import { RESOURCES } from '../inventory/code.js';
import type { Change, KernelChange, ResourceChange } from '../report/report.js';
import { type KernelIndex, kernelIndexOf, kernelPairs, listsKernels } from './kernel-index.js';
import { type Pairing, sidesOf } from './pairing.js';

/** A comparison keeps this many rows of each kind. The rest can be had from the two reports. */
export const MAX_ROWS = 200;
const MIN_BYTES = 128;
const MIN_SHARE = 0.01;

interface Delta extends Change {
  name: string;
  state: 'added' | 'removed' | 'resized';
}

export function kernelChanges(pairing: Pairing): KernelChange[] {
  const rows = sidesOf(pairing).flatMap(({ base, head }) => {
    const groups = groupBy(deltasOf(base, head), ({ name }) => templateOf(name) ?? name);
    return [...groups].map(([template, deltas]) => ({
      path: (head ?? base)!.path,
      template,
      deltas,
      ...totalOf(deltas),
    }));
  });
  return rows
    .sort((a, b) => Math.abs(b.head - b.base) - Math.abs(a.head - a.base) || byText(a.template, b.template))
    .slice(0, MAX_ROWS)
    .map(({ path, template, deltas, base, head }) => {
      const count = (state: Delta['state']): number => deltas.filter((delta) => delta.state === state).length;
      const name = deltas.length > 1 ? template : demangle(deltas[0]!.name);
      return { path, name, added: count('added'), removed: count('removed'), resized: count('resized'), base, head };
    });
}

function* deltasOf(base: Component | undefined, head: Component | undefined): Generator<Delta> {
  const [before, after] = [base, head].map((side) => (side ? kernelIndexOf(side) : new Map())) as [
    KernelIndex,
    KernelIndex,
  ];
  // A kernel is new, or gone, only if the other side's list is whole.
  const [knowsBefore, knowsAfter] = [base, head].map((side) => !side || (listsKernels(side) && !isUnreadable(side)));
  for (const [name, targets] of after) {
    const earlier = before.get(name);
    if (!earlier) {
      if (knowsBefore) yield { name, state: 'added', base: 0, head: sum(targets.values(), ({ size }) => size) };
      continue;
    }
    // A target that came or went has its own row in the comment, and is not a change to each kernel.
    const common = [...targets].filter(([target]) => earlier.has(target));
    const change = totalOf(common.map(([target, { size }]) => ({ base: earlier.get(target)!.size, head: size })));
    const isNews = Math.abs(change.head - change.base) >= Math.max(MIN_BYTES, MIN_SHARE * change.base);
    if (isNews && (change.head > change.base ? knowsBefore : knowsAfter)) yield { name, state: 'resized', ...change };
  }
  for (const [name, targets] of knowsAfter ? before : []) {
    if (!after.has(name)) yield { name, state: 'removed', base: sum(targets.values(), ({ size }) => size), head: 0 };
  }
}

function totalOf(changes: Change[]): Change {
  return { base: sum(changes, ({ base }) => base), head: sum(changes, ({ head }) => head) };
}

/** Spills first, then scratch, since those cost the most speed. */
export function resourceChanges({ pairs }: Pairing): ResourceChange[] {
  const rows: ResourceChange[] = [];
  for (const pair of pairs) {
    for (const { target, base, head } of kernelPairs(pair)) {
      const changed = RESOURCES.filter(
        (each) => base[each] !== head[each] && base[each] !== undefined && head[each] !== undefined,
      );
      if (changed.length === 0) continue;
      const changes = Object.fromEntries(changed.map((each) => [each, { base: base[each], head: head[each] }]));
      rows.push({ path: pair.head.path, name: head.name, target, changes });
    }
  }
  const order = (['vgprSpills', 'sgprSpills', 'scratch', 'vgprs', 'lds', 'sgprs'] as const).map(
    (resource) =>
      ({ changes }: ResourceChange) =>
        Math.abs((changes[resource]?.head ?? 0) - (changes[resource]?.base ?? 0)),
  );
  return rows
    .sort((a, b) => order.reduce((result, weight) => result || weight(b) - weight(a), 0))
    .slice(0, MAX_ROWS)
    .map((row) => ({ ...row, name: demangle(row.name) }));
}
