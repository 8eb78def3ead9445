import { distinct } from '../util/collections.js';
import { type Component, targetsOf } from '../build/components.js';
import { coverageOf } from '../build/coverage.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { byTarget, parseTarget, processorOf, SPIRV } from '../targets/target.js';
import { consequence, howToBuild, share } from './phrases.js';
import type { Rule } from './rule.js';

export const unevenTargets: Rule = {
  id: 'uneven-targets',
  severity: 'warning',
  *check(context) {
    for (const component of context.components) {
      const { path } = component;
      const { targets, anyBundle } = context.policyFor(path);
      if (targets || anyBundle || component.units.length < 2) continue;
      for (const target of gpusOf(component)) {
        const { served, total, lacking } = coverageOf(component, target);
        if (served === 0 || lacking.length === 0 || context.isReported('lost-target', target, path)) continue;
        yield {
          path,
          target,
          units: lacking.length,
          message: `${share(lacking.length, total)} ${lacking.length === 1 ? 'lacks' : 'lack'} ${target}, which the others have. ${consequence(component, lacking, target)}`,
          help: `${howToBuild(component, target, true)}. If the gap is intended, set \`coverage: any-bundle\` for this path.`,
        };
      }
    }
  },
};

/** The GPUs that the component was evidently built for. A fallback in some units asks nothing of the others. */
function gpusOf(component: Component): string[] {
  const held = targetsOf(component).sort(byTarget);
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
