import type { Component } from '../analysis/component.js';
import { hidesCode, placeholderIn } from '../analysis/damage.js';
import type { Problem } from '../analysis/problem.js';
import { lossesOf, targetsLost } from '../compare/losses.js';
import type { FileRecord } from '../inventory/inventory.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { isFor } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { distinct, entryOf } from '../util/collections.js';
import { containersOf, nameOf } from '../util/paths.js';
import type { StoreProblem } from './from-stores.js';
import { gapHeadline } from './gaps.js';
import { lostByUnits, unreadIn } from './lost-by-units.js';
import { type Check, diffsOf, type Rule } from './rule.js';

/** A file that had GPU code is now empty, a Git LFS pointer or unrecognisable. */
export const lostToPlaceholder: Check<Problem & { file: FileRecord }> = {
  *detect(scene) {
    for (const { to: file, components, targets } of diffsOf(scene).flatMap(({ replaced }) => replaced)) {
      const component = scene.diff!.pairs.find(({ base }) => base === components[0])?.head;
      const lists = components.map((component) => scene.policyFor(component).targets);
      const listed = lists.every(Boolean) ? distinct(lists.flat() as string[]) : undefined;
      for (const target of targetsLost(targets, [], listed))
        yield { path: file.path, component, target, change: 'loss', file };
    }
  },
  describe: ({ file }, gpus) => ({
    subject: nameOf(file.path),
    message: `Lost ${gpus.full}. The file had GPU code on base and is now ${placeholderIn(file)}, so nothing will load from it.`,
    help:
      file.placeholder === 'lfs'
        ? 'Fetch the real file: run `git lfs pull`, or set `lfs: true` for the checkout.'
        : 'Check the step that builds, downloads or copies it.',
  }),
};

/** Code that base had may be in what can no longer be read. That is a loss even if the damage is accepted. */
export const lostToDamage: Check<Problem> = {
  *detect(scene) {
    for (const diff of diffsOf(scene)) {
      const damaged = new Set(diff.head.inventory.files.filter(hidesCode).map(({ path }) => path));
      if (damaged.size === 0) continue;
      const worse = diff.pairs.filter(({ base, head }) => unreadIn(head) > unreadIn(base));
      const targetsAt = new Map<string, Set<string>>();
      for (const { base, head } of [...worse, ...diff.unread.map((each) => ({ base: each, head: undefined }))]) {
        const before = base.files
          .flatMap(({ path }) => [path, ...containersOf(path)])
          .map((path) => diff.paths.get(path));
        const path = [...(head?.files ?? []).map((file) => file.path), ...before].find((each) => damaged.has(each!));
        if (path === undefined || base.traits.demand === 'none') continue;
        const held = distinct(
          base.units.flatMap((unit) => (diff.followed.has(unit) || unit.unreadable ? [] : unit.targets)),
        );
        for (const target of targetsLost(held, [], scene.policyFor(head ?? base).targets))
          entryOf(targetsAt, path, () => new Set()).add(target);
      }
      for (const [path, targets] of targetsAt) for (const target of targets) yield { path, target, change: 'loss' };
    }
  },
  describe: ({ path }, gpus) => ({
    subject: nameOf(path),
    message: `Lost ${gpus.full}. Base had code here that can no longer be read, so it is not known to load.`,
    help: 'Mend the file. If its code no longer matters, add it to `exclude`.',
  }),
};

/** The library that loads a folder of optional kernels does not notice that it is gone. */
const lostWithFolder: Check<Problem & { component: Component }> = {
  *detect(scene) {
    for (const component of diffsOf(scene).flatMap(({ removed }) =>
      removed.filter(({ traits }) => traits.demand === 'kept'),
    )) {
      for (const target of targetsLost(component.targets, [], scene.policyFor(component).targets))
        yield { path: component.path, component, target, change: 'loss' };
    }
  },
  describe: ({ component: { traits } }, gpus) => ({
    message: `The folder is gone, and with it ${gpus.ids}. ${traits.effect!(gpus.products)}`,
    help: `${traits.howToBuild(gpus, false)}. If the drop is intended, waive it.`,
  }),
};

/** One file of a folder must hold every GPU of that folder, and held this one on base. */
export const lostInFile: Check<StoreProblem> = {
  *detect(scene) {
    for (const diff of diffsOf(scene)) {
      for (const { base, head } of diff.pairs) {
        const listed = scene.policyFor(head).targets;
        const gaps = head.defects(listed).filter(({ rule }) => rule === 'uneven-targets' || rule === 'missing-target');
        if (gaps.length === 0) continue;
        const old = new Set(base.defects(listed).flatMap(({ items }) => items));
        const kept = new Set(base.files.map(({ path }) => diff.paths.get(path)));
        for (const gap of gaps) {
          const wasServed =
            kept.has(gap.path) && base.coverage(gap.target!).served > 0 && !gap.items.some((item) => old.has(item));
          if (wasServed) yield { ...gap, component: head, change: 'loss' };
        }
      }
    }
  },
  describe: (problem, gpus) => problem.describe(gpus, true),
};

/** Deleting code is no loss by itself, unless it was the last for a GPU. */
export const lostByBuild: Check<Problem> = {
  *detect({ diff, asked }) {
    if (!diff) return;
    const isListed = ({ traits }: Component): boolean => traits.demand === 'listed';
    // What the head keeps in files that were not read has checks of its own.
    const known = [...diff.removed, ...diff.pairs.flatMap(({ base, head }) => (head.state === 'read' ? base : []))];
    const [before, after] = [known.filter(isListed), diff.head.components.filter(isListed)];
    const isSplit = after.some((each) => each.state === 'elsewhere' && diff.baseOf(each)?.state !== 'elsewhere');
    const serve = (components: Component[], gpu: string): boolean =>
      components.some((each) => each.coverage(gpu).served > 0);
    const lostOn = (gpu: string): string[] =>
      !(isSplit && vendorOf(gpu) === 'amd') && !serve(after, gpu) && serve(before, gpu) ? [gpu] : [];
    for (const [target] of lossesOf(distinct(before.flatMap(({ targets }) => targets)), asked.targets, lostOn)) {
      const hadIt = (base: Component): boolean => isListed(base) && base.targets.some((each) => isFor(each, target));
      const paths = diff.pairs.flatMap(({ base, head }) => (hadIt(base) ? head.path : []));
      for (const path of paths.length > 0 ? paths : [WHOLE_SCAN]) yield { path, target, change: 'loss' };
    }
  },
  describe: (_, gpus) => ({
    message: `Nothing serves ${gpus.full} any more. The code that did on base is gone.`,
    help: 'Check that it is still built and under the scanned path. If the drop is intended, declare the GPUs that you ship in `targets`.',
  }),
};

export const lostTarget: Rule = {
  title: 'lost target',
  severity: 'error',
  needsBase: true,
  remark: 'lost',
  headline: (findings) => gapHeadline(findings, ['lost', 'lost'], 'lost'),
  checks: [lostByUnits, lostToPlaceholder, lostToDamage, lostWithFolder, lostInFile, lostByBuild],
};
