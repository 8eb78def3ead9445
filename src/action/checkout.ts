import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { context } from '@actions/github';
import { distinct } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { failWith, unlessGone } from './api.js';
import { MERGE_BASE } from './inputs.js';
import { isOutside } from './paths.js';
import type { Pull, Step } from './run.js';

const PULL_NOT_BUILT =
  'Nothing shows that this PR was built, so the result says nothing about it. On ' +
  '`pull_request_target`, actions/checkout takes the default branch. Build on `pull_request`, and comment on forks ' +
  'through `workflow_run`. If another job did build the head of the PR, set `base-ref: merge-base`.';

/** How many checked-out commits are looked up to find the PR's merge. Some may be of other repositories. */
const MAX_LOOKUPS = 3;

/**
 * Returns the commit of a PR that was built, which is its head or a test merge. GITHUB_SHA does not follow a custom
 * checkout. Throws a UserError if nothing shows that the PR was built.
 */
export async function builtCommitOf(step: Step, pull: Pull, scanned: string[]): Promise<string> {
  const { inputs, run } = step;
  const commits = checkedOutCommits(scanned);
  if (run.event !== 'pull_request_target') {
    if (inputs.baseRef === MERGE_BASE) return pull.head;
    return commits.find((commit) => commit === pull.head || commit === run.sha) ?? run.sha;
  }

  if (commits.includes(pull.head)) return pull.head;
  for (const commit of commits.filter((each) => each !== run.sha).slice(0, MAX_LOOKUPS)) {
    if (await isTestMerge(step, pull, commit)) return commit;
  }
  // With nothing scanned on disk, a checkout of the default branch only supplies the config, and was not built.
  const builtHere = scanned.length > 0 && commits.includes(run.sha);
  if (inputs.baseRef === MERGE_BASE && !builtHere) return pull.head;
  throw new UserError(PULL_NOT_BUILT);
}

/** Whether a commit is GitHub's test merge of the PR. A commit of another repository gives a 404, and so false. */
async function isTestMerge({ api }: Step, pull: Pull, commit: string): Promise<boolean> {
  const reply = await api.rest.git
    .getCommit({ ...context.repo, commit_sha: commit })
    .catch(unlessGone)
    .catch(
      failWith(
        'The checked-out commit could not be looked up, so nothing shows that this PR was built.',
        'contents: read',
      ),
    );
  return reply?.data.parents[1]?.sha === pull.head;
}

/** Lists the commits checked out in the scanned files' parent folders, the workspace, and two levels below it. */
function checkedOutCommits(scanned: string[]): string[] {
  const around = [];
  for (const path of scanned) {
    for (let folder = path; !isOutside(folder) && folder !== resolve(); folder = dirname(folder)) around.push(folder);
  }
  const children = foldersIn(resolve());
  const folders = distinct([...around, resolve(), ...children, ...children.flatMap(foldersIn)]);
  return distinct(folders.flatMap((folder) => headOf(folder) ?? []));
}

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name !== '.git')
      .map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}

/** Reads a checkout's commit without git, which a container may lack. */
function headOf(folder: string): string | undefined {
  const read = (name: string): string => readFileSync(join(folder, '.git', name), 'utf8').trim();
  try {
    const head = read('HEAD');
    return head.startsWith('ref: ') ? read(head.slice(5)) : head;
  } catch {
    return undefined;
  }
}
