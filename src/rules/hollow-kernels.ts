// Finds kernels that a GPU can still launch but whose body is gone, usually because of an `#if` on the architecture.
import type { Component } from '../analysis/component.js';
import { imagesFor, rowsOf } from '../analysis/launch.js';
import { nameOfKernel } from '../analysis/unit-name.js';
import type { Unit } from '../analysis/unit.js';
import { counterpartOf } from '../compare/kernels.js';
import { lossesOf } from '../compare/losses.js';
import { homesFor } from '../compare/lost-launches.js';
import { hasTrait } from '../compare/traits.js';
import type { Diff } from '../compare/types.js';
import { familyOf } from '../demangle/demangle.js';
import { TRAITS } from '../inventory/code.js';
import { overlap } from '../targets/serves.js';
import { distinct, groupBy, maxBy, memoised } from '../util/collections.js';
import { formatSize, plural, quote, shorten } from '../util/words.js';
import { hasLostSuffix } from './hazards/arch-specific.js';
import type { GuardFor } from './guard.js';
import type { Check } from './rule.js';

const [SHRUNK_SHARE, SHRUNK_BYTES] = [0.9, 1024];

interface Hollow {
  component: Component;
  target: string;
  name: string;
  before: number;
  after: number;
  /** True if only a trap or a return is left. False if the kernel lost nearly all its code, on some targets only. */
  isEmpty: boolean;
  /** Whether the kernel became empty when a target such as `sm_90a` lost its suffix. That makes it an error. */
  isLoss?: boolean;
}

export const hollowKernels: Check<{ worst: Hollow; count: number }> = {
  needsFullBase: true,
  isToldByWorst: true,
  *detect({ diff, policyFor }) {
    const found = diff ? [...emptied(diff, policyFor), ...shrunk(diff, policyFor)] : [];
    for (const own of groupBy(found, ({ component, target, isLoss = false }) =>
      [component.path, target, isLoss].join(),
    ).values()) {
      const worst = maxBy(own, ({ before, after }) => before - after)!;
      const { component, target } = worst;
      const count = distinct(own.map(({ name }) => name)).length;
      const problem = { path: component.path, component, target, worst, count };
      yield worst.isLoss ? { ...problem, change: 'loss' } : { ...problem, severity: 'warning', change: 'other' };
    }
  },
  describe: ({ worst: { name, before, after, isEmpty, isLoss }, count }, gpus) => ({
    subject: shorten(familyOf(name), 80),
    message:
      `${plural(count, 'kernel')} lost ${count === 1 ? 'its' : 'their'} code for ${gpus.ids}. ` +
      `${quote(nameOfKernel(name))} went from ${formatSize(before)} to ${formatSize(after)}, and ${isEmpty ? 'only traps or returns' : 'may trap or do nothing'} on ${gpus.products}.`,
    help: isLoss
      ? 'Build for the target with its `a` or `f` suffix again, since the kernel needs those instructions.'
      : 'Look for an `#if` on the architecture inside the kernel. Nothing fails if the kernel is never launched on that GPU.',
  }),
};

function* emptied({ trails }: Diff, policyFor: GuardFor): Generator<Hollow> {
  const hasHollow = memoised((unit: Unit) => hasTrait(unit, TRAITS.hollow));
  for (const trail of trails.filter(({ to }) => to.some(({ unit }) => hasHollow(unit)))) {
    const { component } = trail.to[0]!;
    const sizes = new Map<string, Pick<Hollow, 'before' | 'after'>>();
    const emptiedOn = (gpu: string): string[] => {
      const [before, after] = [codeOn(trail.from.unit, gpu), homesFor(trail, gpu).map(({ unit }) => codeOn(unit, gpu))];
      return trail.kernels.flatMap(([was, is]) => {
        const [old, now] = [before(was), after.flatMap((code) => code(is) ?? [])];
        if (!old || old.isHollow || now.length === 0 || !now.every(({ isHollow }) => isHollow)) return [];
        sizes.set(is, { before: old.size, after: now[0]!.size });
        return is;
      });
    };
    const { targets } = trail.from.unit;
    for (const { target, severity, lost } of lossesOf(targets, policyFor(component), emptiedOn)) {
      const isLoss =
        severity === 'error' && targets.some((each) => overlap(each, target) && hasLostSuffix(trail, each));
      for (const name of lost) yield { component, target, name, ...sizes.get(name)!, isEmpty: true, isLoss };
    }
  }
}

/** Returns a function that gives a kernel's size, and whether it is empty, in the image that the GPU would load. */
function codeOn(unit: Unit, gpu: string): (name: string) => { size: number; isHollow: boolean } | undefined {
  const [image] = imagesFor(unit, gpu);
  const rows = image && rowsOf(unit, image);
  return (name) => {
    const row = rows?.get(name);
    if (row === undefined) return undefined;
    const { size, traits } = image!.kernels!;
    return { size: size[row]!, isHollow: ((traits?.[row] ?? 0) & TRAITS.hollow) !== 0 };
  };
}

/** Finds kernels that lost nearly all their code on some targets, as when an `#if` leaves only an error message. */
function* shrunk(diff: Diff, policyFor: GuardFor): Generator<Hollow> {
  for (const change of diff.components) {
    const component = change.head;
    if (!component || component.traits.isFolder) continue;
    for (const { name, base, head } of change.kernels().changed()) {
      const sizes = head.flatMap(({ target, size, copies, traits }) => {
        const old = counterpartOf({ target }, base);
        return old && size > 0 ? { target, before: old.size / old.copies, after: size / copies, traits } : [];
      });
      const small = sizes.filter(
        ({ before, after }) => before - after >= SHRUNK_BYTES && before - after > SHRUNK_SHARE * before,
      );
      for (const { traits, ...each } of small.length < sizes.length ? small : []) {
        if (policyFor(component).counts(each.target) && !(traits & TRAITS.hollow))
          yield { ...each, component, name, isEmpty: false };
      }
    }
  }
}
