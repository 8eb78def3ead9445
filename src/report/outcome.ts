import type { Build } from '../build/build.js';
import type { JudgedFinding } from './finding.js';
import type { Report } from './report.js';

/** A report with what was worked out to make it. Renderers take this, and work nothing out again. */
export interface Outcome {
  report: Report;
  /** The report's findings, in its order. */
  findings: JudgedFinding[];
  build: Build;
  /** Absent with no base, and for a report that was read back. */
  baseBuild?: Build;
}
