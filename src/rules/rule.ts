import type { Build } from '../analysis/build.js';
import type { Problem, Words } from '../analysis/problem.js';
import type { Diff } from '../compare/types.js';
import type { Severity } from '../names/rules.js';
import type { Finding } from '../report/finding.js';
import type { Settings } from '../settings/settings.js';
import { type GpuNames, namesOfGpus } from '../targets/products.js';
import { byTarget } from '../targets/target.js';
import { distinct, maxBy } from '../util/collections.js';
import type { GuardFor } from './guard.js';

export interface Rule {
  /** What the rule finds, in a few words. */
  title: string;
  /** The severity of a problem that sets none. `gravest` is the highest that the rule's problems set, if that is higher. */
  severity: Severity;
  gravest?: Severity;
  /** The rule finds nothing without a base, so its waivers are not reported as unused in a plain scan. */
  needsBase?: boolean;
  /** The rule finds what base had and the head lacks. Only such rules compare with the report of a much older release. */
  findsLosses?: boolean;
  /** Sums up the rule's findings for the comment's headline. Default: the title. */
  headline?(findings: Finding[]): string;
  /** The text in the table of targets for a GPU with such a finding, if the count of source files does not show it. */
  remark?: string;
  checks: Check<Problem>[];
}

/** One test that a rule makes. A check runs alone, and knows nothing of other checks, waivers or configured severities. */
export interface Check<P extends Problem> {
  /** In a rule that finds losses: this check reads facts that an older release's report lacks. */
  needsFullBase?: boolean;
  detect(scene: Scene): Iterable<P>;
  /** Writes the message. `gpus` names the problem's GPUs, or those of several problems that share one message. */
  describe(problem: P, gpus: GpuNames): Words;
  /** Picks the problems that base had too, given those that this check finds there. Default: by `items` or `weight`. */
  oldAmong?(problems: P[], earlier: P[], diff: Diff): P[];
  /** Groups problems by a key, and writes one message for a group. By default, problems that differ only in their GPU group. */
  story?: { keyOf(problem: P): string | undefined; describe(problems: P[]): Words };
}

/** Gives the problems of one kind at one path one message: that of the largest, and a sentence that names the other GPUs. */
export function withFurtherGpus<P extends Problem>(check: Check<P>, kindOf?: (problem: P) => string): Check<P> {
  const describe = (problems: P[]): Words => {
    const worst = maxBy(problems, ({ units = 0 }) => units)!;
    const others = distinct(problems.flatMap(({ target }) => (target === worst.target ? [] : target!))).sort(byTarget);
    const { message, help } = check.describe(worst, namesOfGpus([worst.target!]));
    return { message: `${message} The same happens on ${namesOfGpus(others).ids}.`, help };
  };
  return { ...check, story: { keyOf: (problem) => `${problem.path} ${kindOf?.(problem)}`, describe } };
}

/** All that a check gets to look at. */
export interface Scene {
  build: Build;
  /** Absent with no base. */
  diff?: Diff;
  /** What the user asks of the whole build. */
  asked: Omit<Settings, 'rules' | 'waivers' | 'failOn'>;
  /** What the user asks of one component, after overrides. */
  policyFor: GuardFor;
}
