// Finds the runs whose reports can be a baseline. The search takes three calls if the base commit was built, and about
// twenty at most, because every matrix leg makes it and all workflows of a repository share 1,000 calls an hour.
import { distinct, groupBy } from '../../util/collections.js';
import type { LegFile } from '../artifacts/files.js';
import { formatName, isMarker, legKey, markerName, type Trigger, triggerOf } from '../artifacts/names.js';
import { newestFirst, type OwnArtifact, ownArtifacts } from '../artifacts/service.js';
import type { Step } from '../run.js';
import { type Ancestor, Ancestry } from './ancestry.js';
import type { Problems } from './problems.js';
import { type Lead, type PastRun, PastRuns } from './runs.js';

/** How many of the nearest commits have their runs listed even if the search by artifact name found none. */
const NEAR_COMMITS = 3;
/** How many pages to read when listing artifacts by a report's name. The list is long, as PRs use that name too. */
const REPORT_PAGES = 5;
const ATTEMPTS = [1, 2, 3];
/** How many runs that were found by their report's name may prove to be no baseline before that search stops. */
const MAX_MISSES = 3;

export type Search = NonNullable<LegFile['search']>;

export interface Candidate extends Ancestor {
  branch: string;
  trigger: Trigger;
  /** The commit's reports, of every leg, newest first. */
  reports: OwnArtifact[];
}

/** One tier of the search for a baseline, such as pushes to the base branch. Within a tier the nearest build wins. */
interface Rank {
  trigger: Trigger;
  /** The only branch whose builds are accepted. If absent, builds of any branch are. */
  only?: string;
  /** The branches whose builds are searched for however far back they are. */
  branches: string[];
}

/** Finds the stored reports of a commit and its ancestors, best baseline first. Forks' and PRs' runs never count. */
export class BaselineSearch {
  readonly key: string;
  readonly runs: PastRuns;
  readonly #ancestry: Ancestry;
  readonly #opened: Set<number>;

  constructor(
    private readonly step: Step,
    private readonly search: Search,
    legName: string,
    problems: Problems,
  ) {
    this.key = legKey(legName);
    this.runs = new PastRuns(step, search.workflow, problems);
    this.#ancestry = new Ancestry(step.api, search.commit, problems);
    this.#opened = new Set([step.run.id]);
  }

  async *candidates(): AsyncGenerator<Candidate, undefined> {
    const { commit, branch } = this.search;
    const { defaultBranch } = this.step.run;
    const ranks: Rank[] = [
      ...(branch ? [{ trigger: 'push' as const, only: branch, branches: [branch] }] : []),
      { trigger: 'push', branches: branch === defaultBranch ? [] : [defaultBranch] },
      { trigger: 'occasional', branches: distinct([branch ?? defaultBranch, defaultBranch]) },
    ];
    for (const rank of ranks) {
      // Look in the base commit's runs, then in runs with a baseline marker artifact, then in runs with only a report.
      yield* this.#open(rank, { commit, distance: 0 }, await this.runs.matching({ head_sha: commit }));
      yield* this.#follow(rank, await this.#marked(rank), Infinity);
      yield* this.#follow(rank, await this.#unmarked(rank), MAX_MISSES);
    }
  }

  /** Whether a candidate is the base commit's own push build, so that no failed call can have hidden a better one. */
  isBest({ distance, trigger, branch }: Candidate): boolean {
    return distance === 0 && trigger === 'push' && branch === (this.search.branch ?? branch);
  }

  async #marked({ branches, trigger }: Rank): Promise<Lead[]> {
    const leads = [];
    for (const branch of branches) {
      const stored = await this.runs.thatStored(markerName(this.key, this.search.workflow, branch, trigger));
      leads.push(...stored.filter((lead) => lead.branch === branch));
    }
    return leads;
  }

  /** Finds runs by their report's name, because release 1.0.0 stored no markers and the upload of one can fail. */
  async #unmarked({ only, branches }: Rank): Promise<Lead[]> {
    const leads: Lead[] = [];
    for (const attempt of ATTEMPTS) {
      const name = formatName({ kind: 'report', key: this.key, attempt });
      leads.push(...(await this.runs.thatStored(name, attempt === 1 ? REPORT_PAGES : 1)));
    }
    // One list of a branch's runs saves looking up each run's event and workflow.
    for (const branch of branches)
      if (leads.some((lead) => lead.branch === branch)) await this.runs.matching({ branch });
    return leads.filter(({ branch }) => branch === (only ?? branch)).sort((a, b) => b.id - a.id);
  }

  /** Yields the reports of those given runs that built the base commit or an ancestor of it, nearest first. */
  async *#follow(rank: Rank, leads: Lead[], misses: number): AsyncGenerator<Candidate> {
    const byCommit = groupBy(leads, ({ commit }) => commit);
    const confirmed = async (commit: string): Promise<PastRun[]> => {
      const runs = [];
      for (const lead of byCommit.get(commit) ?? []) {
        const isFree = this.runs.knows(lead);
        const run = isFree || misses > 0 ? await this.runs.byId(lead) : undefined;
        if (run && isOfRank(run, rank)) runs.push(run);
        else if (!isFree) misses--;
      }
      return runs;
    };

    const line = await this.#ancestry.line();
    for (const ancestor of line) {
      const { commit, distance } = ancestor;
      const isGuess = !byCommit.has(commit) && distance < NEAR_COMMITS;
      yield* this.#open(rank, ancestor, await (isGuess ? this.runs.matching({ head_sha: commit }) : confirmed(commit)));
    }

    const onLine = new Set(line.map(({ commit }) => commit));
    for (const branch of rank.branches) {
      const far = [];
      for (const lead of leads) {
        if (lead.branch !== branch || onLine.has(lead.commit) || this.#opened.has(lead.id)) continue;
        if (!this.runs.knows(lead) || isOfRank(await this.runs.byId(lead), rank)) far.push(lead.commit);
      }
      for await (const ancestor of this.#ancestry.among(distinct(far))) {
        yield* this.#open(rank, ancestor, await confirmed(ancestor.commit));
        if (misses <= 0) return;
      }
    }
  }

  /** Yields the reports of the runs whose event and branch fit `rank`. An artifact's name alone proves nothing. */
  async *#open(rank: Rank, ancestor: Ancestor, runs: PastRun[]): AsyncGenerator<Candidate> {
    const trusted = runs.filter((run) => isOfRank(run, rank) && !this.#opened.has(run.id));
    for (const branch of distinct([...rank.branches, ...trusted.map((run) => run.branch)])) {
      const artifacts = [];
      for (const run of trusted.filter((each) => each.branch === branch)) {
        const stored = await this.runs.artifactsOf(run);
        if (stored) this.#opened.add(run.id);
        artifacts.push(...(stored ?? []));
      }
      const reports = newestFirst(ownArtifacts(artifacts).filter(({ kind }) => kind === 'report'));
      if (reports.length === 0) continue;
      // Runs of tags are left out. GitHub lists a tag as if it were a branch, but its run stores no baseline marker.
      const isKnown = rank.branches.includes(branch) || artifacts.some(({ name }) => isMarker(name));
      if (isKnown || (await this.runs.isBranch(branch))) yield { ...ancestor, branch, trigger: rank.trigger, reports };
    }
  }
}

/** Whether a run has the wanted event and branch. A PR opened from `main` has that branch too, but built a merge. */
function isOfRank(run: PastRun | undefined, { trigger, only }: Rank): boolean {
  return run !== undefined && triggerOf(run.event) === trigger && run.branch === (only ?? run.branch);
}
