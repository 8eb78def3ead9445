import { UserError } from '../../util/errors.js';
import { legiblePart, legKey } from '../artifacts/names.js';
import { readStoredLeg } from '../artifacts/read.js';
import type { OwnArtifact } from '../artifacts/service.js';
import type { Step } from '../step.js';
import { chooseBaseCommit, MERGE_BASE } from './commit.js';
import { reportsAlong, type Search } from './history.js';

const MAX_DOWNLOADS = 10;

/**
 * The names of the legs that the nearest base with reports had, and whose keys are not in `present`.
 * The search begins where the legs' did, unless this step's inputs say otherwise.
 */
export async function findAbsentLegs(step: Step, ofLegs: Search | undefined, present: Set<string>): Promise<string[]> {
  if (!ofLegs) return [];
  const { baseRef, baseWorkflow } = step.inputs;
  const commit = baseRef && baseRef !== MERGE_BASE ? (await chooseBaseCommit(step)).commit : ofLegs.commit;
  for await (const { reports } of reportsAlong(step, { commit, workflow: baseWorkflow ?? ofLegs.workflow })) {
    const legs = new Map(reports.filter(({ expired }) => !expired).map((report) => [report.key, report]));
    if (legs.size > 0)
      return namesOf(
        step,
        [...legs.values()].filter(({ key }) => !present.has(key)),
      );
  }
  return [];
}

/** A name that an artifact's cannot spell, such as `gfx90a:xnack-`, is only inside the artifact. */
async function namesOf(step: Step, artifacts: OwnArtifact[]): Promise<string[]> {
  const names = [];
  let downloads = 0;
  for (const artifact of artifacts) {
    let name = legiblePart(artifact.key);
    try {
      if (legKey(name) !== artifact.key && downloads++ < MAX_DOWNLOADS)
        name = (await readStoredLeg(step, artifact)).name;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    names.push(name);
  }
  return names;
}
