import type { Build } from '../analysis/build.js';
import type { Problem, Words } from '../analysis/problem.js';
import type { Diff } from '../compare/types.js';
import type { Severity } from '../names/rules.js';
import type { Finding } from '../report/finding.js';
import type { Settings } from '../settings/settings.js';
import type { GpuNames } from '../targets/products.js';
import type { GuardFor } from './guard.js';

export interface Rule {
  title: string;
  /** The default severity of the rule's problems. `gravest` is the highest that a problem may set, if higher. */
  severity: Severity;
  gravest?: Severity;
  /** Whether the rule finds nothing without a base. If so, a scan with no base does not call its waivers unused. */
  needsBase?: boolean;
  /** Whether the rule finds what base had and the head lacks. Only such rules use a base report from before 1.2.0. */
  findsLosses?: boolean;
  /** Sums up the findings for the comment's headline, in place of the title. `libraries` has every component's path. */
  headline?(findings: Finding[], libraries: string[]): string;
  /** The text, such as `lost`, that the table of targets shows for a GPU with this finding, unless it shows a count. */
  remark?: string;
  checks: Check[];
}

/** One test within a rule. It finds and describes problems, which carry `Fields` beside the common fields. */
export interface Check<Fields = unknown> {
  /** Whether the check must not use a base report from before 1.2.0, which lacks facts that it reads. */
  needsFullBase?: boolean;
  detect(scene: Scene): Iterable<Fields & Problem>;
  /** Writes the message. `gpus` names the problem's GPUs, or those of several problems that share one message. */
  describe(problem: Fields & Problem, gpus: GpuNames): Words;
  /** Picks the problems that base had too, given base's problems. By default their `items` or `weight` are compared. */
  oldAmong?(problems: (Fields & Problem)[], earlier: (Fields & Problem)[], diff: Diff): Problem[];
  /** Whether one message stands for several GPUs by describing only the worst, as where figures differ by GPU. */
  isToldByWorst?: boolean;
}

/** The input of every check: the build, its comparison with base, and the settings. */
export interface Scene {
  build: Build;
  /** The comparison with base, if there is a base. */
  diff?: Diff;
  /** The settings for the whole build. */
  asked: Omit<Settings, 'rules' | 'waivers' | 'failOn'>;
  /** Returns the settings for one component, after overrides. */
  policyFor: GuardFor;
}
