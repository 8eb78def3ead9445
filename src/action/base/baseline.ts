import { basename, isAbsolute } from 'node:path';
import type { Inventory } from '../../inventory/inventory.js';
import type { Leg } from '../../render/leg.js';
import type { Report } from '../../report/report.js';
import { UserError } from '../../util/errors.js';
import { listOf, plural, quote, shortCommit, shorten } from '../../util/words.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { legKey } from '../artifacts/names.js';
import { readStoredLeg } from '../artifacts/read.js';
import { hasArtifactService, type OwnArtifact } from '../artifacts/service.js';
import { hasDeviceCode } from '../artifacts/store.js';
import { warn } from '../log.js';
import type { Step } from '../step.js';
import { noteOnUnreadable, notesOnAbsence, notesOnFound } from './advice.js';
import { type BaseCommit, chooseBaseCommit } from './commit.js';
import { type Head, readGivenBaseline } from './given.js';
import { type Candidate, candidatesFor, type Search } from './search.js';

const MAX_PASSED_OVER = 5;

export interface Baseline {
  build?: Inventory | Report;
  source?: Leg['base'];
  search?: Search;
  history?: LegFile['history'];
  /** Why there is no baseline, or what a reader should know about this one. */
  notes: string[];
}

/** A missing baseline is normal, so whatever goes wrong here ends as a note. */
export async function findBaseline(step: Step, built: string, head: Head): Promise<Baseline> {
  const baseline: Baseline = { notes: [] };
  try {
    if (step.inputs.baseline.length > 0) await useGiven(step.inputs.baseline, head, baseline);
    else if (hasArtifactService()) await searchStored(step, await chooseBaseCommit(step, built), baseline);
    else
      baseline.notes.push(
        'Reports are not stored on GitHub Enterprise Server. Set `baseline` to a report or a build of the base.',
      );
  } catch (error) {
    addProblem(baseline, userMessage(error));
  }
  return baseline;
}

async function useGiven(lines: string[], head: Head, baseline: Baseline): Promise<void> {
  const names = lines.map((line) => (isAbsolute(line) ? basename(line) : line));
  const file = shorten(listOf(names, 3), 300);
  try {
    baseline.build = await readGivenBaseline(lines, head);
    baseline.source = { file };
  } catch (error) {
    throw new UserError(
      `The baseline ${quote(file)} is not used, because it could not be read. ${userMessage(error)} ` +
        'Set `baseline` to a report or a build of the base.',
    );
  }
  const damaged = baseline.build.files.filter(({ faults }) => faults?.length).length;
  if (damaged > 0 && !('findings' in baseline.build)) {
    baseline.notes.push(
      `The baseline has ${plural(damaged, 'file')} that could not be read whole, where a loss may not show.`,
    );
  }
}

async function searchStored(step: Step, base: BaseCommit, baseline: Baseline): Promise<void> {
  if (base.caveat) addProblem(baseline, base.caveat);
  const search = { commit: base.commit, workflow: step.inputs.baseWorkflow ?? step.run.workflow, branch: base.ref };
  baseline.search = search;

  let [passedOver, unreadable, expired] = [0, false, false];
  for await (const [candidate, artifact] of reportsOfLeg(step, search)) {
    expired ||= artifact.expired === true;
    if (artifact.expired) continue;
    const notUsed = `The report of ${shortCommit(candidate.commit)} is not used.`;
    try {
      const { report, history, trimmed } = await readStoredLeg(step, artifact);
      if (hasDeviceCode(report)) {
        Object.assign(baseline, {
          build: report,
          history,
          source: { commit: candidate.commit, ref: candidate.branch },
        });
        baseline.notes.push(...(await notesOnFound(step, search, candidate)));
        if (trimmed)
          baseline.notes.push('The baseline was too large to store with its kernels, so kernels are not compared.');
        return;
      }
      addProblem(baseline, `${notUsed} That build had no device code.`);
    } catch (error) {
      unreadable = true;
      addProblem(baseline, `${notUsed} ${userMessage(error)}`);
    }
    if (++passedOver === MAX_PASSED_OVER) break;
  }
  baseline.notes.push(...(unreadable ? [noteOnUnreadable(search)] : await notesOnAbsence(step, search, expired)));
}

async function* reportsOfLeg(step: Step, search: Search): AsyncGenerator<[Candidate, OwnArtifact]> {
  const key = legKey(step.inputs.name);
  for await (const candidate of candidatesFor(step, search, key)) {
    for (const artifact of candidate.reports) if (artifact.key === key) yield [candidate, artifact];
  }
}

function addProblem(baseline: Baseline, problem: string): void {
  warn(problem);
  baseline.notes.push(shorten(problem, 1000));
}

function userMessage(error: unknown): string {
  if (error instanceof UserError) return error.message;
  throw error;
}
