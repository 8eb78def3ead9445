import { UserError } from '../../util/errors.js';
import { failWith } from '../api.js';
import { hasArtifactService, listCurrentArtifacts, ownArtifacts } from '../artifacts/service.js';
import { fail } from '../log.js';
import { postComment } from '../publish/comment.js';
import { gate, publishResults } from '../publish/results.js';
import type { Step } from '../run.js';
import { collectLegs } from './collect.js';
import { mergeLegs } from './merge.js';
import { relayMode } from './relay.js';

const NO_SERVICE =
  '`mode: report` needs stored reports, and GitHub Enterprise Server has none. Use `mode: all` in each leg.';

/** Runs `mode: report`. On `workflow_run` it reports on the triggering run, unless this run has legs of its own. */
export async function reportMode(step: Step): Promise<void> {
  if (!hasArtifactService()) throw new UserError(NO_SERVICE);
  const artifacts = await listCurrentArtifacts(step).catch(
    failWith("This run's reports could not be listed.", 'actions: read'),
  );
  if (step.run.event === 'workflow_run' && ownArtifacts(artifacts).length === 0) return relayMode(step);

  const collected = await collectLegs(step, artifacts);
  // Under `fail-on: never` a leg may have built the default branch, which says nothing about the PR.
  if (step.run.event === 'pull_request_target' && collected.legs.some(({ file }) => !file.pull))
    step.run.pull = undefined;

  const verdict = await mergeLegs(step, collected);
  const problems = await postComment(step, verdict, step.inputs.name, step.inputs.comment);
  await publishResults(verdict, problems, collected.folder);
  if (verdict.failures?.length) fail(verdict.failures);
  else gate(verdict.legs);
}
