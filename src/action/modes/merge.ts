import { byText } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { listOf, quote } from '../../util/words.js';
import { type AbsentLeg, findAbsentLegs } from '../base/absent-legs.js';
import { warn } from '../log.js';
import { type Verdict, verdictOf } from '../publish/verdict.js';
import type { Step } from '../step.js';
import type { Collected } from './collect.js';
import type { SilentJob } from './jobs.js';

/** Returns one verdict for all legs. A leg without a current, readable report is shown as not reported. */
export async function mergeLegs(step: Step, collected: Collected): Promise<Verdict> {
  const { unreadable, keys, silentJobs, jobsProblem } = collected;
  const legs = collected.legs.map(({ leg }) => leg);
  const files = collected.legs.map(({ file }) => file);
  const absent = [...collected.stale];
  let outage = jobsProblem;
  try {
    absent.push(...(await findAbsentLegs(step, files, keys)));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    outage ??= error.message;
  }

  // A job's name says more than a leg's, and usually contains it.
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
    const note = `A missing leg would go unnoticed. ${outage}`;
    notes.push(note);
    const isAllowed =
      step.inputs.requireBaseline === false || legs.every(({ report }) => report.settings.failOn === 'never');
    if (isAllowed) warn(note);
    else failures.push(`${note} To pass in an outage, set \`require-baseline: false\` on this step.`);
  }
  const verdict = verdictOf(step, legs, { absentLegs, mayLackLegs: outage !== undefined, notes });
  return { ...verdict, failures, unreportedTargets: absent.flatMap(({ targets }) => targets) };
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
