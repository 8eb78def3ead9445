import { type Component, mustServeList } from '../analysis/component.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { isFor } from '../targets/serves.js';
import { tagOf } from '../targets/tags.js';
import { parseTarget, processorOf, SPIRV } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { baseName, nameOf } from '../util/paths.js';
import { fromStores } from './from-stores.js';
import { type Gap, gapHeadline, gapIn, oldGaps, wordsFor } from './gaps.js';
import { mayDiffer } from './policy.js';
import type { Check, Rule } from './rule.js';

/** Finds units that lack a GPU which other units of the same component have code for. */
const unevenUnits: Check<Gap> = {
  *detect({ build, policyFor }) {
    for (const component of build.components) {
      if (component.units.length < 2) continue;
      const { required, counts } = policyFor(component);
      for (const target of distinct([...required, ...gpusOf(component.targets).filter(counts)])) {
        const { served, lacking } = component.coverage(target);
        if (served === 0 || lacking.length === 0) continue;
        const gap = gapIn(component, target, lacking);
        // With `coverage: any-bundle`, only new gaps are reported. Without it, `missing-target` reports listed GPUs.
        if (mayDiffer(component, lacking, policyFor)) yield { ...gap, isReportedOnlyIfNew: true };
        else if (!required.some((gpu) => isFor(target, gpu) && component.coverage(gpu).lacking.length > 0)) yield gap;
      }
    }
  },
  oldAmong: oldGaps,
  describe(gap, gpus) {
    const { subject, who, isPlural, effect } = wordsFor(gap, gpus.products);
    return {
      subject,
      message: `${who} ${isPlural ? 'lack' : 'lacks'} ${gpus.ids}, which other source files have code for. ${effect}`,
      help: `${gap.component.traits.howToBuild(gpus, true)}. If the gap is intended, set \`coverage: any-bundle\` for this path.`,
    };
  },
};

/** Finds a new library that lacks a GPU which all other libraries of the same vendor serve. */
const narrowLibrary: Check<Gap> = {
  *detect({ build, diff, asked, policyFor }) {
    const isNew = (component: Component): boolean =>
      !component.traits.isFolder &&
      // A library with a GPU in its name is meant for that GPU alone.
      !tagOf(baseName(component.path)) &&
      component.units.some((unit) => diff!.trailsAt(unit).length === 0);
    const added = diff?.components.flatMap(({ state, head }) => (state === 'added' || state === 'filled' ? head : []));
    const fresh = new Set(added?.filter(isNew));
    if (fresh.size === 0) return;
    const others = build.components.filter((each) => mustServeList(each) && !fresh.has(each));
    const isServedByAll = (gpu: string): boolean =>
      others.every((each) => each.coverage(gpu).served > 0 || each.coverage(gpu).total === 0);
    const common = gpusOf(distinct(others.flatMap(({ targets }) => targets))).filter(isServedByAll);
    for (const component of fresh) {
      const { targets, counts } = policyFor(component);
      // A library with its own `targets` override is skipped. Listed GPUs are left to `missing-target`.
      if (targets !== asked.targets) continue;
      for (const target of common.filter((gpu) => counts(gpu) && !targets?.includes(gpu))) {
        const { served, lacking } = component.coverage(target);
        if (served === 0 && lacking.length > 0) yield { ...gapIn(component, target, lacking), change: 'other' };
      }
    }
  },
  describe: (gap, gpus) => ({
    subject: nameOf(gap.path),
    message: `The library is new, and lacks ${gpus.ids}, which all other files have. ${wordsFor(gap, gpus.products).effect}`,
    help: `${gap.component.traits.howToBuild(gpus, false)}. If the library is meant for fewer GPUs, nothing is needed: this warning stops after the merge.`,
  }),
};

export const unevenTargets: Rule = {
  title: 'uneven targets',
  severity: 'warning',
  remark: 'incomplete',
  headline: gapHeadline(['lacks', 'lack']),
  checks: [unevenUnits, narrowLibrary, fromStores('uneven-targets')],
};

/** Returns the GPUs that these targets name, less the fallbacks: PTX, SPIR-V, and a generic built beside a member. */
function gpusOf(held: string[]): string[] {
  const processors = new Set(held.map(processorOf));
  const gpus = held.flatMap((name) => {
    const target = parseTarget(name);
    if (!target || name === SPIRV) return [];
    if (target.vendor === 'nvidia') return target.code === 'sm' ? [processorOf(name)] : [];
    return GENERIC_MEMBERS.get(target.processor)?.some((member) => processors.has(member)) ? [] : [name];
  });
  // `gfx90a:xnack-` is dropped if `gfx90a` is there too, since both are checked in the same mode.
  return distinct(gpus).filter((name) => !name.endsWith(':xnack-') || !gpus.includes(name.replace(':xnack-', '')));
}
