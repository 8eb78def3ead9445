import { basename, isAbsolute } from 'node:path';
import { readTextFile } from '../../util/text-file.js';
import type { Leg } from '../../render/leg.js';
import { UserError } from '../../util/errors.js';
import type { Report } from '../../report/report.js';
import { parseReport } from '../../report/parse.js';
import { plural, quote, shortCommit, shorten } from '../../util/words.js';
import { legKey } from '../artifacts/names.js';
import { readStoredLeg } from '../artifacts/read.js';
import { hasArtifactService } from '../artifacts/service.js';
import { DEFAULT_NAME } from '../inputs.js';
import { warn } from '../log.js';
import type { Step } from '../step.js';
import { type BaseCommit, chooseBaseCommit } from './commit.js';
import { reportsAlong, type Search } from './history.js';

const MAX_PASSED_OVER = 5;

export interface Baseline {
  report?: Report;
  source?: Leg['base'];
  search?: Search;
  /** Why there is no report, or what a reader should know about this one. */
  notes: string[];
}

/** A missing baseline is normal, so whatever goes wrong here ends as a note. */
export async function findBaseline(step: Step): Promise<Baseline> {
  const baseline: Baseline = { notes: [] };
  try {
    if (step.inputs.baseline) readBaselineFile(step.inputs.baseline, baseline);
    else if (hasArtifactService()) await searchHistory(step, await chooseBaseCommit(step), baseline);
    else
      baseline.notes.push(
        'Reports are not stored on GitHub Enterprise Server. Set `baseline` to a report file of the base.',
      );
  } catch (error) {
    addProblem(baseline, userMessage(error));
  }
  return baseline;
}

function readBaselineFile(path: string, baseline: Baseline): void {
  const file = isAbsolute(path) ? basename(path) : path;
  try {
    baseline.report = withDeviceCode(parseReport(readTextFile(path, file), file));
    baseline.source = { file };
  } catch (error) {
    throw new UserError(
      `The baseline ${quote(file)} is not used. ${userMessage(error)} Set \`baseline\` to a JSON report of the base.`,
    );
  }
}

async function searchHistory(step: Step, base: BaseCommit, baseline: Baseline): Promise<void> {
  if (base.caveat) addProblem(baseline, base.caveat);
  const search = { commit: base.commit, workflow: step.inputs.baseWorkflow ?? step.run.workflow };
  baseline.search = search;

  let ancestors = 0;
  let passedOver = 0;
  let expired = false;
  for await (const { commit, distance, reports } of reportsAlong(step, search)) {
    ancestors = distance;
    for (const artifact of reports.filter(({ key }) => key === legKey(step.inputs.name))) {
      expired ||= artifact.expired === true;
      if (artifact.expired) continue;
      try {
        baseline.report = withDeviceCode((await readStoredLeg(step, artifact)).report);
        baseline.source = { commit, ref: base.ref };
        if (distance > 0) baseline.notes.push(ancestorNote(base.commit, commit, distance));
        return;
      } catch (error) {
        addProblem(baseline, `The report of ${shortCommit(commit)} is not used. ${userMessage(error)}`);
        if (++passedOver === MAX_PASSED_OVER) break;
      }
    }
    if (passedOver === MAX_PASSED_OVER) break;
  }
  baseline.notes.push(absenceNote(step, base, search.workflow, ancestors));
  if (expired) baseline.notes.push('An earlier report has expired. A higher `retention-days` keeps them longer.');
}

/** Against a build that had gone wrong, everything would look new and no loss would show. */
function withDeviceCode(report: Report): Report {
  if (report.findings.some(({ rule }) => rule === 'no-device-code'))
    throw new UserError('That build had no device code.');
  return report;
}

function ancestorNote(base: string, used: string, distance: number): string {
  return (
    `The base ${shortCommit(base)} has no usable report, so this compares with ${shortCommit(used)}, ` +
    `${plural(distance, 'commit')} earlier. A change may come from the commits between.`
  );
}

function absenceNote({ inputs }: Step, base: BaseCommit, workflow: string, ancestors: number): string {
  const named = inputs.name === DEFAULT_NAME ? '' : ` named ${quote(inputs.name)}`;
  const earlier = ancestors > 0 ? ` or the ${plural(ancestors, 'commit')} before it` : '';
  return (
    `There is no baseline${named} for ${shortCommit(base.commit)}${earlier}. One is stored each time ${quote(workflow)} ` +
    `runs on a push${base.ref ? ` to ${quote(base.ref)}` : ''}; if another workflow does that, set \`base-workflow\`.`
  );
}

function addProblem(baseline: Baseline, problem: string): void {
  warn(problem);
  baseline.notes.push(shorten(problem, 1000));
}

function userMessage(error: unknown): string {
  if (error instanceof UserError) return error.message;
  throw error;
}
