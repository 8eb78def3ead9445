// Finds the runs whose reports can be a baseline. All workflows of a repository share 1,000 calls an hour and every
// matrix leg makes this search, so it takes few calls where the base was built, and a bounded number in any case.
import { distinct } from '../../util/collections.js';
import { formatName, isMarker, markerName, type Trigger, TRIGGERS } from '../artifacts/names.js';
import { type Listed, newestFirst, type OwnArtifact, ownArtifacts } from '../artifacts/service.js';
import type { Step } from '../step.js';
import { type Ancestor, Ancestry } from './ancestry.js';
import { type PastRun, PastRuns, RUNS_PER_PAGE } from './runs.js';

const NEAR_COMMITS = 4;
/** Commits that an artifact's name leads to, and commits of which only a run is known, which may have built nothing. */
const MAX_LEADS = 12;
const MAX_GUESSES = 12;
/** PRs store reports under the same name, so that list is long. */
const REPORT_PAGES = 5;

export interface Search {
  commit: string;
  workflow: string;
  /** The branch whose builds are preferred. */
  branch?: string;
}

export interface Candidate extends Ancestor {
  branch: string;
  trigger: Trigger;
  /** Of every leg, newest first. */
  reports: OwnArtifact[];
}

/** Builds that are equally good baselines, apart from their distance. */
interface Rank {
  trigger: Trigger;
  /** Absent: any branch. */
  only?: string;
  /** The branches whose builds are sought at any distance. */
  branches: string[];
}

/**
 * The trusted reports of a commit and its ancestors, best first. Those far back are found by the name of the leg `key`.
 * Throws a UserError that says why it cannot go on.
 */
export function candidatesFor(step: Step, search: Search, key: string): AsyncGenerator<Candidate> {
  return new BaselineSearch(step, search, key).candidates();
}

class BaselineSearch {
  readonly #step: Step;
  readonly #search: Search;
  readonly #key: string;
  readonly #ancestry: Ancestry;
  readonly #runs: PastRuns;
  readonly #opened: Set<number>;
  #leadsLeft = MAX_LEADS;
  #guessesLeft = MAX_GUESSES;

  constructor(step: Step, search: Search, key: string) {
    this.#step = step;
    this.#search = search;
    this.#key = key;
    this.#ancestry = new Ancestry(step.api, search.commit);
    this.#runs = new PastRuns(step, search.workflow);
    this.#opened = new Set([step.run.id]);
  }

  async *candidates(): AsyncGenerator<Candidate> {
    const { branch } = this.#search;
    const { defaultBranch } = this.#step.run;
    const ranks: Rank[] = [
      ...(branch ? [{ trigger: 'push' as const, only: branch, branches: [branch] }] : []),
      { trigger: 'push', branches: branch === defaultBranch ? [] : [defaultBranch] },
      { trigger: 'occasional', branches: distinct([branch ?? defaultBranch, defaultBranch]) },
    ];
    for (const rank of ranks) {
      yield* this.#near(rank);
      yield* this.#marked(rank);
      yield* this.#unmarked(rank);
    }
  }

  async *#near(rank: Rank): AsyncGenerator<Candidate> {
    yield* this.#open(rank, { commit: this.#search.commit, distance: 0 });
    for (const ancestor of (await this.#ancestry.line()).slice(1, NEAR_COMMITS)) yield* this.#open(rank, ancestor);
  }

  async *#marked(rank: Rank): AsyncGenerator<Candidate> {
    for (const branch of rank.branches) {
      const markers = await this.#runs.thatStored(markerName(this.#key, this.#search.workflow, branch, rank.trigger));
      yield* this.#follow(rank, markers, []);
    }
  }

  /** Release 1.0.0 stored no markers. Its first attempts are found by the report's own name, and the rest by run. */
  async *#unmarked(rank: Rank): AsyncGenerator<Candidate> {
    const pages: PastRun[][] = [];
    for (const event of TRIGGERS[rank.trigger]) {
      pages.push(await this.#runs.matching({ event, branch: event === 'push' ? rank.only : undefined }));
    }
    const runs = pages.flat().filter((run) => isOfRank(run, rank));
    const isPastPage = (runId: number): boolean =>
      pages.some((page) => page.length === RUNS_PER_PAGE && page.every(({ id }) => id > runId));

    const named = await this.#runs.thatStored(formatName({ kind: 'report', key: this.#key, attempt: 1 }), REPORT_PAGES);
    const leads = named.filter(
      ({ runId, branch }) =>
        runs.some(({ id }) => id === runId) || (rank.branches.includes(branch) && isPastPage(runId)),
    );
    yield* this.#follow(rank, leads, runs);
  }

  /** Opens the runs that may have a report, nearest first. `leads` are newest first. */
  async *#follow(rank: Rank, listed: Listed[], guesses: PastRun[]): AsyncGenerator<Candidate> {
    // One expired report is enough to tell why there is no baseline.
    const firstExpired = listed.find(({ expired }) => expired);
    const leads = listed.filter((lead) => !this.#opened.has(lead.runId) && (!lead.expired || lead === firstExpired));
    const line = await this.#ancestry.line();

    for (const ancestor of line) {
      const isHere = ({ commit }: { commit: string }): boolean => commit === ancestor.commit;
      const runs = guesses.filter((run) => isHere(run) && !this.#opened.has(run.id));
      if (leads.some(isHere) && this.#leadsLeft-- > 0) yield* this.#open(rank, ancestor);
      else if (runs.length > 0 && this.#guessesLeft-- > 0) yield* this.#open(rank, ancestor, runs);
    }

    const onLine = new Set(line.map(({ commit }) => commit));
    for (const branch of rank.branches) {
      const far = leads.filter((lead) => lead.branch === branch && !onLine.has(lead.commit));
      for await (const ancestor of this.#ancestry.among(distinct(far.map(({ commit }) => commit)))) {
        if (this.#leadsLeft-- <= 0) return;
        yield* this.#open(rank, ancestor);
      }
    }
  }

  /** Anything can store an artifact of any name, so only GitHub's word on the run makes a report trusted. */
  async *#open(rank: Rank, ancestor: Ancestor, known?: PastRun[]): AsyncGenerator<Candidate> {
    const ofCommit = known ?? (await this.#runs.matching({ head_sha: ancestor.commit }));
    const runs = ofCommit.filter((run) => run.commit === ancestor.commit && isOfRank(run, rank));
    for (const branch of distinct([...rank.branches, ...runs.map((run) => run.branch)])) {
      const artifacts = [];
      for (const run of runs.filter((each) => each.branch === branch && !this.#opened.has(each.id))) {
        this.#opened.add(run.id);
        artifacts.push(...(await this.#runs.artifactsOf(run)));
      }
      const reports = newestFirst(ownArtifacts(artifacts).filter(({ kind }) => kind === 'report'));
      if (reports.length === 0) continue;
      // A tag's run looks like a branch's, but stores no marker.
      const isKnown = rank.branches.includes(branch) || artifacts.some(({ name }) => isMarker(name));
      if (isKnown || (await this.#runs.isBranch(branch))) yield { ...ancestor, branch, trigger: rank.trigger, reports };
    }
  }
}

/** A PR that is opened from `main` has the commit and branch of `main`, but built a merge. */
function isOfRank({ event, branch }: PastRun, { trigger, only = branch }: Rank): boolean {
  return TRIGGERS[trigger].includes(event) && branch === only;
}
