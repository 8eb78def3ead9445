// From two builds to findings: detect, decide, collapse, describe. Each step has only what the one before it gave.
import type { Build } from '../analysis/build.js';
import type { Problem } from '../analysis/problem.js';
import type { Diff } from '../compare/diff.js';
import { RULE_IDS, type RuleId } from '../names/rules.js';
import type { Report } from '../report/report.js';
import type { Settings, Waiver } from '../settings/settings.js';
import { collapse } from './collapse.js';
import { decide } from './decide.js';
import { describeAll } from './describe.js';
import { markOld, withHiddenLosses, withUncompared } from './on-base.js';
import { policies } from '../rules/policy.js';
import { RULES } from '../rules/registry.js';
import type { Check } from '../rules/rule.js';

/** A problem, with the check that found it. */
export interface Detected {
  rule: RuleId;
  check: Check<Problem>;
  problem: Problem;
  /** Base had it too. */
  isOld?: boolean;
  /** Base had some problem of this rule there, for that GPU. */
  hasPrecedent?: boolean;
}

export interface Judgement extends Pick<Report, 'findings' | 'stories'> {
  unusedWaivers: Waiver[];
}

/** `baseWaivers` are those of base's stored report, if it is one. `wholeDiff` is against base with its damage mended. */
export function judge(
  build: Build,
  settings: Settings,
  diff?: Diff,
  baseWaivers?: Waiver[],
  wholeDiff?: Diff,
): Judgement {
  let detected = detect(diff?.head ?? build, settings, diff);
  // Base is judged with the head's settings, so that the pull request that adopts a list is not blamed for old gaps.
  if (diff) markOld(detected, detect(diff.base, settings), diff);
  if (diff && diff.head !== build) detected = withUncompared(detected, detect(build, settings));
  if (wholeDiff) detected = withHiddenLosses(detected, detect(wholeDiff.head, settings, wholeDiff));

  const { decided, unusedWaivers } = decide(detected, settings, diff !== undefined, baseWaivers);
  return { ...describeAll(collapse(decided)), unusedWaivers };
}

function detect(build: Build, settings: Settings, diff?: Diff): Detected[] {
  const scene = { build, diff, asked: settings, policyFor: policies(settings) };
  return RULE_IDS.filter((rule) => settings.rules?.[rule] !== 'off').flatMap((rule) =>
    RULES[rule].checks.flatMap((check) => Array.from(check.detect(scene), (problem) => ({ rule, check, problem }))),
  );
}
