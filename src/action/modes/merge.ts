import { byText } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { hasArtifactService } from '../artifacts/service.js';
import { findAbsentLegs } from '../base/absent-legs.js';
import { warn } from '../log.js';
import { type Verdict, verdictOf } from '../publish/verdict.js';
import type { Step } from '../step.js';
import type { Collected } from './collect.js';

export function requireArtifactService(): void {
  if (hasArtifactService()) return;
  throw new UserError(
    '`mode: report` needs stored reports, and GitHub Enterprise Server has none. Use `mode: all` in each leg.',
  );
}

/** One verdict for all legs, in which those without a readable report show as not reported. */
export async function mergeLegs(step: Step, { legs, unreadable, keys }: Collected): Promise<Verdict> {
  const absentLegs = unreadable.map(({ name }) => name);
  const notes = unreadable.map(({ problem }) => problem);
  try {
    absentLegs.push(
      ...(await findAbsentLegs(
        step,
        legs.map(({ file }) => file),
        keys,
      )),
    );
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const problem = `A leg that only the base had would not be noticed. ${error.message}`;
    warn(problem);
    notes.push(problem);
  }
  return verdictOf(
    step,
    legs.map(({ leg }) => leg),
    { absentLegs: absentLegs.sort(byText), notes },
  );
}
