import { messageOf, UserError } from '../../util/errors.js';
import { listOf, quote } from '../../util/words.js';
import { listCurrentArtifacts } from '../artifacts/service.js';
import { warn } from '../log.js';
import { postComment } from '../publish/comment.js';
import { gate } from '../publish/gate.js';
import { setOutputs } from '../publish/outputs.js';
import { writeSummary } from '../publish/summary.js';
import type { Step } from '../step.js';
import { collectLegs, mergeLegs, NO_REPORT, requireAllRead, requireArtifactService } from './merge.js';

/** `mode: report`, in the run whose legs it merges. */
export async function reportMode(step: Step): Promise<void> {
  requireArtifactService();
  const artifacts = await listCurrentArtifacts().catch((error: unknown) => {
    throw new UserError(`This run's reports could not be listed: ${messageOf(error)}\nRe-run the job.`);
  });
  const collected = await collectLegs(step, artifacts);
  if (collected.legs.length === 0) {
    requireAllRead(collected);
    throw new UserError(NO_REPORT);
  }

  const verdict = await mergeLegs(step, collected);
  const { absentLegs = [] } = verdict.options;
  if (absentLegs.length > 0)
    warn(`Not reported: ${listOf(absentLegs.map(quote), 10)}. Check why those jobs stored no report.`);
  const problems = await postComment(step, verdict, step.inputs.name, step.inputs.comment);
  await writeSummary(verdict, problems);
  await setOutputs(verdict, collected.folder);
  requireAllRead(collected);
  gate(verdict.legs);
}
