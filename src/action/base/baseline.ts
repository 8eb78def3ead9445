import { basename, isAbsolute } from 'node:path';
import { isDamaged, mend } from '../../compare/mend.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { Leg } from '../../render/leg.js';
import type { Report } from '../../report/report.js';
import { UserError } from '../../util/errors.js';
import { listOf, plural, quote, shorten } from '../../util/words.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { hasArtifactService } from '../artifacts/service.js';
import { warn } from '../log.js';
import type { Step } from '../step.js';
import { noteOnStandIn, noteOnUnknownWorkflow, noteOnUnreadable, notesOnAbsence, notesOnFound } from './advice.js';
import { type BaseCommit, chooseBaseCommit } from './commit.js';
import { type Head, readGivenBaseline } from './given.js';
import { NoneYet } from './problems.js';
import { StoredBuilds } from './stored.js';

export interface Baseline extends Pick<LegFile, 'search' | 'history' | 'wholeAt'> {
  build?: Inventory | Report;
  /** Earlier builds in which files were whole that are damaged in `build`, nearest first. */
  standIns?: Report[];
  source?: Leg['base'];
  /** What a loss would be judged against may exist, but could not be looked for or read. */
  isOutOfReach?: boolean;
  /** Why there is no baseline, or what a reader should know about this one. */
  notes: string[];
}

/** Whatever goes wrong here ends as a note, so that the build is still checked and the comment written. */
export async function findBaseline(step: Step, built: string, head: Head): Promise<Baseline> {
  try {
    if (step.inputs.baseline.length > 0) return await givenBaseline(step.inputs.baseline, head);
    if (hasArtifactService()) return await storedBaseline(step, await chooseBaseCommit(step, built), head);
    return {
      notes: ['Reports are not stored on GitHub Enterprise Server. Set `baseline` to a report or a build of the base.'],
    };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { isOutOfReach: !(error instanceof NoneYet), notes: warned([error.message]) };
  }
}

async function givenBaseline(lines: string[], head: Head): Promise<Baseline> {
  const names = lines.map((line) => (isAbsolute(line) ? basename(line) : line));
  const file = shorten(listOf(names, 3), 300);
  const build = await readGivenBaseline(lines, head).catch((error: unknown) => {
    if (error instanceof UserError)
      error.message = `The baseline ${quote(file)} is not used. ${error.message} Set \`baseline\` to a report or a build of the base.`;
    throw error;
  });
  const damaged = build.files.filter(({ faults }) => faults?.length).length;
  const note = `The baseline has ${plural(damaged, 'file')} that could not be read whole, where a loss may not show.`;
  return { build, source: { file }, notes: damaged > 0 ? [note] : [] };
}

async function storedBaseline(step: Step, base: BaseCommit, head: Head): Promise<Baseline> {
  const search = { commit: base.commit, workflow: step.inputs.baseWorkflow ?? step.run.workflow, branch: base.ref };
  const builds = new StoredBuilds(step, search);
  const nearest = await builds.next();
  const { standIns = [], isWhole = false } = nearest ? await builds.standInsFor(nearest) : {};

  // A call that failed is no news once another way has led to the base's own report.
  const failures = isWhole && nearest?.candidate.distance === 0 ? [] : builds.problems.messages.slice(0, 1);
  const notes = warned([...(base.caveat ? [base.caveat] : []), ...builds.passedOver, ...failures]);
  const isOutOfReach = !isWhole && (failures.length > 0 || builds.hasUnreadable);

  if (!nearest) {
    if (builds.hasUnreadable) notes.push(noteOnUnreadable(search));
    else if (builds.search.runs.isUnknown) notes.push(...warned([noteOnUnknownWorkflow(search)]));
    else if (!isOutOfReach) notes.push(...(await notesOnAbsence(step, search)));
    return { search, isOutOfReach: isOutOfReach || base.caveat !== undefined, notes };
  }

  const { report, history, trimmed, candidate } = nearest;
  notes.push(...(await notesOnFound(step, search, candidate)), ...standIns.map(noteOnStandIn));
  if (trimmed) notes.push('The baseline was too large to store with its kernels, so kernels are not compared.');
  const wholeAt = [nearest, ...standIns.map(({ build }) => build)]
    .filter((build) => mend(head.inventory, build.report).paths.length > 0)
    .map((build) => build.candidate.commit);
  return {
    build: report,
    standIns: standIns.map(({ build }) => build.report),
    source: { commit: candidate.commit, ref: candidate.branch },
    search,
    history,
    wholeAt: head.inventory.files.some(isDamaged) && !isOutOfReach ? wholeAt : undefined,
    isOutOfReach,
    notes,
  };
}

function warned(problems: string[]): string[] {
  for (const problem of problems) warn(problem);
  return problems.map((problem) => shorten(problem, 1000));
}
