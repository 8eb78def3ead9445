import { UserError } from '../../util/errors.js';
import { explain } from '../api.js';
import { type Artifact, hasArtifactService, listCurrentArtifacts, ownArtifacts } from '../artifacts/service.js';
import { fail } from '../log.js';
import { postComment } from '../publish/comment.js';
import { gate } from '../publish/gate.js';
import { setOutputs } from '../publish/outputs.js';
import { writeSummary } from '../publish/summary.js';
import type { Step } from '../step.js';
import { collectLegs, whyUnread } from './collect.js';
import { mergeLegs, requireArtifactService } from './merge.js';
import { relayMode } from './relay.js';

const NO_REPORT =
  'The run stored no report in its latest attempt. Check that its jobs reached their fatcheck step, and that this job ' +
  "`needs` them. If they can be skipped, add `needs.<job>.result != 'skipped'` to this job's `if`.";

/** `mode: report`. On `workflow_run` it serves the triggering run, unless this run has legs of its own. */
export async function reportMode(step: Step): Promise<void> {
  const artifacts = hasArtifactService() ? await listCurrentArtifacts(step).catch(cannotList) : [];
  if (step.run.event === 'workflow_run' && ownArtifacts(artifacts).length === 0) return relayMode(step);
  requireArtifactService();
  await reportOwnLegs(step, artifacts);
}

async function reportOwnLegs(step: Step, artifacts: Artifact[]): Promise<void> {
  const collected = await collectLegs(step, artifacts);
  const unread = whyUnread(collected);
  if (collected.legs.length === 0) throw new UserError(unread || NO_REPORT);
  // On this event a leg may have built the default branch, which says nothing about the PR.
  if (step.run.event === 'pull_request_target' && collected.legs.some(({ file }) => !file.pull))
    step.run.pull = undefined;

  const verdict = await mergeLegs(step, collected);
  const problems = await postComment(step, verdict, step.inputs.name, step.inputs.comment);
  await writeSummary(verdict, problems);
  await setOutputs(verdict, collected.folder);
  if (unread) fail(unread);
  else gate(verdict.legs);
}

function cannotList(error: unknown): never {
  throw new UserError(`This run's reports could not be listed. ${explain(error, 'actions: read')}`);
}
