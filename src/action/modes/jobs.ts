// Finds missing legs from the list of a run's jobs. The artifacts alone cannot show them, because a failed leg leaves
// either no report or an outdated one from an earlier attempt.
import { context } from '@actions/github';
import { distinct, groupBy } from '../../util/collections.js';
import type { JobReply as Job } from '../api.js';
import type { Step } from '../run.js';
import type { ReadLeg } from './collect.js';

export interface Gaps {
  /** The legs whose job was run again and did not replace their report. */
  stale: ReadLeg[];
  silent: SilentJob[];
}

/** A job that should have stored a report in its latest attempt, and did not. */
export interface SilentJob {
  name: string;
  hasFailedCheck: boolean;
  hasEarlierReport: boolean;
}

type JobStep = NonNullable<Job['steps']>[number];

/** One time that a job ran. A partial re-run copies the other jobs into the new attempt, under new ids. */
interface Execution extends Job {
  ids: number[];
  attempt: number;
  reports: ReadLeg[];
}

export async function findGaps({ api, run, inputs }: Step, reports: ReadLeg[]): Promise<Gaps> {
  const query = { ...context.repo, run_id: run.id, filter: 'all', per_page: 100 } as const;
  const executions = executionsOf(await api.paginate(api.rest.actions.listJobsForWorkflowRun, query), reports);
  const namesakes = groupBy(executions, ({ name }) => name);
  const rerunsOf = ({ name, attempt }: Execution): Execution[] =>
    namesakes.get(name)!.filter((other) => other.attempt > attempt);
  // Whether another job of the same attempt has this job's name. If so, a later re-run may be of that other job.
  const hasTwin = (job: Execution): boolean =>
    namesakes.get(job.name)!.some((other) => other !== job && other.attempt === job.attempt);
  const outdated = executions.filter(
    (job) => job.reports.length > 0 && rerunsOf(job).some((rerun) => !hasTwin(job) || rerun.reports.length === 0),
  );

  const own = executions.find(({ ids }) => inputs.job !== undefined && ids.includes(inputs.job));
  const isCheck = checkStepTest(executions);
  const isSilent = silenceTest(executions, reports, own, isCheck);
  const silent = executions.filter((job) => rerunsOf(job).length === 0 && job.name !== own?.name && isSilent(job));
  const failed = silent.filter(({ steps }) => steps?.some((step) => isCheck(step) && step.conclusion === 'failure'));
  return {
    stale: outdated.flatMap((job) => job.reports),
    silent: distinct([...outdated, ...silent].map(({ name }) => name)).map((name) => ({
      name,
      hasFailedCheck: failed.some((job) => job.name === name),
      hasEarlierReport: outdated.some((job) => job.name === name),
    })),
  };
}

function executionsOf(jobs: Job[], reports: ReadLeg[]): Execution[] {
  const byAttempt = jobs.toSorted((a, b) => (a.run_attempt ?? 1) - (b.run_attempt ?? 1));
  return [...groupBy(byAttempt, ({ name, started_at }) => `${started_at} ${name}`).values()].map((copies) => {
    const ids = copies.map(({ id }) => id);
    const own = reports.filter(({ file: { job } }) => job !== undefined && ids.includes(job));
    return { ...copies[0]!, ids, attempt: copies[0]!.run_attempt ?? 1, reports: own };
  });
}

/** Returns a test of whether a job is a finished leg that stored no report. `own` is the job that runs this step. */
function silenceTest(
  executions: Execution[],
  reports: ReadLeg[],
  own: Execution | undefined,
  isCheck: (step: JobStep) => boolean,
): (job: Execution) => boolean {
  const legs = executions.filter((job) => job.reports.length > 0);
  const matrices = new Set(legs.map(matrixOf));
  const unplaced = reports.filter((report) => !legs.some((job) => job.reports.includes(report)));

  /** Whether a job may be the `mode: report` job and no leg. Such a job runs fatcheck early, and starts last. */
  const mayMerge = (job: Job, check: JobStep): boolean => {
    const signs = [check.number <= 2, legs.every(({ completed_at: end }) => end !== null && end <= job.started_at)];
    return own ? signs.every(Boolean) && check.conclusion === 'success' : signs.some(Boolean);
  };

  return (job) => {
    const checks = job.steps?.filter(isCheck) ?? [];
    const ran = checks.filter(({ conclusion }) => conclusion !== 'skipped' && conclusion !== null);
    if (job.conclusion === null || job.conclusion === 'skipped') return false;
    const hasPassed = ran.every(({ conclusion }) => conclusion === 'success');
    if (job.reports.length > 0) return !hasPassed && job.reports.every((report) => report.hasPassed);
    // A matrix job with no steps counts as a leg too: it was cancelled in the queue, or lost its runner.
    const isSibling = matrices.has(matrixOf(job));
    if (ran.length === 0)
      return job.conclusion !== 'success' && (checks.length > 0 || (isSibling && !job.steps?.length));
    // Old runners record no job id in a report. Such a report is taken to be this job's if their verdicts agree.
    return !unplaced.some((report) => report.hasPassed === hasPassed) && (isSibling || !mayMerge(job, ran[0]!));
  };
}

/** Returns a test of whether a step runs fatcheck: it has the default name, or that of a step that stored a report. */
function checkStepTest(executions: Execution[]): (step: JobStep) => boolean {
  const names = new Set(executions.flatMap(checkStepsOf).map(({ name }) => name));
  return ({ name }) => names.has(name) || /^Run \S+\/fatcheck@/.test(name);
}

/** Returns the steps that stored a job's reports. Steps can have any name, so they are found by the upload's time. */
function checkStepsOf({ steps = [], reports }: Execution): JobStep[] {
  const timeOf = (text?: string | null): number => Date.parse(text ?? '');
  return reports.flatMap(
    ({ file: { storedAt = NaN } }) =>
      steps.find((step) => timeOf(step.started_at) < storedAt && storedAt < timeOf(step.completed_at) + 1000) ??
      steps.filter(({ name }) => /fatcheck/i.test(name)),
  );
}

/** Returns `build` for the job `build (gfx942, linux)`, which is how GitHub names the jobs of a matrix. */
function matrixOf({ name }: Job): string {
  return name.replace(/ \(.*\)$/, '');
}
