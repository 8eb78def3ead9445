import { context } from '@actions/github';
import { entryOf } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { type Api, explain, statusOf } from '../api.js';

const MAX_COMPARISONS = 16;

export interface Ancestor {
  commit: string;
  /** How many commits before the start it is. */
  distance: number;
}

interface Comparison {
  mergeBase?: string;
  distance: number;
}

/** What came before one commit. Each question is put to GitHub once. */
export class Ancestry {
  readonly #api: Api;
  readonly #start: string;
  #line?: Promise<Ancestor[]>;
  readonly #comparisons = new Map<string, Promise<Comparison>>();

  constructor(api: Api, start: string) {
    this.#api = api;
    this.#start = start;
  }

  /** The start and its first parents, nearest first. One page of commits may hold few, if large branches were merged. */
  line(): Promise<Ancestor[]> {
    return (this.#line ??= this.#listLine());
  }

  /**
   * The ancestors among commits that one branch was at, which are given newest first, however far back they are.
   * Those that came after the start branched off are skipped by halving.
   */
  async *among(commits: string[]): AsyncGenerator<Ancestor> {
    if (commits.length === 0) return;
    const { mergeBase: branchPoint } = await this.#compare(commits[0]!);
    const isLater = async (commit: string): Promise<boolean> =>
      commit !== branchPoint && (await this.#compare(commit)).mergeBase === branchPoint;

    let [first, end] = [0, branchPoint === commits[0] ? 0 : commits.length];
    while (first < end) {
      const middle = Math.floor((first + end) / 2);
      if (await isLater(commits[middle]!)) first = middle + 1;
      else end = middle;
    }
    // A merge queue entry that failed, or what a force-push dropped, is among them and is no ancestor.
    for (const commit of commits.slice(first)) {
      if (this.#comparisons.size >= MAX_COMPARISONS && !this.#comparisons.has(commit)) return;
      const { mergeBase, distance } = await this.#compare(commit);
      if (mergeBase === commit) yield { commit, distance };
    }
  }

  async #listLine(): Promise<Ancestor[]> {
    const reply = await this.#api.rest.repos
      .listCommits({ ...context.repo, sha: this.#start, per_page: 100 })
      .catch(unlessGone);
    const parents = new Map(reply?.data.map(({ sha, parents }) => [sha, parents[0]?.sha]));
    const line: Ancestor[] = [];
    for (let commit: string | undefined = this.#start; commit; commit = parents.get(commit))
      line.push({ commit, distance: line.length });
    return line;
  }

  #compare(commit: string): Promise<Comparison> {
    return entryOf(this.#comparisons, commit, async () => {
      const query = { ...context.repo, basehead: `${commit}...${this.#start}`, per_page: 1 };
      const reply = await this.#api.rest.repos.compareCommitsWithBasehead(query).catch(unlessGone);
      return { mergeBase: reply?.data.merge_base_commit.sha, distance: reply?.data.ahead_by ?? 0 };
    });
  }
}

/** A commit from before a force-push may be gone. */
function unlessGone(error: unknown): undefined {
  if (statusOf(error) === 404) return undefined;
  throw new UserError(
    `The base has no report, and its ancestors could not be listed. ${explain(error, 'contents: read')}`,
  );
}
