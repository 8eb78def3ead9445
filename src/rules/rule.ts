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
  /** What it finds, in a few words. */
  title: string;
  /** Of a problem that states none. `gravest` is the worst that one may state, if that is worse. */
  severity: Severity;
  gravest?: Severity;
  /** It cannot fire with no base, so its waivers are not called unused then. */
  needsBase?: boolean;
  /** It finds what base had and the head lacks, which even an older release's report can show. */
  findsLosses?: boolean;
  /** Its findings as part of a headline. Default: the title. */
  headline?(findings: Finding[]): string;
  /** What the coverage cell of a target that it names says, where counting units does not show it. */
  remark?: string;
  checks: Check<Problem>[];
}

/** One question that a rule asks. It knows of no other check, and of no severity or waiver. */
export interface Check<P extends Problem> {
  /** In a rule that finds losses: this check reads facts that an older release's report lacks. */
  needsFullBase?: boolean;
  detect(scene: Scene): Iterable<P>;
  /** `gpus` are the problem's own, or those of several problems that are told as one. */
  describe(problem: P, gpus: GpuNames): Words;
  /** Picks the problems that base had too, given those that this check finds there. Default: by `items` or `weight`. */
  oldAmong?(problems: P[], earlier: P[], diff: Diff): P[];
  /** Which problems are told as one, and how. By default those that differ only in their GPU are. */
  story?: { keyOf(problem: P): string | undefined; describe(problems: P[]): Words };
}

/** Tells the problems of one kind at one path as the one with the most units, and a sentence on the further GPUs. */
export function withFurtherGpus<P extends Problem>(
  check: Check<P>,
  sentence: (gpus: GpuNames) => string,
  kindOf?: (problem: P) => string,
): Check<P> {
  const describe = (problems: P[]): Words => {
    const worst = maxBy(problems, ({ units = 0 }) => units)!;
    const others = distinct(problems.flatMap(({ target }) => (target === worst.target ? [] : target!))).sort(byTarget);
    const { message, help } = check.describe(worst, namesOfGpus([worst.target!]));
    return { message: `${message} ${sentence(namesOfGpus(others))}`, help };
  };
  return { ...check, story: { keyOf: (problem) => `${problem.path} ${kindOf?.(problem)}`, describe } };
}

export interface Scene {
  build: Build;
  /** Absent with no base. */
  diff?: Diff;
  /** What the user asks of the whole build. */
  asked: Omit<Settings, 'rules' | 'waivers' | 'failOn'>;
  /** What the user asks of one component, after overrides. */
  policyFor: GuardFor;
}
