// What a step leaves on the runner: the job summary, the outputs and the exit code.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setOutput, summary } from '@actions/core';
import type { Outcome } from '../../judge/outcome.js';
import type { Leg } from '../../render/leg.js';
import { renderComment, renderSummary } from '../../render/markdown/comment.js';
import { type Finding, targetsOf } from '../../report/finding.js';
import { targetsNamed } from '../../targets/list.js';
import { processorOf } from '../../targets/target.js';
import { byText, distinct, sum } from '../../util/collections.js';
import { causeOf } from '../../util/errors.js';
import { listOf, quote } from '../../util/words.js';
import { DEFAULT_NAME } from '../inputs.js';
import { fail, warn } from '../log.js';
import { jobFolder } from '../temp.js';
import type { Results } from './verdict.js';

/** Writes the job summary and every output but `passed`. `problems` go into the summary, and not into the comment. */
export async function publishResults(verdict: Results, problems: string[], reportPath: string): Promise<void> {
  const { legs, options, unreportedTargets = [] } = verdict;
  summary.addRaw(renderSummary(legs, { ...options, notes: [...(options.notes ?? []), ...problems] }), true);
  await summary.write().catch((error: unknown) => warn(`The job summary could not be written: ${causeOf(error)}`));

  const markdownPath = join(await jobFolder(), 'comment.md');
  await writeFile(markdownPath, renderComment(legs, options));
  const changes = legs.flatMap(({ report }) => report.comparison?.size ?? []);
  const changed = legs.flatMap((leg) => changedTargetsOf(leg, leg.report.comparison?.changedTargets));
  const missing = legs.flatMap(({ report }) => report.findings).filter(leavesGpuWithoutCode);
  const outputs = {
    'report-path': reportPath,
    'markdown-path': markdownPath,
    size: sum(legs, ({ build }) => build.shipped),
    'size-delta': changes.length > 0 ? sum(changes, ({ base, head }) => head - base) : '',
    targets: targetList(legs.flatMap(({ build }) => [...build.targets.keys()])),
    'changed-targets': targetList([...changed, ...unreportedTargets]),
    'missing-targets': targetList(missing.flatMap(targetsOf)),
  };
  for (const [name, value] of Object.entries(outputs)) setOutput(name, value);
}

/** Sets the `passed` output, and fails the step if any leg failed. */
export function gate(legs: Leg[]): void {
  const failed = legs.filter(({ report }) => !report.passed);
  if (failed.length === 0) return setOutput('passed', true);
  const names = failed.flatMap(({ name }) => name ?? (legs.length > 1 ? DEFAULT_NAME : [])).map(quote);
  const where = names.length > 0 ? ` in ${listOf(names, 5)}` : '';
  const causes = distinct(failed.flatMap(causesOfFailure));
  fail([`The GPU code check failed${where}: ${listOf(causes)}. The job summary says what to do.`]);
}

/** Returns a leg's part of the `changed-targets` output. Without `changed`, all its targets count as changed. */
export function changedTargetsOf({ report, build }: Outcome, changed?: string[]): string[] {
  const { targets, aliases = [] } = report.settings;
  if (!targets) return changed ?? [...build.targets.keys()];
  const gpus = changed ?? targets;
  const named = aliases.filter((name) => targetsNamed(name).some((target) => gpus.includes(target)));
  return [...gpus, ...gpus.map(processorOf), ...named];
}

function causesOfFailure({ findings, failure }: Leg): string[] {
  const rules = findings.filter(({ status }) => status === 'failing').map(({ rule }) => rule);
  return failure ? [...rules, 'the baseline that `require-baseline` asks for is missing or unreadable'] : rules;
}

function leavesGpuWithoutCode({ rule, severity, waived }: Finding): boolean {
  if (waived !== undefined) return false;
  if (rule === 'missing-file' || rule === 'missing-kernel') return severity === 'error';
  return rule === 'missing-target' || rule === 'lost-target';
}

/** Joins targets with `;`. Odd characters become `_`, since names come from scanned files and may reach a script. */
function targetList(targets: string[]): string {
  return distinct(targets.map((name) => (targetsNamed(name).length > 0 ? name : name.replace(/[^\w.:+-]/g, '_'))))
    .sort(byText)
    .join(';');
}
