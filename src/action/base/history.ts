import { context } from '@actions/github';
import { UserError } from '../../util/errors.js';
import { quote } from '../../util/words.js';
import { explain, statusOf } from '../api.js';
import { listRunArtifacts, newestFirst, type OwnArtifact, ownArtifacts } from '../artifacts/service.js';
import type { Step } from '../step.js';

const PUSH_EVENTS = ['push', 'merge_group'];
/** Nightly and manual runs often build other targets than pushes do. */
const FALLBACK_EVENTS = ['schedule', 'workflow_dispatch'];

// All workflows of a repository share 1,000 calls an hour, and every matrix leg makes this search.
const COMMITS_ASKED_SINGLY = 8;
const MAX_RUNS_OPENED = 16;

export interface Search {
  commit: string;
  workflow: string;
}

export interface CommitReports {
  commit: string;
  /** First-parent steps from where the search began. */
  distance: number;
  /** Of every leg, newest first. */
  reports: OwnArtifact[];
}

type WorkflowRun = Awaited<ReturnType<Step['api']['rest']['actions']['listWorkflowRuns']>>['data']['workflow_runs'][0];

/** The trusted reports of a commit, and then of each ancestor. Throws a UserError that says why it cannot go on. */
export async function* reportsAlong(step: Step, { commit: start, workflow }: Search): AsyncGenerator<CommitReports> {
  let latestRuns: WorkflowRun[] | undefined;
  let opened = 0;
  let distance = 0;
  for await (const commit of firstParents(step, start)) {
    const runs =
      distance < COMMITS_ASKED_SINGLY
        ? await listRuns(step, workflow, { head_sha: commit })
        : (latestRuns ??= await listLatestRuns(step, workflow));
    const reports = [];
    for (const run of trustedRuns(step, runs, commit).slice(0, MAX_RUNS_OPENED - opened)) {
      opened++;
      reports.push(...ownArtifacts(await listRunArtifacts(step, run.id).catch(cannotRead)));
    }
    yield { commit, distance, reports: newestFirst(reports.filter(({ kind }) => kind === 'report')) };
    if (opened === MAX_RUNS_OPENED) return;
    distance++;
  }
}

/** A fork's run is stored in this repository too, and a PR opened from `main` has the `head_sha` of `main`. */
function trustedRuns(step: Step, runs: WorkflowRun[], commit: string): WorkflowRun[] {
  const own = runs.filter(
    (run) => run.head_sha === commit && run.head_repository?.id === run.repository.id && run.id !== step.run.id,
  );
  const pushes = own.filter(({ event }) => PUSH_EVENTS.includes(event));
  const trusted = pushes.length > 0 ? pushes : own.filter(({ event }) => FALLBACK_EVENTS.includes(event));
  return trusted.toSorted((a, b) => Date.parse(b.created_at) - Date.parse(a.created_at));
}

async function* firstParents({ api }: Step, start: string): AsyncGenerator<string> {
  yield start;
  const commits = await api.rest.repos.listCommits({ ...context.repo, sha: start, per_page: 100 }).then(
    ({ data }) => data,
    (error: unknown) => {
      // The commit before a force-push may be gone.
      if (statusOf(error) === 404) return [];
      throw new UserError(
        `The base has no report, and its ancestors could not be listed. ${explain(error, 'contents: read')}`,
      );
    },
  );
  const parents = new Map(commits.map(({ sha, parents }) => [sha, parents[0]?.sha]));
  for (let commit = parents.get(start); commit; commit = parents.get(commit)) yield commit;
}

async function listLatestRuns(step: Step, workflow: string): Promise<WorkflowRun[]> {
  const runs = [];
  for (const event of [...PUSH_EVENTS, ...FALLBACK_EVENTS]) runs.push(...(await listRuns(step, workflow, { event })));
  return runs;
}

async function listRuns(
  step: Step,
  workflow: string,
  filter: { head_sha: string } | { event: string },
): Promise<WorkflowRun[]> {
  try {
    const query = { ...context.repo, workflow_id: workflow, per_page: 100, ...filter };
    return (await step.api.rest.actions.listWorkflowRuns(query)).data.workflow_runs;
  } catch (error) {
    if (statusOf(error) !== 404) return cannotRead(error);
    throw new UserError(
      `GitHub knows no workflow ${quote(workflow)} here. Set \`base-workflow\` to the file that runs fatcheck on pushes.`,
    );
  }
}

function cannotRead(error: unknown): never {
  throw new UserError(`The base's reports could not be looked up. ${explain(error, 'actions: read')}`);
}
