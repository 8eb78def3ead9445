// Reports a GPU that had code on base and has none now. Its three checks look at kernels that both builds have, at code
// that cannot be matched by kernel names, and at the build as a whole.
import { anyServes, type Component, mustServeList } from '../analysis/component.js';
import type { Words } from '../analysis/problem.js';
import { lossesOf } from '../compare/losses.js';
import { lostLaunches } from '../compare/lost-launches.js';
import type { Diff } from '../compare/types.js';
import { WHOLE_SCAN } from '../report/finding.js';
import type { GpuNames } from '../targets/products.js';
import { isFor } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { distinct, groupBy, memoised } from '../util/collections.js';
import { nameOf, outerPath } from '../util/paths.js';
import { areAlternatives, variantOf } from '../util/versions.js';
import { quote } from '../util/words.js';
import { gapHeadline, gapIn } from './gaps.js';
import { describeLostUnits, type LostUnits, lostUnfollowed } from './lost-unfollowed.js';
import type { Check, Rule } from './rule.js';

interface LostKernels extends LostUnits {
  /** The removed library, if each GPU has a library of its own and this GPU's is gone. */
  goneFrom?: Component;
}

/** Finds kernels that stayed or moved, and whose units no longer have code for a GPU. */
export const lostKernels: Check<LostKernels> = {
  *detect({ diff, policyFor }) {
    if (!diff) return;
    for (const { component, target, severity, source, holders, kernels } of lostLaunches(diff, 'unserved', policyFor)) {
      if (component.traits.demand === 'none') continue;
      // If the unit lacked the GPU on base too, the message names only the kernels that moved into it.
      const lackedIt = holders.flatMap(diff.trailsAt).some(({ from }) => !from.unit.serves(target));
      const moved = source || (kernels.length > 0 && lackedIt) ? kernels : undefined;
      const gap = gapIn(component, target, holders);
      yield withGoneMember({ ...gap, severity, change: 'loss', formerPath: source?.path, moved }, diff);
    }
  },
  describe: (loss, gpus) => (loss.goneFrom ? describeGoneMember(loss.goneFrom, gpus) : describeLostUnits(loss, gpus)),
};

function withGoneMember(loss: LostKernels, { changeOf, files }: Diff): LostKernels {
  const base = loss.component.coverage(loss.target).served === 0 ? changeOf(loss.component)?.base : undefined;
  const gone = base?.members?.find((member) => !files.next(member.own!) && member.coverage(loss.target).served > 0);
  return gone ? { ...loss, path: gone.path, goneFrom: gone } : loss;
}

function describeGoneMember({ path, traits }: Component, gpus: GpuNames): Words {
  return {
    subject: nameOf(path),
    message: `The file for ${gpus.full} is gone. The files for other GPUs are still there, but none of them runs on this one.`,
    help: `${traits.howToBuild(gpus, false)}.`,
  };
}

/** Finds GPUs that no file has code for any more. Packages for each Python or toolkit version are checked apart. */
export const lostByBuild: Check = {
  *detect({ diff, policyFor }) {
    if (!diff) return;
    const all = diff.head.components.filter(mustServeList);
    const isSplit = all.some((each) => each.state === 'elsewhere' && diff.changeOf(each)?.base?.state !== 'elsewhere');
    const variantAt = memoised(({ path }: Component) => variantOf(path));
    const variants = new Set(diff.head.components.map(variantAt));
    // Code that may be in a file which was not read is not known to be gone.
    const known = diff.components.filter(
      ({ state, base, head }) => base && mustServeList(base) && (state === 'removed' || head?.state === 'read'),
    );
    const byVariant = groupBy(known, ({ base, head }) => {
      const variant = head ? variantAt(head) : variantOf(diff.pathNow(outerPath(base!.path)));
      return variants.has(variant) ? variant : '';
    });

    for (const [variant, changes] of byVariant) {
      const before = changes.map(({ base }) => base!);
      const after = all.filter((each) => !areAlternatives(variant, variantAt(each)));
      const lostOn = (gpu: string): string[] =>
        !(isSplit && vendorOf(gpu) === 'amd') && !anyServes(after, gpu) && anyServes(before, gpu) ? [gpu] : [];
      const held = distinct(before.flatMap(({ targets }) => targets));
      for (const { target, severity } of lossesOf(held, policyFor({ path: WHOLE_SCAN }), lostOn)) {
        const hadIt = changes.filter(({ base }) => base!.targets.some((each) => isFor(each, target)));
        const paths = hadIt.flatMap(({ head }) => head?.path ?? []);
        const gist = anyServes(all, target) ? variant : undefined;
        for (const path of paths.length > 0 ? paths : [WHOLE_SCAN])
          yield { path, target, severity, gist, change: 'loss' };
      }
    }
  },
  describe: ({ gist }, gpus) => ({
    message: `No file ${gist ? `of the ${quote(gist)} build ` : ''}has code for ${gpus.full} any more. The base build had some.`,
    help: 'Check that the code is still built, and that it is under the scanned path.',
  }),
};

export const lostTarget: Rule = {
  title: 'lost target',
  severity: 'error',
  needsBase: true,
  findsLosses: true,
  remark: 'lost',
  headline: gapHeadline(['lost', 'lost']),
  checks: [lostKernels, lostUnfollowed, lostByBuild],
};
