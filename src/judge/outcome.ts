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
  /** The comparison with base. Absent with no base, a base too old to compare fully, or a report read from a file. */
  diff?: Diff;
  /** A row for each target that is built, listed, on base or named by a finding, sorted by GPU generation. */
  coverage: TargetCoverage[];
  /** Returns the table of targets for one component, given its findings. `component` is undefined if removed. */
  coverageOf: (component: Component | undefined, findings: JudgedFinding[]) => TargetCoverage[];
  /** Whether a lost target would go unnoticed, because there is no `targets` setting and no base with GPU code. */
  isUnchecked: boolean;
}

export interface TargetCoverage {
  target: string;
  /** The result that the target's row shows. It is absent if the target was not checked. */
  level?: 'passed' | 'warning' | 'failed';
  /** The text beside the row's result, such as `63 of 64` or `through gfx11-generic`. It may be empty. */
  remark: string;
}
