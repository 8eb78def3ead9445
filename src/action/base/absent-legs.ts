import { reopen } from '../../assess.js';
import { UserError } from '../../util/errors.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { readStoredLeg } from '../artifacts/read.js';
import { MERGE_BASE } from '../inputs.js';
import { changedTargetsOf } from '../publish/results.js';
import type { Step } from '../run.js';
import { chooseBaseCommit } from './commit.js';
import { Problems } from './problems.js';
import { BaselineSearch } from './search.js';

/** A leg with no current report, and the targets that an earlier report of it had. */
export interface AbsentLeg {
  name: string;
  targets: string[];
}

/**
 * Returns the legs that the baseline's commit had and this run lacks. `present` holds the keys of this run's legs.
 * Throws a UserError if a failed call to GitHub may have hidden a leg.
 */
export async function findAbsentLegs(step: Step, files: LegFile[], present: Set<string>): Promise<AbsentLeg[]> {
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
