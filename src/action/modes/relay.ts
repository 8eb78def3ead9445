import { setOutput } from '@actions/core';
import { context } from '@actions/github';
import { messageOf, UserError } from '../../util/errors.js';
import { explain } from '../api.js';
import { listRunArtifacts } from '../artifacts/service.js';
import { fail, info, warn } from '../log.js';
import { postComment } from '../publish/comment.js';
import { setOutputs } from '../publish/outputs.js';
import { writeSummary } from '../publish/summary.js';
import { type Verdict, verdictOf } from '../publish/verdict.js';
import { withdrawComments } from '../publish/withdraw.js';
import { type Pull, pullOf, type Run, workflowFile } from '../run.js';
import type { Step } from '../step.js';
import { type Collected, collectLegs, whyUnread } from './collect.js';
import { mergeLegs, requireArtifactService } from './merge.js';

/** A fork decides how many legs there are. */
const MAX_COMMENTS = 20;
const NOTHING_STORED =
  'The latest run stored no report for this check. Its build failed or was skipped: look at that run, and run it again.';

interface Trigger {
  id: number;
  run_number: number;
  run_attempt?: number;
  path: string;
  event: string;
  head_sha: string;
  head_branch: string | null;
  head_repository: { id: number; owner: { login: string } } | null;
}

/**
 * `mode: report` on `workflow_run`: writes the comments that the triggering run could not.
 * A fork controls that run, so only GitHub is believed about the PR, the commit and the workflow.
 */
export async function relayMode(own: Step): Promise<void> {
  const trigger = context.payload.workflow_run as Trigger;
  if (trigger.event !== 'pull_request') return info('The triggering run is not for a PR, so there is nothing to do.');
  requireArtifactService();
  const pulls = await findPulls(own, trigger).catch((error: unknown) => {
    warn(`The PR could not be looked up, so no comment is posted. ${explain(error, 'pull-requests: write')}`);
  });
  if (!pulls) return;
  if (pulls.length === 0) return info('No open PR is at the commit of the triggering run, so there is nothing to do.');

  const step = { ...own, run: runOf(trigger, own.run) };
  const withdraw = async (pull: Pull, except: string[], reason: string): Promise<void> => {
    if (step.inputs.comment !== 'never') await withdrawComments(step, pull, { name: step.inputs.name, except }, reason);
  };
  const collected = await collectFromTrigger(step).catch(async (error: unknown) => {
    for (const pull of pulls) await withdraw(pull, [], messageOf(error));
    throw error;
  });
  if (collected.legs.length === 0) {
    for (const pull of pulls) await withdraw(pull, [], NOTHING_STORED);
    return info('The triggering run stored no report, so there is no verdict to post.');
  }

  // One branch can have PRs against several bases. The artifact may choose among those, and name no other.
  step.run.pull = pulls.length === 1 ? pulls[0] : pulls.find(({ number }) => number === collected.legs[0]!.file.pull);
  if (!step.run.pull) return info('The PR of the triggering run is no longer open, so there is nothing to do.');

  const { verdict, problems, names } = await postComments(step, collected);
  if (problems.length === 0) await withdraw(step.run.pull, names, NOTHING_STORED);
  await writeSummary(verdict, problems);
  await setOutputs(verdict, collected.folder);
  const unread = whyUnread(collected);
  const passed = verdict.legs.every(({ report }) => report.passed);
  if (unread) fail(unread);
  else setOutput('passed', passed);
}

async function collectFromTrigger(step: Step): Promise<Collected> {
  const artifacts = await listRunArtifacts(step, step.run.id).catch((error: unknown) => {
    throw new UserError(`The triggering run's reports could not be listed. ${explain(error, 'actions: read')}`);
  });
  const collected = await collectLegs(step, artifacts);
  if (collected.legs.length === 0 && collected.unreadable.length > 0) throw new UserError(whyUnread(collected));
  return collected;
}

/** The event's `pull_requests` is empty for a fork, and so is the list of a commit's PRs. */
async function findPulls({ api }: Step, trigger: Trigger): Promise<Pull[]> {
  const { head_repository: repository, head_branch: branch, head_sha: commit } = trigger;
  if (!repository || !branch) return [];
  const label = `${repository.owner.login}:${branch}`;
  const { data } = await api.rest.pulls.list({ ...context.repo, state: 'open', head: label, per_page: 100 });
  return data.filter(({ head }) => head.sha === commit && head.repo?.id === repository.id).map(pullOf);
}

function runOf(trigger: Trigger, { event, defaultBranch }: Run): Run {
  const { id, run_number: number, run_attempt: attempt = 1, path, head_sha: sha } = trigger;
  return { id, number, attempt, workflow: workflowFile(path) ?? path, event, sha, defaultBranch };
}

/** Legs that comment by themselves keep a comment each. If any does not, all are merged as a `report` job would. */
async function postComments(
  step: Step,
  collected: Collected,
): Promise<{ verdict: Verdict; problems: string[]; names: string[] }> {
  const { inputs } = step;
  const commenting = collected.legs.filter(({ file }) => file.comment !== 'never');
  const merges = commenting.length < collected.legs.length || commenting.length > MAX_COMMENTS;
  const verdict = merges
    ? await mergeLegs(step, collected)
    : verdictOf(
        step,
        commenting.map(({ leg }) => leg),
      );

  const problems = merges ? await postComment(step, verdict, inputs.name, inputs.comment) : [];
  const apart = commenting.length > MAX_COMMENTS ? [] : commenting;
  for (const { file, leg } of apart) {
    if (problems.length > 0 || (merges && file.name === inputs.name)) continue;
    const policy = inputs.comment === 'always' ? file.comment : inputs.comment;
    problems.push(
      ...(await postComment(step, verdictOf(step, [leg], { threshold: file.threshold }), file.name, policy)),
    );
  }
  const names = [...(merges ? [inputs.name] : []), ...commenting.map(({ file }) => file.name)];
  return { verdict, problems, names };
}
