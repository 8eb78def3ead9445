import type { Build } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
import type { Diff } from '../compare/types.js';
import type { JudgedFinding } from '../report/finding.js';
import type { Report } from '../report/report.js';

/** A report, with the analysis that it was made from. Renderers take this, so that they need not analyse again. */
export interface Outcome {
  report: Report;
  /** The report's findings, each with its status. */
  findings: JudgedFinding[];
  build: Build;
  /** The comparison. It is absent with no base, with a base for losses alone, and for a report that was read back. */
  diff?: Diff;
  /** A row for each target that is built, listed, on base or named by a finding, sorted by GPU generation. */
  coverage: TargetCoverage[];
  /** Returns those rows for one component, given the findings about it. `component` is undefined if it was removed. */
  coverageOf: (component: Component | undefined, findings: JudgedFinding[]) => TargetCoverage[];
  /** Whether a lost target would pass unseen, because there is neither a list nor a base with GPU code. */
  isUnchecked: boolean;
}

export interface TargetCoverage {
  target: string;
  /** The row's mark. It is absent if the target was not checked. */
  level?: 'passed' | 'warning' | 'failed';
  /** The words beside the mark, such as `63 of 64` or `through gfx11-generic`. Empty if there is nothing to say. */
  remark: string;
}
