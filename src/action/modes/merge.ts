import { rm } from 'node:fs/promises';
import { reopen } from '../../assess.js';
import { byText } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { listOf, quote } from '../../util/words.js';
import { failWith } from '../api.js';
import type { LegFile } from '../artifacts/files.js';
import { readStoredLeg } from '../artifacts/read.js';
import { chooseBaseCommit } from '../base/commit.js';
import { Problems } from '../base/problems.js';
import { BaselineSearch } from '../base/search.js';
import { MERGE_BASE } from '../inputs.js';
import { warn } from '../log.js';
import { changedTargetsOf } from '../publish/results.js';
import { type Results, verdictOf } from '../publish/verdict.js';
import type { Step } from '../run.js';
import type { Collected } from './collect.js';
import { findGaps, type SilentJob } from './jobs.js';

const NO_REPORT =
  'The run stored no report in its latest attempt. Check that its jobs reached their fatcheck step, and that this job ' +
  "`needs` them. If they can be skipped, add `needs.<job>.result != 'skipped'` to this job's `if`.";

/** Returns one verdict for all legs. A leg without a current, readable report is shown as not reported. */
export async function mergeLegs(step: Step, { legs: read, unreadable, keys }: Collected): Promise<Results> {
  let outage: string | undefined;
  const noteOutage = (error: unknown): undefined => {
    if (!(error instanceof UserError)) throw error;
    outage ??= error.message;
  };
  const gaps = findGaps(step, read).catch(failWith("The run's jobs could not be listed.", 'actions: read'));
  const { stale = [], silent: silentJobs = [] } = (await gaps.catch(noteOutage)) ?? {};
  for (const { path } of stale) await rm(path);
  const current = read.filter((each) => !stale.includes(each));
  if (current.length === 0) throw new UserError(NO_REPORT);
  const legs = current.map(({ leg }) => leg);
  const files = current.map(({ file }) => file);
  const absent = stale.map(({ file, leg }) => ({ name: file.name, targets: changedTargetsOf(leg) }));
  absent.push(...((await findAbsentLegs(step, files, keys).catch(noteOutage)) ?? []));

  // A missing leg is listed by its job's name where that is known, since the job's name says more.
  const jobless = [...unreadable, ...absent].filter((leg) => !silentJobs.some((job) => isJobOf(job, leg)));
  const absentLegs = [...silentJobs, ...jobless].map(({ name }) => name).sort(byText);
  if (absentLegs.length > 0)
    warn(`Not reported: ${listOf(absentLegs.map(quote), 10)}. Check why those jobs stored no report.`);

  const failures = [
    ...unreadable.map(({ problem }) => problem),
    ...silentJobs.flatMap((job) => whyFailing(job, absent)),
  ];
  const notes = [...failures];
  if (outage) {
    const note = `The legs could not be compared with the run's jobs and the base's legs, so one may be missing. ${outage}`;
    notes.push(note);
    const isAllowed =
      step.inputs.requireBaseline === false || legs.every(({ report }) => report.settings.failOn === 'never');
    if (isAllowed) warn(note);
    else failures.push(`${note} To pass in an outage, set \`require-baseline: false\` on this step.`);
  }
  const verdict = verdictOf(step, legs, { absentLegs, mayLackLegs: outage !== undefined, notes });
  return { ...verdict, failures, unreportedTargets: absent.flatMap(({ targets }) => targets) };
}

/** A leg with no current report, and the targets that an earlier report of it had. */
interface AbsentLeg {
  name: string;
  targets: string[];
}

/**
 * Returns the legs that the baseline's commit had and this run lacks. `present` holds the keys of this run's legs.
 * Throws a UserError if a failed call to GitHub may have hidden a leg.
 */
async function findAbsentLegs(step: Step, files: LegFile[], present: Set<string>): Promise<AbsentLeg[]> {
  const guide = files.find(({ search, base }) => search && base) ?? files.find(({ search }) => search);
  if (!guide?.search) return [];
  const { baseRef, baseWorkflow } = step.inputs;
  let start = { ...guide.search, workflow: baseWorkflow ?? guide.search.workflow };
  if (baseRef && baseRef !== MERGE_BASE) {
    const { commit, ref } = await chooseBaseCommit(step, step.run.sha);
    start = { ...start, commit, branch: ref };
  }
  const problems = new Problems();
  const search = new BaselineSearch(step, start, guide.name, problems);
  const { value: nearest } = await search.candidates().next();
  if (problems.messages.length > 0 && !(nearest && search.isBest(nearest))) throw new UserError(problems.messages[0]);

  const legs = new Map<string, AbsentLeg>();
  for (const artifact of nearest?.reports ?? []) {
    if (present.has(artifact.key) || legs.has(artifact.key)) continue;
    const { name, report } = await readStoredLeg(step, artifact);
    legs.set(artifact.key, { name, targets: changedTargetsOf(reopen(report)) });
  }
  return [...legs.values()];
}

function whyFailing(job: SilentJob, absent: AbsentLeg[]): string | never[] {
  const subject = `The job ${quote(job.name)}`;
  if (job.hasFailedCheck) return `${subject} failed its check and stored no report. Its log says why.`;
  if (job.hasEarlierReport || absent.some((leg) => isJobOf(job, leg))) return [];
  return `${subject} stored no report, and the base has none that its name fits, so \`changed-targets\` would lack its GPUs. Re-run that job.`;
}

function isJobOf(job: SilentJob, leg: { name: string }): boolean {
  const wordsOf = (name: string): string => ` ${name.replace(/[\s(),/]+/g, ' ').trim()} `;
  return wordsOf(job.name).includes(wordsOf(leg.name));
}
