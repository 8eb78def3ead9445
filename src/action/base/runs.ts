import { context } from '@actions/github';
import { entryOf } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { quote } from '../../util/words.js';
import { explain, statusOf } from '../api.js';
import { type Artifact, listByName, type Listed, listRunArtifacts } from '../artifacts/service.js';
import type { Step } from '../step.js';

export const RUNS_PER_PAGE = 100;

export interface PastRun {
  id: number;
  event: string;
  commit: string;
  /** For a merge queue entry, the branch that it is for. GitHub gives a tag's name here too. */
  branch: string;
}

type Filter = { head_sha: string } | { event: string; branch?: string };

/** The earlier runs of one workflow in this repository, and what they stored. Each question is put to GitHub once. */
export class PastRuns {
  readonly #step: Step;
  readonly #workflow: string;
  readonly #runs = new Map<string, Promise<PastRun[]>>();
  readonly #named = new Map<string, Promise<Listed[]>>();

  constructor(step: Step, workflow: string) {
    this.#step = step;
    this.#workflow = workflow;
  }

  /** The latest page of them. */
  matching(filter: Filter): Promise<PastRun[]> {
    return entryOf(this.#runs, JSON.stringify(filter), () => this.#list(filter));
  }

  /** These may be of any workflow and event. Newest run first. */
  thatStored(name: string, maxPages?: number): Promise<Listed[]> {
    return entryOf(this.#named, name, async () => {
      const listed = await listByName(this.#step, name, maxPages).catch(cannotRead);
      return listed.map((each) => ({ ...each, branch: branchOf(each.branch) })).sort((a, b) => b.runId - a.runId);
    });
  }

  artifactsOf({ id }: PastRun): Promise<Artifact[]> {
    return listRunArtifacts(this.#step, id).catch((error: unknown) =>
      statusOf(error) === 404 ? [] : cannotRead(error),
    );
  }

  async isBranch(name: string): Promise<boolean> {
    try {
      await this.#step.api.rest.git.getRef({ ...context.repo, ref: `heads/${name}` });
      return true;
    } catch (error) {
      if (statusOf(error) === 404) return false;
      throw new UserError(`The branch of a report could not be looked up. ${explain(error, 'contents: read')}`);
    }
  }

  /** A fork's run is stored in this repository too, and may call its branch `main`. */
  async #list(filter: Filter): Promise<PastRun[]> {
    try {
      const query = { ...context.repo, workflow_id: this.#workflow, per_page: RUNS_PER_PAGE, ...filter };
      const { data } = await this.#step.api.rest.actions.listWorkflowRuns(query);
      return data.workflow_runs
        .filter((run) => run.head_repository?.id === run.repository.id)
        .map(({ id, event, head_sha: commit, head_branch: branch }) => ({
          id,
          event,
          commit,
          branch: branchOf(branch),
        }));
    } catch (error) {
      if (statusOf(error) !== 404) return cannotRead(error);
      throw new UserError(
        `GitHub knows no workflow ${quote(this.#workflow)} here. Set \`base-workflow\` to the file that runs fatcheck on pushes.`,
      );
    }
  }
}

function branchOf(headBranch: string | null): string {
  return headBranch?.replace(/^gh-readonly-queue\/(.+)\/pr-\d+-\w+$/, '$1') ?? '';
}

function cannotRead(error: unknown): never {
  throw new UserError(`The base's reports could not be looked up. ${explain(error, 'actions: read')}`);
}
