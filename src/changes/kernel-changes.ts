import type { Component } from '../analysis/component.js';
import type { Kernel } from '../analysis/kernel-index.js';
import { demangle, familyOf } from '../demangle/demangle.js';
import { type Resource, RESOURCES } from '../inventory/code.js';
import type { Change, KernelChange, ResourceChange } from '../report/report.js';
import { byText, groupBy, sum } from '../util/collections.js';
import type { ComponentChange, Diff } from '../compare/types.js';
import { counterpartOf, editedTargets, listsAllKernels } from '../compare/kernels.js';
import { firstRows, type Ranked } from './ranking.js';

const MIN_BYTES = 128;
const MIN_SHARE = 0.01;

interface Delta extends Change {
  name: string;
  /** `edited` means different code of about the same size. `minor` is a small change of size, with no known edit. */
  state: 'added' | 'removed' | 'resized' | 'edited' | 'renamed' | 'minor';
}

/** Returns one row for each family of kernels that changed, the largest change first. */
export function kernelChanges({ components }: Diff): Ranked<KernelChange> & { minor: number } {
  let minor = 0;
  function* families(): Generator<KernelChange> {
    for (const change of components.filter(({ state }) => state !== 'unreadable')) {
      const { path } = change.head ?? change.base;
      const deltas = [...deltasOf(change)];
      const listed = deltas.filter(({ state }) => state !== 'minor');
      minor += deltas.length - listed.length;
      for (const [family, own] of groupBy(listed, ({ name }) => familyOf(name))) {
        const name = own.length === 1 ? demangle(own[0]!.name) : family;
        const row: KernelChange = {
          path,
          name,
          added: 0,
          removed: 0,
          resized: 0,
          base: sum(own, ({ base }) => base),
          head: sum(own, ({ head }) => head),
        };
        for (const { state } of own) if (state !== 'minor') row[state] = (row[state] ?? 0) + 1;
        yield row;
      }
    }
  }
  const size = ({ base, head }: Change): number => Math.abs(head - base);
  return { ...firstRows(families(), (a, b) => size(b) - size(a) || byText(a.name, b.name)), minor };
}

function* deltasOf(pair: ComponentChange): Generator<Delta> {
  const kernels = pair.kernels();
  for (const { name, oldName, from, base, head } of kernels.changed()) {
    // Sizes are summed only over the targets for which both builds know one. A new target is reported elsewhere.
    const inBoth = (side: Kernel[], other: Kernel[]): number =>
      sum(side, ({ target, size }) => (other.some((each) => each.target === target && each.size > 0) ? size : 0));
    const change = { base: inBoth(base, head), head: inBoth(head, base) };
    const growth = change.head - change.base;
    // A change of size is trusted only if the smaller side lists all its kernels, or a copy may just be unread.
    const isKnown = growth === 0 || listsAllKernels(growth > 0 ? from : pair.head!);
    if (isKnown && Math.abs(growth) >= Math.max(MIN_BYTES, MIN_SHARE * change.base))
      yield { name, state: 'resized', ...change };
    else if (editedTargets(base, head).length > 0) yield { name, state: 'edited', ...change };
    else if (name !== oldName) yield { name, state: 'renamed', ...change };
    else if (growth !== 0) yield { name, state: 'minor', ...change };
  }
  // Kernels count as added or removed only if the other build lists all of its own, and so surely lacks them.
  if (pair.head && (!pair.base || listsAllKernels(pair.base))) yield* wholly('added', pair.head, kernels.added);
  if (pair.base && (!pair.head || listsAllKernels(pair.head))) yield* wholly('removed', pair.base, kernels.removed);
}

function* wholly(state: 'added' | 'removed', component: Component, names: Iterable<string>): Generator<Delta> {
  for (const name of names) {
    const size = sum(component.kernels().get(name), (kernel) => kernel.size);
    yield { name, state, base: state === 'added' ? 0 : size, head: state === 'added' ? size : 0 };
  }
}

/** Lists the kernels whose use of registers or memory changed: regressions first, and the costliest of those first. */
export function resourceChanges(diff: Diff): Ranked<ResourceChange> {
  const rise = ({ changes }: ResourceChange, resource: Resource): number =>
    (resource === 'occupancy' ? -1 : 1) * ((changes[resource]?.head ?? 0) - (changes[resource]?.base ?? 0));
  const order = ['vgprSpills', 'scratch', 'occupancy', 'sgprSpills', 'vgprs', 'lds', 'sgprs'] as const;
  const compare = (a: ResourceChange, b: ResourceChange, sign: number): number =>
    order.reduce((result, each) => result || Math.max(0, sign * rise(b, each)) - Math.max(0, sign * rise(a, each)), 0);
  const { rows, omitted } = firstRows(
    changedResources(diff.components),
    (a, b) => compare(a, b, 1) || compare(a, b, -1),
  );
  return { rows: rows.map((row) => ({ ...row, name: demangle(row.name) })), omitted };
}

function* changedResources(pairs: ComponentChange[]): Generator<ResourceChange> {
  for (const pair of pairs) {
    for (const { name, base, head } of pair.kernels().changed()) {
      for (const after of head) {
        const before = counterpartOf(after, base);
        // A count that either side does not state is unknown, not zero.
        const changed = RESOURCES.filter(
          (each) => before?.[each] !== undefined && after[each] !== undefined && before[each] !== after[each],
        );
        if (changed.length === 0) continue;
        const changes = Object.fromEntries(changed.map((each) => [each, { base: before![each], head: after[each] }]));
        yield { path: pair.head!.path, name, target: after.target, changes };
      }
    }
  }
}
