// Finds the lost targets that matching kernels by name cannot show: in units that list no kernels, in a library whose
// kernels are all gone, in a file that is no longer a binary, and in the single files of a folder.
import type { Component } from '../analysis/component.js';
import { placeholderIn } from '../analysis/damage.js';
import type { Problem, Words } from '../analysis/problem.js';
import type { Unit } from '../analysis/unit.js';
import { fateOf } from '../compare/fate.js';
import { type Guard, lossesOf, targetsLost } from '../compare/losses.js';
import { type Diff, type KeptChange, keptIn } from '../compare/types.js';
import type { FileRecord } from '../inventory/inventory.js';
import type { GpuNames } from '../targets/products.js';
import { distinct, groupBy } from '../util/collections.js';
import { nameOf, outermostIn } from '../util/paths.js';
import { defectsOf } from './from-stores.js';
import { type Gap, gapIn, movedFrom, wordsFor } from './gaps.js';
import type { GuardedPolicy, GuardFor } from './guard.js';
import type { Check } from './rule.js';

interface Described extends Problem {
  describe(gpus: GpuNames): Words;
}

export const lostUnfollowed: Check<Described> = {
  *detect({ diff, policyFor }) {
    if (!diff) return;
    for (const change of keptIn(diff).filter(({ head }) => head.traits.demand !== 'none')) {
      yield* lostByUnits(change, diff, policyFor(change.head));
      yield* lostInOneFile(change, diff, policyFor(change.head));
    }
    yield* lostToNonBinaries(diff, policyFor);
    for (const { state, base } of diff.components)
      if (state === 'removed' && base.traits.demand === 'kept') yield* lostWithFolder(base, policyFor(base));
  },
  describe: (loss, gpus) => loss.describe(gpus),
};

export interface LostUnits extends Gap {
  /** The kernels that cannot launch because they moved to a unit that lacks the GPU. Absent if none moved. */
  moved?: string[];
}

export function describeLostUnits(loss: LostUnits, gpus: GpuNames): Words {
  const { component, target, moved } = loss;
  const { subject, who, effect } = wordsFor(loss, gpus.products, moved);
  if (component.targets.length === 0 && !component.traits.isFolder) {
    const message = `The file lost ${gpus.full}. It is still there, but has no GPU code at all.`;
    return { subject, message, help: 'Check that its build did not fall back to the CPU.' };
  }
  return {
    subject,
    message: `${who} lost ${gpus.ids}.${movedFrom(loss)} ${effect}`,
    help: `${component.traits.howToBuild(gpus, component.coverage(target).served > 0)}.`,
  };
}

function lostByUnits(change: KeptChange, diff: Diff, guard: Guard): Described[] {
  const { state, base, head } = change;
  const isFollowed = (unit: Unit): boolean => diff.trailsAt(unit).length > 0;
  const hasMoved = state === 'emptied' && !base.traits.isFolder && fateOf(base, diff, guard) === 'moved';
  if (hasMoved) return [];
  // If both builds list kernels, a unit whose kernels match none in the other was deleted or added, and is skipped.
  const areListed = base.listsKernels && head.listsKernels;
  const isUnknown = (unit: Unit): boolean =>
    !unit.unreadable && !isFollowed(unit) && !(areListed && unit.kernelNames().length > 0);
  const before = base.units.filter(isUnknown);
  // `lostKernels` reports every loss of a library whose kernels were all followed or deleted.
  if (before.length === 0 && state === 'kept' && !base.members && base.units.some(isFollowed)) return [];
  const after = head.units.filter(isUnknown);
  const unreadIn = ({ units }: Component): number => units.filter(({ unreadable }) => unreadable).length;

  /** Returns the units that lost the GPU. If only their number is known, it returns that many of base's units. */
  const lostOn = (gpu: string): Unit[] => {
    const has = (unit: Unit): boolean => unit.needs(gpu) && unit.serves(gpu);
    const lacks = (unit: Unit): boolean => unit.needs(gpu) && !unit.serves(gpu);
    // A GPU is lost if fewer units have it and more lack it. An unreadable unit could be either.
    const fewerHave = before.filter(has).length - after.filter(has).length - unreadIn(head);
    const moreLack = after.filter(lacks).length - before.filter(lacks).length - unreadIn(base);
    const count = Math.min(fewerHave, moreLack);
    if (count > 0)
      return count === after.filter(lacks).length ? after.filter(lacks) : before.filter(has).slice(0, count);

    // A library with no code left for the GPU has lost it. That is skipped here if `lostKernels` reports it.
    if (head.state !== 'read' || head.coverage(gpu).served > 0) return [];
    const served = base.units.filter(has);
    const isAnswered = (base.members ? served : base.units).some(isFollowed);
    return isAnswered && (state === 'kept' || base.traits.isFolder) ? [] : served;
  };

  const headUnits = new Set(head.units);
  return lossesOf(base.targets, guard, lostOn).map(({ target, severity, lost }) => {
    const known = lost.filter((unit) => headUnits.has(unit));
    const gap = gapIn(head, target, known, lost.length);
    return { ...gap, severity, change: 'loss', describe: (gpus) => describeLostUnits(gap, gpus) };
  });
}

