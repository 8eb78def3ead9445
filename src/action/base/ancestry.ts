import { context } from '@actions/github';
import { entryOf, once } from '../../util/collections.js';
import { messageOf } from '../../util/errors.js';
import type { Api } from '../api.js';
import type { Problems } from './problems.js';

const MAX_COMPARISONS = 16;

export interface Ancestor {
  commit: string;
  /** The number of commits between this ancestor and the commit at which the search began. */
  distance: number;
}

interface Divergence {
  mergeBase: string;
  distance: number;
}

/** Finds the ancestors of the commit `start` through GitHub's API, and caches the replies. */
export class Ancestry {
  readonly #comparisons = new Map<string, Promise<Divergence | undefined>>();

  constructor(
    private readonly api: Api,
    private readonly start: string,
    private readonly problems: Problems,
  ) {}

  /** Lists `start` and its first parents, nearest first. It reads 100 commits, so large merges shorten the list. */
  readonly line = once(async (): Promise<Ancestor[]> => {
    const query = { ...context.repo, sha: this.start, per_page: 100 };
    const reply = await this.problems.attempt('contents: read', () => this.api.rest.repos.listCommits(query));
    const parents = new Map(reply?.data.map(({ sha, parents }) => [sha, parents[0]?.sha]));
    const line: Ancestor[] = [];
    for (let commit: string | undefined = this.start; commit; commit = parents.get(commit))
      line.push({ commit, distance: line.length });
    return line;
  });

  /** Yields those of `commits` that are ancestors of `start`. They must be of one branch, newest first. */
  async *among(commits: string[]): AsyncGenerator<Ancestor> {
    // Each commit is tested, since one from a failed merge queue entry, or dropped by a force-push, is no ancestor.
    for (const commit of await this.#withoutLater(commits)) {
      if (this.#comparisons.size >= MAX_COMPARISONS && !this.#comparisons.has(commit)) return;
      const comparison = await this.#compare(commit);
      if (comparison?.mergeBase === commit) yield { commit, distance: comparison.distance };
    }
  }

  /** Drops the commits that were made on their branch after `start` branched off it, by binary search. */
  async #withoutLater(commits: string[]): Promise<string[]> {
    let rest = commits;
    let branchPoint: string | undefined;
    for (let end = rest.length; end > 0 && this.#comparisons.size < MAX_COMPARISONS;) {
      const middle = branchPoint ? Math.floor(end / 2) : 0;
      const mergeBase = (await this.#compare(rest[middle]!))?.mergeBase;
      branchPoint ??= mergeBase;
      if (!mergeBase) [rest, end] = [rest.toSpliced(middle, 1), end - 1];
      else if (mergeBase !== branchPoint || rest[middle] === branchPoint) end = middle;
      else [rest, end] = [rest.slice(middle + 1), end - middle - 1];
    }
    return rest;
  }

  #compare(commit: string): Promise<Divergence | undefined> {
    return entryOf(this.#comparisons, commit, async () => {
      const query = { ...context.repo, basehead: `${commit}...${this.start}`, per_page: 1 };
      const reply = await this.problems.attempt('contents: read', () =>
        this.api.rest.repos.compareCommitsWithBasehead(query).catch(unlessUnrelated),
      );
      return reply && { mergeBase: reply.data.merge_base_commit.sha, distance: reply.data.ahead_by };
    });
  }
}

/** A handler for `catch` that ignores GitHub's error for two commits with no shared history, as after a rewrite. */
function unlessUnrelated(error: unknown): undefined {
  if (!/no common ancestor/i.test(messageOf(error))) throw error;
}
