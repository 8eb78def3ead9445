import type { Component } from '../analysis/component.js';
import type { Problem } from '../analysis/problem.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { serves } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import type { Check, Rule } from './rule.js';

const leftOutOfList: Check<Problem> = {
  *detect({ build, diff, asked: { targets }, policyFor }) {
    if (!diff || !targets) return;
    const { counts } = policyFor({ path: WHOLE_SCAN });
    const built = [...build.targets.keys()];
    for (const target of diff.base.targets.keys()) {
      const isAccountedFor =
        built.includes(target) || serves(built, target) || targets.some((listed) => serves([target], listed));
      if (vendorOf(target) && !isAccountedFor && !counts(target)) yield { path: WHOLE_SCAN, target, change: 'other' };
    }
  },
  describe: (_, { full, isMany }) => ({
    message: `${full} ${isMany ? 'were built on base and are' : 'was built on base and is'} not in \`targets\`. That makes the sizes look smaller.`,
    help: 'Nothing is needed if this build leaves it out on purpose.',
  }),
};

/** Stores that need not serve every listed GPU, because their libraries have another way. */
const leftToFallBack: Check<Problem & { component: Component }> = {
  *detect({ build, policyFor }) {
    for (const component of build.components.filter(({ traits }) => traits.demand !== 'listed')) {
      for (const target of policyFor(component).targets ?? [])
        if (component.coverage(target).lacking.length > 0) yield { path: component.path, component, target };
    }
  },
  describe: ({ component: { traits } }, gpus) => ({
    message: `It has nothing for ${gpus.ids}. ${traits.effect!(gpus.products)}`,
    help: `${traits.howToBuild(gpus, false)}. Nothing is needed if that is intended.`,
  }),
};

export const notBuilt: Rule = {
  title: 'target not built',
  severity: 'notice',
  checks: [leftOutOfList, leftToFallBack],
};
