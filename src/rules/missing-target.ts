import { type Component, mustServeList } from '../analysis/component.js';
import { hasGpuCode } from '../inventory/inventory.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { REAL } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { listOf } from '../util/words.js';
import { fromStores } from './from-stores.js';
import { type Gap, gapHeadline, gapIn, oldGaps, movedFrom, wordsFor } from './gaps.js';
import { mayDiffer } from './policy.js';
import type { Check, Rule } from './rule.js';

/** Finds units that have no code for a GPU in `targets`. */
export const lackingUnits: Check<Gap & { needsCubin: boolean; isPartial: boolean }> = {
  *detect({ build, diff, policyFor }) {
    for (const component of build.components.filter(mustServeList)) {
      const { required, cubins } = policyFor(component);
      for (const target of required) {
        const needsCubin = cubins.includes(target);
        const { served, lacking } = component.coverage(needsCubin ? target + REAL : target);
        const isExcused = (served > 0 || component.state === 'damaged') && mayDiffer(component, lacking, policyFor);
        if (lacking.length === 0 || isExcused) continue;
        const moves = lacking.map((unit) => diff?.trailsAt(unit).find(({ hasLeft }) => hasLeft)?.from.component.path);
        const formerPath = distinct(moves).length === 1 ? moves[0] : undefined;
        yield { ...gapIn(component, target, lacking), formerPath, needsCubin, isPartial: served > 0 };
      }
    }
  },
  oldAmong: oldGaps,
  describe(gap, gpus) {
    const { component, target, lacking, needsCubin, isPartial } = gap;
    const { subject, who, isPlural, effect } = wordsFor(gap, gpus.products);
    const holder = component.members?.find(({ path }) => path === gap.path) ?? component;
    const howToBuild = holder.traits.howToBuild(gpus, isPartial);
    const code = needsCubin ? 'cubin' : 'code';
    const isOnPtx = needsCubin && lacking.every((unit) => unit.serves(target));
    const outcome = isOnPtx
      ? `On ${gpus.products} the driver would have to compile PTX, and \`-real\` in \`targets\` forbids that.`
      : effect;
    const held = holder.targets.length > 0 ? `code for ${listOf(holder.targets, 12)}` : 'no code for any GPU';
    const message = isPartial
      ? `${who} ${isPlural ? 'have' : 'has'} no ${code} for ${gpus.ids}.${movedFrom(gap)} ${outcome}`
      : `No ${code} for ${gpus.full}. The ${holder.traits.isFolder ? 'folder' : 'file'} has ${held}.${movedFrom(gap)} ${modeRemark(holder, target)}${outcome}`;
    return { subject, message, help: `${howToBuild}.` };
  },
};

/** Returns a sentence for code that is built for the GPU, but only for a mode that the GPU does not usually run in. */
function modeRemark({ targets }: Component, target: string): string {
  const own = targets.filter((each) => each.startsWith(`${target}:`));
  if (own.length === 0) return '';
  return `The GPU ${own.every((each) => each.includes('xnack+')) ? 'usually runs with xnack off' : 'runs with sramecc on'}. `;
}

/** Finds GPUs in `targets` whose vendor has no code in the build at all, which `lackingUnits` does not report. */
export const absentVendor: Check<{ target: string }> = {
  *detect({ build, asked }) {
    const components = build.components.filter(({ traits }) => traits.demand !== 'none');
    if (!components.some(({ files }) => files.some(hasGpuCode))) return;
    const present = new Set(components.flatMap(({ vendors }) => vendors));
    for (const target of asked.targets ?? []) if (!present.has(vendorOf(target)!)) yield { path: WHOLE_SCAN, target };
  },
  describe({ target }, gpus) {
    const vendor = vendorOf(target) === 'amd' ? 'AMD' : 'NVIDIA';
    return {
      message: `No code for ${gpus.full}. No file has ${vendor} kernels at all.`,
      help: `Check that the ${vendor} part was built and is under the scanned path, or take ${gpus.brief} out of \`targets\`.`,
    };
  },
};

export const missingTarget: Rule = {
  title: 'missing target',
  severity: 'error',
  remark: 'missing',
  headline: gapHeadline(['has no code for', 'have no code for']),
  checks: [lackingUnits, absentVendor, fromStores('missing-target')],
};
