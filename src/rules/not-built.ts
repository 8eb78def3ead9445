import type { Component } from '../analysis/component.js';
import { keptIn } from '../compare/types.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { serves } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import type { Check, Rule } from './rule.js';

export const GIVEN_UP = 'given-up';

const leftOutOfList: Check = {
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
    message: `${full} ${isMany ? 'were in the base build, and are' : 'was in the base build, and is'} no longer built or listed in \`targets\`. The sizes are smaller for that reason.`,
    help: 'Nothing is needed if that is intended.',
  }),
};

/** Finds a GPU that the config has dropped for one library, while other libraries still have code for it. */
const givenUp: Check = {
  *detect({ build, diff, policyFor }) {
    for (const { base, head } of keptIn(diff)) {
      const isGivenUp = (target: string): boolean => !serves(head.targets, target) && !policyFor(head).counts(target);
      for (const target of base.targets.filter((each) => vendorOf(each) && build.targets.has(each) && isGivenUp(each)))
        yield { path: head.path, component: head, target, cause: GIVEN_UP, change: 'other' };
    }
  },
  describe: (_, { full }) => ({
    message: `The file had code for ${full} on base, and has none now. The config no longer asks for it here.`,
    help: 'Nothing is needed if that is intended.',
  }),
};

/** Finds optional kernels, such as AOTriton's, that lack a GPU in `targets`. The library then uses other code. */
const leftToFallBack: Check<{ component: Component }> = {
  *detect({ build, policyFor }) {
    for (const component of build.components.filter(({ traits }) => traits.demand !== 'listed')) {
      for (const target of policyFor(component).targets ?? [])
        if (component.coverage(target).lacking.length > 0) yield { path: component.path, component, target };
    }
  },
  describe: ({ component: { traits } }, gpus) => ({
    message: `The ${traits.isFolder ? 'folder' : 'file'} has no kernels for ${gpus.ids}. ${traits.effect!(gpus.products)}`,
    help: `${traits.howToBuild(gpus, false)}. Nothing is needed if that is intended.`,
  }),
};

export const notBuilt: Rule = {
  title: 'target not built',
  severity: 'notice',
  checks: [leftOutOfList, givenUp, leftToFallBack],
};
