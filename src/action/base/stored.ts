// The baseline from the reports that earlier runs stored.
import { isDamaged, mend } from '../../compare/mend.js';
import type { Inventory } from '../../inventory/inventory.js';
import { UserError } from '../../util/errors.js';
import { shortCommit } from '../../util/words.js';
import { legKey } from '../artifacts/names.js';
import { readStoredLeg, type StoredLeg } from '../artifacts/read.js';
import { hasDeviceCode } from '../artifacts/store.js';
import type { Step } from '../step.js';
import { howToStore } from './advice.js';
import { Problems } from './problems.js';
import { BaselineSearch, type Candidate, type Search } from './search.js';

/** Reports that are fetched for one baseline. Each takes three calls. */
const MAX_DOWNLOADS = 6;

export interface StoredBuild extends StoredLeg {
  candidate: Candidate;
}

/** An earlier build, and the files of a later one that were whole in it. */
export interface StandIn {
  build: StoredBuild;
  paths: string[];
}

export class StoredBuilds {
  readonly problems = new Problems();
  /** A note for each build that was passed over because it had no GPU code. */
  readonly passedOver: string[] = [];
  readonly search: BaselineSearch;
  readonly #builds: AsyncGenerator<StoredBuild, undefined>;
  #downloads = 0;

  constructor(
    private readonly step: Step,
    private readonly start: Search,
  ) {
    this.search = this.#searchFrom(start.commit);
    this.#builds = this.#usable(this.search);
  }

  /** The nearest usable build that has not been given yet. */
  async next(): Promise<StoredBuild | undefined> {
    return (await this.#builds.next()).value;
  }

  /** Returns the nearest builds in which the damaged files of `nearest` were whole. */
  async standInsFor(nearest: StoredBuild): Promise<StandIn[]> {
    const standIns: StandIn[] = [];
    // Where it noted them itself, they are found at once, however long the damage has lasted.
    const noted = nearest.wholeAt && [...nearest.wholeAt];
    let inventory: Inventory = nearest.report;
    while (inventory.files.some(isDamaged) && noted?.length !== 0) {
      const build = noted ? (await this.#usable(this.#searchFrom(noted.shift()!)).next()).value : await this.next();
      if (!build) break;
      const { mended, paths } = mend(inventory, build.report);
      inventory = mended;
      if (paths.length > 0) standIns.push({ build, paths });
      // What a sound build lacks was damaged from the start.
      if (!build.report.files.some(isDamaged)) break;
    }
    return standIns;
  }

  #searchFrom(commit: string): BaselineSearch {
    return new BaselineSearch(this.step, { ...this.start, commit }, legKey(this.step.inputs.name), this.problems);
  }

  async *#usable(search: BaselineSearch): AsyncGenerator<StoredBuild, undefined> {
    for await (const candidate of search.candidates()) {
      for (const artifact of candidate.reports.filter(({ key }) => key === legKey(this.step.inputs.name))) {
        if (this.#downloads++ >= MAX_DOWNLOADS) return;
        const commit = shortCommit(candidate.commit);
        try {
          const leg = await readStoredLeg(this.step, artifact);
          if (hasDeviceCode(leg.report)) yield { ...leg, candidate };
          else this.passedOver.push(`The report of ${commit} is not used, because that build had no GPU code.`);
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          const advice = `If a re-run does not help, a new baseline is needed. ${howToStore(this.start)}`;
          this.problems.messages.push(`The report of ${commit} could not be read. ${error.message} ${advice}`);
        }
      }
    }
  }
}
