import { context } from '@actions/github';
import { entryOf } from '../../util/collections.js';
import { type RunReply, unlessGone } from '../api.js';
import { type Artifact, listRunArtifacts } from '../artifacts/service.js';
import { type Step, workflowFile } from '../run.js';
import type { Problems } from './problems.js';

const MAX_PAGES = 10;

/** A run that may have stored a report. */
export interface Lead {
  id: number;
  commit: string;
  /** The run's branch or tag. For a merge queue entry, it is the branch that the entry is for. */
  branch: string;
}

export interface PastRun extends Lead {
  event: string;
}

/** Looks up one workflow's earlier runs in this repository, and their artifacts. Lists of runs are cached. */
export class PastRuns {
  isWorkflowUnknown = false;
  readonly #lists = new Map<string, Promise<PastRun[]>>();
  readonly #named = new Map<string, Promise<Lead[]>>();
  /** The runs fetched so far, by id. A run of a fork or of another workflow is stored as null. */
  readonly #byId = new Map<number, PastRun | null>();

  constructor(
    private readonly step: Step,
    private readonly workflow: string,
    private readonly problems: Problems,
  ) {}

  /** Lists the latest 100 runs that match. GitHub answers from a search index, which can lack a run for days. */
  matching(filter: { head_sha: string } | { branch: string }): Promise<PastRun[]> {
    return entryOf(this.#lists, JSON.stringify(filter), async () => {
      const query = { ...context.repo, workflow_id: this.workflow, per_page: 100, ...filter };
      const runs = await this.problems.attempt('actions: read', async () => {
        const reply = await this.step.api.rest.actions.listWorkflowRuns(query).catch(unlessGone);
        this.isWorkflowUnknown = !reply;
        return reply?.data.workflow_runs;
      });
      return runs?.flatMap((run) => this.#note(run) ?? []) ?? [];
    });
  }

  /** Lists the runs of any workflow that stored an artifact of this name, newest first, without forks' runs. */
  thatStored(name: string, maxPages = MAX_PAGES): Promise<Lead[]> {
    return entryOf(this.#named, name, async () => {
      const leads: Lead[] = [];
      for (let page = 1; page <= maxPages; page++) {
        const query = { ...context.repo, name, per_page: 100, page };
        const reply = await this.problems.attempt('actions: read', () =>
          this.step.api.rest.actions.listArtifactsForRepo(query),
        );
        for (const { workflow_run: run, expired } of reply?.data.artifacts ?? []) {
          if (!expired && run?.id && run.head_sha && run.head_repository_id === run.repository_id)
            leads.push({ id: run.id, commit: run.head_sha, branch: branchOf(run.head_branch) });
        }
        if (!reply || 100 * page >= reply.data.total_count) break;
      }
      return leads.sort((a, b) => b.id - a.id);
    });
  }

  /** Whether a run is cached, so that `byId` needs no API call for it. */
  knows({ id }: Lead): boolean {
    return this.#byId.has(id);
  }

  /** Looks up a run. Resolves to undefined unless it is of this workflow, in this repository. */
  async byId(lead: Lead): Promise<PastRun | undefined> {
    if (!this.knows(lead)) {
      const query = { ...context.repo, run_id: lead.id };
      const reply = await this.problems.attempt('actions: read', () =>
        this.step.api.rest.actions.getWorkflowRun(query),
      );
      if (reply && workflowFile(reply.data.path) === this.workflow) this.#note(reply.data);
      else if (reply) this.#byId.set(lead.id, null);
      else await this.matching({ head_sha: lead.commit });
    }
    return this.#byId.get(lead.id) ?? undefined;
  }

  artifactsOf({ id }: Lead): Promise<Artifact[] | undefined> {
    return this.problems.attempt('actions: read', () => listRunArtifacts(this.step, id));
  }

  async isBranch(name: string): Promise<boolean> {
    const getRef = (): Promise<unknown> =>
      this.step.api.rest.git.getRef({ ...context.repo, ref: `heads/${name}` }).catch(unlessGone);
    return Boolean(await this.problems.attempt('contents: read', getRef));
  }

  /** Caches a run, as null if it is a fork's. GitHub lists forks' runs too, and their branch may be called `main`. */
  #note({ id, event, head_sha: commit, head_branch: branch, ...reply }: RunReply): PastRun | null {
    const isOwn = reply.head_repository?.id === reply.repository.id;
    const run = isOwn ? { id, event, commit, branch: branchOf(branch) } : null;
    this.#byId.set(id, run);
    return run;
  }
}

function branchOf(headBranch?: string | null): string {
  return headBranch?.replace(/^gh-readonly-queue\/(.+)\/pr-\d+-\w+$/, '$1') ?? '';
}
