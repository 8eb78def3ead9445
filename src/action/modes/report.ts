import { setOutput } from '@actions/core';
import { context } from '@actions/github';
import { messageOf, UserError } from '../../util/errors.js';
import { failWith, type RunReply } from '../api.js';
import { hasArtifactService, listCurrentArtifacts, listRunArtifacts, ownArtifacts } from '../artifacts/service.js';
import { fail, info } from '../log.js';
import { postComment, withdrawComments } from '../publish/comment.js';
import { gate, publishResults } from '../publish/results.js';
import { type Results, verdictOf } from '../publish/verdict.js';
import { type Pull, pullOf, type Run, type Step, workflowFile } from '../run.js';
import { type Collected, collectLegs } from './collect.js';
import { mergeLegs } from './merge.js';

const NO_SERVICE =
  '`mode: report` needs stored reports, and GitHub Enterprise Server has none. Use `mode: all` in each leg.';
/** The most legs that get a comment each. More get one merged comment, since a fork decides how many there are. */
const MAX_COMMENTS = 20;
const NOTHING_STORED =
  'The latest run stored no report for this check. Its build failed or was skipped: look at that run, and run it again.';

/** Runs `mode: report`. On `workflow_run` it reports on the triggering run, unless this run has legs of its own. */
export async function reportMode(step: Step): Promise<void> {
  if (!hasArtifactService()) throw new UserError(NO_SERVICE);
  const artifacts = await listCurrentArtifacts(step).catch(
    failWith("This run's reports could not be listed.", 'actions: read'),
  );
  if (step.run.event === 'workflow_run' && ownArtifacts(artifacts).length === 0) return relayMode(step);

  const collected = await collectLegs(step, artifacts);
  // The PR gets no comment if a leg may have built the default branch instead, which `fail-on: never` lets pass.
  if (step.run.event === 'pull_request_target' && collected.legs.some(({ file }) => !file.pull))
    step.run.pull = undefined;

  const verdict = await mergeLegs(step, collected);
  const problems = await postComment(step, verdict, step.inputs.name, step.inputs.comment);
  await publishResults(verdict, problems, collected.folder);
  if (verdict.failures?.length) fail(verdict.failures);
  else gate(verdict.legs);
}

/**
 * Runs `mode: report` on `workflow_run`, and writes the comments that the triggering run was not allowed to.
 * A fork controls that run's artifacts, so the PR, the commit and the workflow come only from GitHub.
 */
async function relayMode(own: Step): Promise<void> {
  const trigger = context.payload.workflow_run as RunReply;
  if (trigger.event !== 'pull_request') return info('The triggering run is not for a PR, so there is nothing to do.');
  const pulls = await findPulls(own, trigger).catch(failWith('The PR could not be looked up.', 'pull-requests: write'));
  if (pulls.length === 0) return info('No open PR is at the commit of the triggering run, so there is nothing to do.');

  const step = { ...own, run: runOf(trigger, own.run) };
  const withdraw = async (from: Pull[], except: string[], reason: string): Promise<void> => {
    if (step.inputs.comment === 'never') return;
    for (const pull of from) await withdrawComments(step, pull, { name: step.inputs.name, except }, reason);
  };
  try {
    const artifacts = await listRunArtifacts(step, trigger.id).catch(
      failWith("The triggering run's reports could not be listed.", 'actions: read'),
    );
    const collected = await collectLegs(step, artifacts);
    if (collected.legs.length === 0) {
      await withdraw(pulls, [], NOTHING_STORED);
      return info('The triggering run stored no report, so there is no verdict to post.');
    }
    // A branch can have several open PRs. The number in the artifact, which a fork controls, only picks among them.
    step.run.pull = pulls.length === 1 ? pulls[0] : pulls.find(({ number }) => number === collected.legs[0]!.file.pull);
    if (!step.run.pull) return info('The PR of the triggering run is no longer open, so there is nothing to do.');

    const verdict = await mergeLegs(step, collected);
    const { problems, names } = await postComments(step, verdict, collected);
    if (problems.length === 0) await withdraw([step.run.pull], names, NOTHING_STORED);
    await publishResults(verdict, problems, collected.folder);
    const passed = verdict.legs.every(({ report }) => report.passed);
    if (verdict.failures?.length) fail(verdict.failures);
    else setOutput('passed', passed);
  } catch (error) {
    await withdraw(pulls, [], messageOf(error));
    throw error;
  }
}

/** Finds a run's PRs by their branch. For a fork, the event's `pull_requests` and a commit's PR list are empty. */
async function findPulls({ api }: Step, trigger: RunReply): Promise<Pull[]> {
  const { head_repository: repository, head_branch: branch, head_sha: commit } = trigger;
  if (!repository || !branch) return [];
  const label = `${repository.owner.login}:${branch}`;
  const { data } = await api.rest.pulls.list({ ...context.repo, state: 'open', head: label, per_page: 100 });
  return data.filter(({ head }) => head.sha === commit && head.repo?.id === repository.id).map(pullOf);
}

function runOf(trigger: RunReply, { event, defaultBranch }: Run): Run {
  const { id, run_number: number, run_attempt: attempt = 1, path, head_sha: sha } = trigger;
  return { id, number, attempt, workflow: workflowFile(path), event, sha, defaultBranch };
}

/** Posts a comment for each leg that asked for its own, and one merged comment if any leg did not. */
async function postComments(
  step: Step,
  merged: Results,
  { legs }: Collected,
): Promise<{ problems: string[]; names: string[] }> {
  const { inputs } = step;
  const commenting = legs.filter(({ file, leg }) => file.comment !== 'never' && merged.legs.includes(leg));
  const apart = commenting.length > MAX_COMMENTS ? [] : commenting;
  const merges = apart.length < merged.legs.length;
  const problems = merges ? await postComment(step, merged, inputs.name, inputs.comment) : [];
  for (const { file, leg } of apart) {
    if (problems.length > 0 || (merges && file.name === inputs.name)) continue;
    const policy = inputs.comment === 'always' ? file.comment : inputs.comment;
    const verdict = verdictOf(step, [leg], { threshold: file.threshold });
    problems.push(...(await postComment(step, verdict, file.name, policy)));
  }
  return { problems, names: [...(merges ? [inputs.name] : []), ...commenting.map(({ file }) => file.name)] };
}
