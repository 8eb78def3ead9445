// Runs every check of every rule on one build.
import type { Problem } from '../analysis/problem.js';
import { canProveLoss } from '../compare/older-base.js';
import { RULE_IDS, type RuleId } from '../names/rules.js';
import { RULES } from '../rules/registry.js';
import type { Check, Scene } from '../rules/rule.js';
import type { Settings } from '../settings/settings.js';

/** A problem, with the check that found it. */
export interface Detected {
  rule: RuleId;
  check: Check;
  problem: Problem;
  /** Whether base had the problem too. */
  isOld?: boolean;
}

/** Returns every problem. If base's report is too old for more (`isForLossesOnly`), only checks for losses see it. */
export function detect(scene: Scene, { rules }: Settings, isForLossesOnly = false): Detected[] {
  return RULE_IDS.filter((rule) => rules?.[rule] !== 'off').flatMap((rule) =>
    RULES[rule].checks.flatMap((check) => {
      const seesBase = !isForLossesOnly || (RULES[rule].findsLosses && !check.needsFullBase);
      const problems = [...check.detect(seesBase ? scene : { ...scene, diff: undefined })];
      return problems
        .filter(({ change, target }) => !(isForLossesOnly && change) || canProveLoss(target))
        .map((problem) => ({ rule, check, problem }));
    }),
  );
}
