import { context } from '@actions/github';
import type { Outcome } from '../../judge/outcome.js';
import type { CommentOptions, Leg } from '../../render/leg.js';
import type { Report } from '../../report/report.js';
import type { LegFile } from '../artifacts/files.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { Step } from '../run.js';
import { chartOf } from './history.js';

/** The data from which the PR comment, the job summary and the step's outputs are made. */
export interface Results {
  legs: Leg[];
  options: CommentOptions;
  /** The targets of the legs that stored no report. */
  unreportedTargets?: string[];
  /** Reasons for `mode: report` to fail other than a leg's verdict, such as a report that cannot be read. */
  failures?: string[];
}

/** Whether `require-baseline` fails a leg. It never fails a push, which has to store the first baseline. */
export function failsForBaseline(
  { inputs, run }: Step,
  { pull, isOutOfReach = false }: LegFile,
  report: Report,
): boolean {
  if (pull === undefined && run.event !== 'merge_group') return false;
  if (inputs.requireBaseline === 'auto') return isOutOfReach && report.settings.failOn !== 'never';
  return inputs.requireBaseline && (isOutOfReach || !report.comparison);
}

/** Combines a result with its leg.json for rendering. Scanning and merging steps share this, so comments agree. */
export function legOf(file: LegFile, outcome: Outcome, mapUrl: string | undefined): Leg {
  const { name, base, notes, history, isOutOfReach, lacksBaseline } = file;
  const leg = {
    ...outcome,
    name: name === DEFAULT_NAME ? undefined : name,
    base,
    notes,
    mapUrl,
    chart: chartOf(history),
    caveat: outcome.report.comparison ? undefined : 'no baseline',
  };
  if (isOutOfReach || lacksBaseline) leg.caveat ??= 'baseline in doubt';
  if (!lacksBaseline) return leg;
  const failure =
    'The check fails because its baseline is missing or could not be read, so a lost GPU or library would go unseen. To pass without it, as in an outage, set `require-baseline: false`.';
  return { ...leg, report: { ...leg.report, passed: false }, failure };
}

/** Builds a Verdict from legs. On a PR it names the head commit, as nobody recognises the hash of a test merge. */
export function verdictOf({ inputs, run }: Step, legs: Leg[], options: CommentOptions = {}): Results {
  const commit = run.pull?.head ?? run.sha;
  const threshold = inputs.threshold ?? options.threshold;
  return {
    legs,
    options: { ...options, commit, threshold, headColumn: run.pull ? undefined : 'Now', docsUrl: docsUrl() },
  };
}

/** Returns the URL of the docs for the running version, or undefined if the Action is used from a local folder. */
function docsUrl(): string | undefined {
  const { GITHUB_ACTION_REPOSITORY: repository, GITHUB_ACTION_REF: ref } = process.env;
  return repository ? `${context.serverUrl}/${repository}/blob/${ref || 'HEAD'}/docs` : undefined;
}
