import type { Build } from '../analysis/build.js';
import type { Problem, Words } from '../analysis/problem.js';
import type { Diff } from '../compare/types.js';
import type { Severity } from '../names/rules.js';
import type { Finding } from '../report/finding.js';
import type { Settings } from '../settings/settings.js';
import type { GpuNames } from '../targets/products.js';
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
  /** Sums up the rule's findings for the comment's headline. `libraries` has every component's path. Default: the title. */
  headline?(findings: Finding[], libraries: string[]): string;
  /** The text in the table of targets for a GPU with such a finding, if the count of source files does not show it. */
  remark?: string;
  checks: Check[];
}

/** One test of a rule, whose problems have these further fields. It knows nothing of other checks, waivers or severities. */
export interface Check<Fields = unknown> {
  /** In a rule that finds losses: this check reads facts that an older release's report lacks. */
  needsFullBase?: boolean;
  detect(scene: Scene): Iterable<Fields & Problem>;
  /** Writes the message. `gpus` names the problem's GPUs, or those of several problems that share one message. */
  describe(problem: Fields & Problem, gpus: GpuNames): Words;
  /** Picks the problems that base had too, given those that this check finds there. Default: by `items` or `weight`. */
  oldAmong?(problems: (Fields & Problem)[], earlier: (Fields & Problem)[], diff: Diff): Problem[];
  /** The figures differ from GPU to GPU, so a reader is shown the problem with the greatest `weight` or `units`. */
  isToldByWorst?: boolean;
}

/** All that a check gets to look at. */
export interface Scene {
  build: Build;
  /** The comparison with base, if there is a base. */
  diff?: Diff;
  /** The settings for the whole build. */
  asked: Omit<Settings, 'rules' | 'waivers' | 'failOn'>;
  /** Returns the settings for one component, after overrides. */
  policyFor: GuardFor;
}
