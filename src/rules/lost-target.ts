import { type Loss, lossesOf, nameLosses } from '../compare/losses.js';
import type { ComponentPair, Pairing } from '../compare/pairing.js';
import { componentsOf, imagesOf, isUnreadable, targetsOf } from '../build/components.js';
import { unitServes } from '../build/coverage.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { isFor } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { consequence, howToBuild, share, withProduct } from './phrases.js';
import type { Context, Draft, Rule } from './rule.js';

export const lostTarget: Rule = {
  id: 'lost-target',
  severity: 'error',
  needsBase: true,
  *check(context) {
    const { pairing } = context;
    if (!pairing) return;
    const explained = new Set<string>();
    for (const pair of pairing.pairs) {
      if (pair.head.external) continue;
      const listed = context.policyFor(pair.head.path).targets;
      for (const loss of lossesOf(pair, listed)) {
        explained.add(loss.target);
        if (!context.isReported('missing-target', loss.target, pair.head.path))
          yield describe(pair, loss, listed !== undefined);
      }
    }
    yield* lostWithRemovedFiles(context, pairing, [...explained]);
  },
};

function describe({ head }: ComponentPair, { target, count, units }: Loss, isListed: boolean): Draft {
  const draft = { path: head.path, target, units: count, compared: true };
  const ifIntended = isListed
    ? 'If the drop is intended, waive it.'
    : 'If the drop is intended, declare the GPUs that you ship in `targets`.';
  if (imagesOf(head).length === 0) {
    const help = `Check that its build did not fall back to the CPU. ${ifIntended}`;
    return {
      ...draft,
      message: `Lost ${withProduct(target)}. The file is still there, but has no GPU code at all.`,
      help,
    };
  }
  const isPartial = head.units.some((unit) => unitServes(unit, target));
  const subject = head.kind === 'folder' ? 'The folder' : share(count, head.units.length);
  return {
    ...draft,
    message: `${subject} lost ${target}. ${consequence(head, units, target)}`,
    help: `${howToBuild(head, target, isPartial)}. ${ifIntended}`,
  };
}

/** Removing a file is no loss by itself, unless it was the last with code for a GPU. */
function* lostWithRemovedFiles(context: Context, { removed, head }: Pairing, explained: string[]): Generator<Draft> {
  const components = componentsOf(head);
  if (context.hasUnread() || components.some(isUnreadable)) return;
  const [before, after] = [removed, components].map((side) => ({ targets: [...new Set(side.flatMap(targetsOf))] }));
  const lossOf = (target: string): Loss | undefined =>
    unitServes(before!, target) && !unitServes(after!, target) ? { target, count: 1, units: [] } : undefined;

  const listed = context.settings.targets;
  for (const { target } of listed
    ? listed.flatMap((each) => lossOf(each) ?? [])
    : nameLosses(before!.targets, lossOf)) {
    if (vendorOf(target) === 'amd' && components.some(({ external }) => external)) continue;
    if (explained.some((each) => isFor(each, target)) || context.isReported('missing-target', target)) continue;
    yield {
      path: WHOLE_SCAN,
      target,
      compared: true,
      message: `Nothing serves ${withProduct(target)} any more. The files that did on base are gone.`,
      help: 'Check that they are still built and under the scanned path. If the drop is intended, declare the GPUs that you ship in `targets`.',
    };
  }
}
