import { existsSync } from 'node:fs';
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
import { noteOnStandIn, notesOnAbsence, notesOnFound } from './advice.js';
import { type BaseCommit, chooseBaseCommit } from './commit.js';
import { type Head, readGivenBaseline } from './given.js';
import { NoneYet } from './problems.js';
import { StoredBuilds } from './stored.js';

export interface Baseline extends Pick<LegFile, 'search' | 'history' | 'wholeAt' | 'isOutOfReach'> {
  build?: Inventory | Report;
  /** Earlier builds in which files were whole that are damaged in `build`, nearest first. */
  standIns?: Report[];
  source?: Leg['base'];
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
  const standIns = nearest ? await builds.standInsFor(nearest) : [];

  // A failed call does not matter once another route has led to the base's own, undamaged report.
  const isBest = nearest && builds.search.isBest(nearest.candidate) && !nearest.report.files.some(isDamaged);
  const doubts = [base.caveat, isBest ? undefined : builds.problems.messages[0]].filter((doubt) => doubt !== undefined);
  const { baseWorkflow } = step.inputs;
  // GitHub learns of a workflow at its first run, so one that the PR itself adds is not misspelt.
  if (!nearest && builds.search.runs.isUnknown && baseWorkflow && !existsSync(`.github/workflows/${baseWorkflow}`))
    doubts.push(
      `GitHub knows no workflow ${quote(baseWorkflow)}. Set \`base-workflow\` to the file that runs fatcheck on pushes.`,
    );
  const isOutOfReach = doubts.length > 0;
  const notes = warned([...doubts, ...builds.passedOver]);
  if (!nearest)
    return { search, isOutOfReach, notes: isOutOfReach ? notes : [...notes, ...notesOnAbsence(step, search)] };

  const { report, history, trimmed, candidate } = nearest;
  notes.push(...notesOnFound(step, search, candidate));
  for (const { paths, build } of standIns) notes.push(noteOnStandIn(paths, build.candidate));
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