/** Finds a file that must have code for every GPU of its folder, and that lacks a GPU which it had on base. */
function lostInOneFile({ base, head }: KeptChange, { files }: Diff, policy: GuardedPolicy): Described[] {
  const gaps = defectsOf(head, policy).filter(({ rule }) => rule === 'uneven-targets' || rule === 'missing-target');
  if (gaps.length === 0) return [];
  const old = new Set(defectsOf(base, policy).flatMap(({ items }) => items));
  const kept = new Set(base.files.map((file) => files.next(file)?.path));
  return gaps
    .filter(({ path, target }) => kept.has(path) && base.coverage(target!).served > 0)
    .filter(({ items }) => !items.some((item) => old.has(item)))
    .map((gap) => ({ ...gap, component: head, change: 'loss', describe: (gpus) => gap.describe(gpus, true) }));
}

/** Finds a file or package that had GPU code and is now empty, a Git LFS pointer or unrecognisable. */
function* lostToNonBinaries({ files, components }: Diff, policyFor: GuardFor): Generator<Described> {
  const replaced = new Map([...files].filter(([, to]) => isNoBinary(to)).map(([from, to]) => [from.path, to]));
  if (replaced.size === 0) return;
  const contents = components.flatMap(({ base, head }) =>
    (base && base.traits.demand !== 'none' ? base.files : []).flatMap((file) => {
      const path = outermostIn(replaced, file.path);
      const targets = file === base!.own ? base!.targets : targetsIn(file);
      return path === undefined ? [] : { file: replaced.get(path)!, base: base!, head, targets };
    }),
  );
  for (const [file, own] of groupBy(contents, (each) => each.file)) {
    const losses = own.flatMap(({ base, targets }) => targetsLost(targets, [], policyFor(base)));
    const describe = (gpus: GpuNames): Words => ({
      subject: nameOf(file.path),
      message: `The file lost ${gpus.full}. It had GPU code on base and is now ${placeholderIn(file)}, so nothing will load from it.`,
      help:
        file.placeholder === 'lfs'
          ? 'Fetch the real file: run `git lfs pull`, or set `lfs: true` for the checkout.'
          : 'Check the step that builds, downloads or copies it.',
    });
    for (const { target, severity } of new Map(losses.map((loss) => [loss.target, loss])).values())
      yield {
        path: file.path,
        component: own[0]!.head,
        target,
        severity,
        change: 'loss',
        gist: file.placeholder ?? 'unknown',
        describe,
      };
  }
}

export function isNoBinary({ skipped, placeholder, unread }: FileRecord): boolean {
  return skipped === 'misnamed' || skipped === 'special' || placeholder !== undefined || unread !== undefined;
}

function targetsIn({ bundles, pack = [] }: FileRecord): string[] {
  return distinct([...bundles.flatMap(({ images }) => images), ...pack].map(({ target }) => target));
}

/** Reports the GPUs lost with a folder of optional kernels. No other rule would: the library loads without it. */
function lostWithFolder(component: Component, guard: Guard): Described[] {
  const { path, targets, traits } = component;
  const describe = (gpus: GpuNames): Words => ({
    message: `The folder is gone, and with it ${gpus.ids}. ${traits.effect!(gpus.products)}`,
    help: `${traits.howToBuild(gpus, false)}.`,
  });
  const losses = targetsLost(targets, [], guard);
  return losses.map(({ target, severity }) => ({ path, component, target, severity, change: 'loss', describe }));
}
