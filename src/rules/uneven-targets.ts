import type { Component } from '../build/component.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { parseTarget, processorOf, SPIRV } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { describeGap, gapHeadline, isAmong } from './gaps.js';
import { mayDiffer } from './policy.js';
import type { Rule } from './rule.js';

export const unevenTargets: Rule = {
  title: 'uneven targets',
  kind: 'gap',
  severity: 'warning',
  remark: 'incomplete',
  headline: (findings) => gapHeadline(findings, ['lacks', 'lack'], 'absent'),
  review: (defect, _, context) =>
    isAmong(context.reported(['lost-target'], defect.path), defect.target!) ? undefined : defect,
  *check(context) {
    for (const component of context.build.components) {
      const { targets, required } = context.policyFor(component);
      if (targets || component.units.length < 2) continue;
      for (const target of gpusOf(component)) {
        const { served, lacking } = component.coverage(target);
        if (served === 0 || lacking.length === 0 || isAmong(context.reported(['lost-target'], component.path), target))
          continue;
        if (required.includes(target) || mayDiffer(component, lacking, context.policyFor)) continue;
        const { fields, who, isPlural, effect } = describeGap(component, target, lacking);
        yield {
          ...fields,
          message: `${who} ${isPlural ? 'lack' : 'lacks'} ${target}, which other units have. ${effect}`,
          help: `${component.traits.howToBuild(target, true)}. If the gap is intended, set \`coverage: any-bundle\` for this path.`,
        };
      }
    }
  },
};

/** The GPUs that the component was evidently built for. A fallback in some units asks nothing of the others. */
function gpusOf({ targets: held }: Component): string[] {
  const processors = new Set(held.map(processorOf));
  const gpus = held.flatMap((name) => {
    const target = parseTarget(name);
    if (!target || name === SPIRV) return [];
    if (target.vendor === 'nvidia') return target.code === 'sm' ? [processorOf(name)] : [];
    return GENERIC_MEMBERS.get(target.processor)?.some((member) => processors.has(member)) ? [] : [name];
  });
  // Where both are held, `gfx90a` and `gfx90a:xnack-` ask for the same.
  return distinct(gpus).filter((name) => !name.endsWith(':xnack-') || !gpus.includes(name.replace(':xnack-', '')));
}
