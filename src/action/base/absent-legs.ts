import { messageOf, UserError } from '../../util/errors.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { legiblePart, legKey } from '../artifacts/names.js';
import { readLegFile } from '../artifacts/read.js';
import type { OwnArtifact } from '../artifacts/service.js';
import { MERGE_BASE } from '../inputs.js';
import type { Step } from '../step.js';
import { chooseBaseCommit } from './commit.js';
import { Problems } from './problems.js';
import { BaselineSearch, type Search } from './search.js';

const MAX_DOWNLOADS = 10;

/**
 * The names of the legs that the nearest base with reports had, and whose keys are not in `present`.
 * The search begins where the legs' did, unless this step's inputs say otherwise.
 */
export async function findAbsentLegs(
  step: Step,
  files: LegFile[],
  present: Set<string>,
): Promise<{ names: string[]; problem?: string }> {
  const guide = files.find(({ search, base }) => search && base) ?? files.find(({ search }) => search);
  if (!guide?.search) return { names: [] };
  const { baseRef, baseWorkflow } = step.inputs;
  let search: Search = { ...guide.search, workflow: baseWorkflow ?? guide.search.workflow };
  try {
    if (baseRef && baseRef !== MERGE_BASE) {
      const { commit, ref } = await chooseBaseCommit(step, step.run.sha);
      search = { ...search, commit, branch: ref };
    }
  } catch (error) {
    return { names: [], problem: messageOf(error) };
  }
  const problems = new Problems();
  for await (const { reports } of new BaselineSearch(step, search, legKey(guide.name), problems).candidates()) {
    const absent = new Map(reports.filter(({ key }) => !present.has(key)).map((report) => [report.key, report]));
    return { names: await namesOf(step, [...absent.values()]) };
  }
  return { names: [], problem: problems.messages[0] };
}

/** A name that an artifact's cannot spell, such as `gfx90a:xnack-`, is only inside the artifact. */
async function namesOf(step: Step, artifacts: OwnArtifact[]): Promise<string[]> {
  const names = [];
  let downloads = 0;
  for (const artifact of artifacts) {
    let name = legiblePart(artifact.key);
    try {
      if (legKey(name) !== artifact.key && downloads++ < MAX_DOWNLOADS) name = (await readLegFile(step, artifact)).name;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    names.push(name);
  }
  return names;
}
