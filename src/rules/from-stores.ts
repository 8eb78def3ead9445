import type { Component } from '../analysis/component.js';
import type { Defect } from '../analysis/store.js';
import type { RuleId } from '../names/rules.js';
import type { Check } from './rule.js';

export type StoreProblem = Defect & { component: Component };

/** What the stores' loaders would trip over, as far as it falls under one rule. */
export function fromStores(rule: RuleId): Check<StoreProblem> {
  return {
    *detect({ build, policyFor }) {
      for (const component of build.components) {
        for (const defect of component.defects(policyFor(component).targets))
          if (defect.rule === rule) yield { ...defect, component };
      }
    },
    describe: (problem, gpus) => problem.describe(gpus),
  };
}
