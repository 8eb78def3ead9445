import { context } from '@actions/github';
import { entryOf } from '../../util/collections.js';
import { unlessGone } from '../api.js';
import { type Artifact, listByName, listRunArtifacts } from '../artifacts/service.js';
import { workflowFile } from '../run.js';
import type { Step } from '../step.js';
import type { Problems } from './problems.js';

/** A run that may have stored a report. */
export interface Lead {
  id: number;
  commit: string;
  /** For a merge queue entry, the branch that it is for. GitHub gives a tag's name here too. */
  branch: string;
}

export interface PastRun extends Lead {
  event: string;
}

interface RunReply {
  id: number;
  event: string;
  path: string;
  head_sha: string;
  head_branch: string | null;
  repository: { id: number };
  head_repository: { id: number } | null;
}

/** The earlier runs of one workflow in this repository, and what they stored. Each list is asked for once. */
export class PastRuns {
  /** GitHub knows no such workflow. */
  isUnknown = false;
  readonly #lists = new Map<string, Promise<PastRun[]>>();
  readonly #named = new Map<string, Promise<Lead[]>>();
  /** Null for a run of a fork or of another workflow. */
  readonly #byId = new Map<number, PastRun | null>();

  constructor(
    private readonly step: Step,
    private readonly workflow: string,
    private readonly problems: Problems,
  ) {}

  /** The latest hundred. GitHub answers this from a search index, which can lack a run for days. */
  matching(filter: { head_sha: string } | { branch: string }): Promise<PastRun[]> {
    return entryOf(this.#lists, JSON.stringify(filter), async () => {
      const query = { ...context.repo, workflow_id: this.workflow, per_page: 100, ...filter };
      const reply = await this.#ask(async () => {
        const known = await this.step.api.rest.actions.listWorkflowRuns(query).catch(unlessGone);
        this.isUnknown = !known;
        return known;
      });
      return reply?.data.workflow_runs.flatMap((run) => this.#note(run) ?? []) ?? [];
    });
  }

  /** These may be of any workflow and event. Newest first. */
  thatStored(name: string, maxPages?: number): Promise<Lead[]> {
    return entryOf(this.#named, name, async () => {
      const leads = (await this.#ask(() => listByName(this.step, name, maxPages))) ?? [];
      return leads.map((lead) => ({ ...lead, branch: branchOf(lead.branch) })).sort((a, b) => b.id - a.id);
    });
  }

  /** Whether `byId` takes no call. */
  knows({ id }: Lead): boolean {
    return this.#byId.has(id);
  }

  /** Undefined unless it is a run of this workflow, in this repository. */
  async byId(lead: Lead): Promise<PastRun | undefined> {
    if (!this.knows(lead)) {
      const query = { ...context.repo, run_id: lead.id };
      const reply = await this.#ask(() => this.step.api.rest.actions.getWorkflowRun(query));
      if (reply && workflowFile(reply.data.path) === this.workflow) this.#note(reply.data);
      else if (reply) this.#byId.set(lead.id, null);
      else await this.matching({ head_sha: lead.commit });
    }
    return this.#byId.get(lead.id) ?? undefined;
  }

  artifactsOf({ id }: Lead): Promise<Artifact[] | undefined> {
    return this.#ask(() => listRunArtifacts(this.step, id));
  }

  async isBranch(name: string): Promise<boolean> {
    const getRef = (): Promise<unknown> =>
      this.step.api.rest.git.getRef({ ...context.repo, ref: `heads/${name}` }).catch(unlessGone);
    return Boolean(await this.problems.around('The branch of a report', 'contents: read', getRef));
  }

  /** A fork's run is stored in this repository too, and may call its branch `main`. */
  #note({ id, event, head_sha: commit, head_branch: branch, ...reply }: RunReply): PastRun | null {
    const isOwn = reply.head_repository?.id === reply.repository.id;
    const run = isOwn ? { id, event, commit, branch: branchOf(branch) } : null;
    this.#byId.set(id, run);
    return run;
  }

  #ask<T>(call: () => Promise<T>): Promise<T | undefined> {
    return this.problems.around("The base's reports", 'actions: read', call);
  }
}

function branchOf(headBranch: string | null): string {
  return headBranch?.replace(/^gh-readonly-queue\/(.+)\/pr-\d+-\w+$/, '$1') ?? '';
}
