import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setOutput } from '@actions/core';
import type { Leg } from '../../render/leg.js';
import { type Finding, targetsOf } from '../../report/finding.js';
import { byText, distinct, sum } from '../../util/collections.js';
import { jobFolder } from '../temp.js';
import { commentText } from './comment.js';
import type { Verdict } from './verdict.js';

/** Sets every output but `passed`, which is known last. */
export async function setOutputs(verdict: Verdict, reportPath: string): Promise<void> {
  const markdownPath = join(await jobFolder(), 'comment.md');
  await writeFile(markdownPath, commentText(verdict));

  const reports = verdict.legs.map(({ report }) => report);
  const changes = reports.flatMap(({ comparison }) => comparison?.size ?? []);
  const missing = reports.flatMap(({ findings }) => findings).filter(leavesTargetUnserved);
  const outputs = {
    'report-path': reportPath,
    'markdown-path': markdownPath,
    size: sum(verdict.legs, ({ build }) => build.shipped),
    'size-delta': changes.length > 0 ? sum(changes, ({ base, head }) => head - base) : '',
    targets: targetList(verdict.legs.flatMap(({ build }) => [...build.targets.keys()])),
    'changed-targets': targetList(verdict.legs.flatMap(changedTargetsOf)),
    'missing-targets': targetList(missing.flatMap(targetsOf)),
  };
  for (const [name, value] of Object.entries(outputs)) setOutput(name, value);
}

/** With no base, or in a report of a release that did not compare code, that is every target. */
function changedTargetsOf({ report, build }: Leg): string[] {
  return report.comparison?.changedTargets ?? report.settings.targets ?? [...build.targets.keys()];
}

function leavesTargetUnserved({ rule, severity, waived }: Finding): boolean {
  if (waived !== undefined) return false;
  if (rule === 'missing-file' || rule === 'missing-kernel') return severity === 'error';
  return rule === 'missing-target' || rule === 'lost-target';
}

/** Outputs get pasted into scripts, and a target's name comes from a scanned file. */
function targetList(targets: string[]): string {
  return distinct(targets.map((target) => target.replace(/[^\w.:+-]/g, '_')))
    .sort(byText)
    .join(';');
}
