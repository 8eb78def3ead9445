import type { Build } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
import type { Diff } from '../compare/types.js';
import type { JudgedFinding } from '../report/finding.js';
import type { Report } from '../report/report.js';

/** A report with what was worked out to make it. Renderers take this, and work nothing out again. */
export interface Outcome {
  report: Report;
  /** The report's findings, in its order. */
  findings: JudgedFinding[];
  build: Build;
  /** Absent with no base, with a base for losses alone, and for a report that was read back. */
  diff?: Diff;
  /** One for each target that is built, listed, on base or named by a finding, in the order for people. */
  coverage: TargetCoverage[];
  /** The same for one component, or for one that is gone, given the findings about it. */
  coverageOf: (component: Component | undefined, findings: JudgedFinding[]) => TargetCoverage[];
  /** With neither a list nor a base that has GPU code, a lost target would pass unseen. */
  isUnchecked: boolean;
}

export interface TargetCoverage {
  target: string;
  /** Absent where nothing was checked. */
  level?: 'passed' | 'warning' | 'failed';
  /** `63 of 64`, `file missing`, `through gfx11-generic`. Empty if all is as it should be. */
  remark: string;
}
