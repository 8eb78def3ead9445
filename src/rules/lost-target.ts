import { placeholderIn } from '../build/damage.js';
import type { ComponentPair, Diff } from '../compare/diff.js';
import { type Loss, lossesBetween, lossesOf } from '../compare/losses.js';
import type { Replacement } from '../compare/replaced.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { gpuName, withProduct } from '../targets/products.js';
import { isFor, serves } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { nameOf } from '../util/paths.js';
import { describeGap, gapHeadline, isAmong } from './gaps.js';
import type { Context, Draft, Rule } from './rule.js';

export const lostTarget: Rule = {
  title: 'lost target',
  kind: 'gap',
  severity: 'error',
  needsBase: true,
  remark: 'lost',
  headline: (findings) => gapHeadline(findings, ['lost', 'lost'], 'lost'),
  *check(context) {
    const { diff } = context;
    if (!diff) return;
    const explained = new Set<string>();
    for (const draft of lossesByPath(context, diff)) {
      explained.add(draft.target!);
      const earlier = context.reported(['missing-file', 'missing-target', 'corrupt-file'], draft.path);
      const isSaid = earlier.some(({ rule, target }) => rule === 'missing-target' && target === draft.target);
      if (
        !isSaid &&
        !isAmong(
          earlier.filter(({ rule }) => rule !== 'missing-target'),
          draft.target!,
        )
      )
        yield { ...draft, compared: true };
    }
    yield* lostWithRemovedFiles(context, diff, [...explained]);
  },
};

function* lossesByPath(context: Context, { replaced, pairs, removed, files }: Diff): Generator<Draft> {
  for (const replacement of replaced) yield* lostWithFile(context, replacement);
  for (const pair of pairs) {
    if (pair.head.state === 'elsewhere' || pair.head.traits.demand === 'none') continue;
    const listed = context.policyFor(pair.head).targets;
    const gone = replaced.filter(({ components }) => components.includes(pair.base)).flatMap(({ targets }) => targets);
    for (const loss of lossesOf(pair, listed))
      if (!serves(gone, loss.target)) yield describe(pair, loss, listed !== undefined, files);
    if (!listed) yield* newGaps(pair, files);
  }
  // The library that loads such a folder does not notice that it is gone.
  for (const component of removed.filter(({ traits }) => traits.demand === 'kept')) {
    const { path, traits, targets } = component;
    const listed = context.policyFor(component).targets;
    for (const { target } of lossesBetween(targets, [], listed)) {
      const message = `The folder is gone, and with it ${target}. ${traits.effect!(gpuName(target))}`;
      yield { path, target, message, help: `${traits.howToBuild(target, false)}. If the drop is intended, waive it.` };
    }
  }
}

function describe(
  { base, head }: ComponentPair,
  { target, count, units }: Loss,
  isListed: boolean,
  files: Diff['files'],
): Draft {
  const { fields, who, effect } = describeGap(head, target, units, count);
  const ifIntended = `If the drop is intended, ${isListed ? 'waive it' : 'declare the GPUs that you ship in `targets`'}.`;
  if (head.targets.length === 0 && !head.traits.isFolder) {
    const message = `Lost ${withProduct(target)}. The file is still there, but has no GPU code at all.`;
    return { ...fields, message, help: `Check that its build did not fall back to the CPU. ${ifIntended}` };
  }
  const isPartial = head.coverage(target).served > 0;
  const gone = isPartial
    ? undefined
    : base.members?.find((member) => !files.has(member.own!) && member.coverage(target).served > 0);
  if (gone) {
    const message = `It is gone, and with it ${withProduct(target)}. The files for other GPUs are still there, but none serves that one.`;
    return {
      ...fields,
      path: gone.path,
      subject: nameOf(base.path),
      message,
      help: `${base.traits.howToBuild(target, false)}. ${ifIntended}`,
    };
  }
  return {
    ...fields,
    message: `${who} lost ${target}. ${effect}`,
    help: `${head.traits.howToBuild(target, isPartial)}. ${ifIntended}`,
  };
}

function* lostWithFile(context: Context, { to, components, targets }: Replacement): Generator<Draft> {
  const lists = components.map((component) => context.policyFor(component).targets);
  const listed = lists.every(Boolean) ? distinct(lists.flat() as string[]) : undefined;
  const what = placeholderIn(to);
  for (const { target } of lossesBetween(targets, [], listed)) {
    yield {
      path: to.path,
      target,
      subject: nameOf(to.path),
      message: `Lost ${withProduct(target)}. The file had GPU code on base and is now ${what}, so nothing will load from it.`,
      help:
        to.placeholder === 'lfs'
          ? 'Fetch the real file: run `git lfs pull`, or set `lfs: true` for the checkout.'
          : 'Check the step that builds, downloads or copies it.',
    };
  }
}

/** With no list, a file that must hold every GPU of its folder only warns of a gap, unless base shows a loss. */
function* newGaps({ base, head }: ComponentPair, files: Diff['files']): Generator<Draft> {
  const gaps = head.defects(undefined).filter(({ rule }) => rule === 'uneven-targets');
  if (gaps.length === 0) return;
  const old = new Set(base.defects(undefined).flatMap(({ items }) => items));
  const kept = new Set(base.files.map((file) => files.get(file)?.path));
  for (const { rule: _, items, ...gap } of gaps) {
    const wasServed =
      kept.has(gap.path) && base.coverage(gap.target!).served > 0 && !items.some((item) => old.has(item));
    if (wasServed) yield { ...gap, component: head, message: gap.message.replace(/^No (\w+)/, 'It lost its $1') };
  }
}

/** Removing a file is no loss by itself, unless it was the last with code for a GPU. */
function* lostWithRemovedFiles(context: Context, { removed, head }: Diff, explained: string[]): Generator<Draft> {
  if (context.hasUnread() || head.components.some(({ state }) => state === 'damaged')) return;
  const [before, after] = [removed, head.components].map((side) =>
    distinct(side.filter(({ traits }) => traits.demand === 'listed').flatMap(({ targets }) => targets)),
  );
  for (const { target } of lossesBetween(before!, after!, context.settings.targets)) {
    if (vendorOf(target) === 'amd' && head.components.some(({ state }) => state === 'elsewhere')) continue;
    const isMissing = context.reported(['missing-target']).some((finding) => finding.target === target);
    if (isMissing || explained.some((each) => isFor(each, target))) continue;
    yield {
      path: WHOLE_SCAN,
      target,
      compared: true,
      message: `Nothing serves ${withProduct(target)} any more. The files that did on base are gone.`,
      help: 'Check that they are still built and under the scanned path. If the drop is intended, declare the GPUs that you ship in `targets`.',
    };
  }
}
