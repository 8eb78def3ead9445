import type { Inventory } from '../../inventory/inventory.js';
import type { Report } from '../../report/report.js';
import { UserError } from '../../util/errors.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { hasArtifactService } from '../artifacts/service.js';
import type { Step } from '../run.js';
import { chooseBaseCommit } from './commit.js';
import { givenBaseline, type Head } from './given.js';
import { NoBaselineError, warned } from './problems.js';
import { storedBaseline } from './stored.js';

const NO_SERVICE =
  'Reports are not stored on GitHub Enterprise Server. Set `baseline` to a report or a build of the base.';

/** What the head is compared with, and what leg.json records of the search for it. */
export interface Baseline extends Pick<LegFile, 'base' | 'search' | 'notes' | 'history' | 'wholeAt' | 'isOutOfReach'> {
  build?: Inventory | Report;
  /** Reports of earlier builds with intact copies of the files that are damaged in the baseline, nearest first. */
  standIns?: Report[];
}

/** Finds the baseline. A failure becomes a note, so that the build is still checked and the comment written. */
export async function findBaseline(step: Step, built: string, head: Head): Promise<Baseline> {
  try {
    if (step.inputs.baseline.length > 0) return await givenBaseline(step.inputs.baseline, head);
    if (!hasArtifactService()) return { notes: [NO_SERVICE] };
    return await storedBaseline(step, await chooseBaseCommit(step, built), head.inventory);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { isOutOfReach: !(error instanceof NoBaselineError), notes: warned([error.message]) };
  }
}
