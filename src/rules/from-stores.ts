import type { Component } from '../analysis/component.js';
import type { Defect } from '../analysis/store.js';
import type { RuleId } from '../names/rules.js';
import { isForListed } from '../targets/serves.js';
import type { GuardedPolicy } from './guard.js';
import type { Check } from './rule.js';

export type StoreProblem = Defect & { component: Component };

/** Makes a check that reports one rule's defects in kernel stores, such as a missing file in a Tensile folder. */
export function fromStores(rule: RuleId): Check<StoreProblem> {
  return {
    *detect({ build, policyFor }) {
      for (const component of build.components) {
        for (const defect of defectsOf(component, policyFor(component)))
          if (defect.rule === rule) yield { ...defect, component };
      }
    },
    describe: (problem, gpus) => problem.describe(gpus),
  };
}

/** Returns a kernel store's defects for the GPUs in `targets`, and for its other GPUs unless dropped on purpose. */
export function defectsOf(component: Component, { targets, counts }: GuardedPolicy): Defect[] {
  const isUnlisted = (target: string | undefined): boolean =>
    target !== undefined && !isForListed(target, targets) && counts(target);
  const hasUnlisted = component.targets.some(isUnlisted);
  const unlisted = hasUnlisted ? component.defects(undefined).filter(({ target }) => isUnlisted(target)) : [];
  return [...component.defects(targets), ...unlisted];
}
