import { analyse } from './build/build.js';
import { check } from './check.js';
import type { Inventory } from './inventory/inventory.js';
import { statusOf } from './report/finding.js';
import type { Outcome } from './report/outcome.js';
import type { Report } from './report/report.js';
import type { Settings } from './settings/settings.js';

/** `check`, with what renderers need. `commit` goes into the report. */
export function assess(head: Inventory, given: Partial<Settings>, base?: Inventory | Report, commit?: string): Outcome {
  return { ...reopen({ ...check(head, given, base), commit }), baseBuild: base && analyse(base) };
}

/** A stored report as it was judged, ready to render. */
export function reopen(report: Report): Outcome {
  const { settings, comparison } = report;
  const findings = report.findings.map((each) => ({ ...each, status: statusOf(each, settings.failOn, !!comparison) }));
  return { report, findings, build: analyse(report) };
}
