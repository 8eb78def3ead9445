import { byText } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { listOf, quote } from '../../util/words.js';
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

/** One verdict for all legs, in which those without a current, readable report show as not reported. */
export async function mergeLegs(step: Step, collected: Collected): Promise<Verdict> {
  const { legs, unreadable, keys, silentJobs, jobsProblem } = collected;
  const ofBase = await findAbsentLegs(
    step,
    legs.map(({ file }) => file),
    keys,
  );
  const named = [...unreadable.map(({ name }) => name), ...collected.stale.map(({ name }) => name), ...ofBase.names];
  // A job's name tells more, and mostly holds the leg's.
  const unnamed = named.filter((name) => !silentJobs.some((job) => wordsOf(job).includes(wordsOf(name))));
  const absentLegs = [...silentJobs, ...unnamed].sort(byText);

  const problems = [
    ...(jobsProblem ? [`A leg that failed or stored nothing would not be noticed. ${jobsProblem}`] : []),
    ...(ofBase.problem ? [`A leg that only the base had would not be noticed. ${ofBase.problem}`] : []),
  ];
  for (const problem of problems) warn(problem);
  if (absentLegs.length > 0)
    warn(`Not reported: ${listOf(absentLegs.map(quote), 10)}. Check why those jobs stored no report.`);
  return verdictOf(
    step,
    legs.map(({ leg }) => leg),
    {
      absentLegs,
      mayLackLegs: Boolean(jobsProblem),
      notes: [...unreadable.map(({ problem }) => problem), ...problems],
    },
  );
}

function wordsOf(name: string): string {
  return ` ${name.replace(/[\s(),/]+/g, ' ').trim()} `;
}
