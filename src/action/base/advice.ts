// What a reader should know about the baseline that was found, or what to do when there is none.
import { context } from '@actions/github';
import { plural, quote, shortCommit } from '../../util/words.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { Step } from '../step.js';
import type { Candidate, Search } from './search.js';

export async function notesOnFound(step: Step, search: Search, found: Candidate): Promise<string[]> {
  const notes = [];
  if (found.commit !== search.commit) {
    notes.push(
      `The base ${shortCommit(search.commit)} has no usable report, so this compares with ${shortCommit(found.commit)}, ` +
        `${plural(found.distance, 'commit')} earlier. Growth, or any other change, may come from the commits between.`,
    );
    if (found.branch !== search.branch) notes.push(...(await adviceOnBranch(step, search)));
  }
  if (found.trigger === 'occasional') {
    notes.push(
      'The baseline is from a scheduled or manual run, since no push has one. It may have built other targets.',
    );
  }
  return notes;
}

export async function notesOnAbsence(step: Step, search: Search, expired: boolean): Promise<string[]> {
  const { name, retentionDays } = step.inputs;
  const named = name === DEFAULT_NAME ? '' : ` named ${quote(name)}`;
  const absence = `There is no baseline${named} for ${shortCommit(search.commit)} or a commit before it.`;
  if (expired) {
    const keep = retentionDays ? 'Raise or remove `retention-days`' : 'Add a `schedule` trigger';
    return [`${absence} The last one has expired. ${renewal(search)} ${keep}, so that this does not happen again.`];
  }
  const source =
    `One is stored each time ${quote(search.workflow)} runs on a push${search.branch ? ` to ${quote(search.branch)}` : ''}; ` +
    'if another workflow does that, set `base-workflow`. To compare before then, set `baseline` to an earlier build.';
  return [`${absence} ${source}`, ...(await adviceOnBranch(step, search))];
}

export function noteOnUnreadable(search: Search): string {
  return `A baseline was found but could not be read, so nothing is compared. ${renewal(search)}`;
}

function renewal({ workflow, branch }: Search): string {
  return `For a new one, push${branch ? ` to ${quote(branch)}` : ''} or start ${quote(workflow)} there by hand, and then update the PR or re-run this job.`;
}

/** For a PR whose base branch has stored nothing, and is not the default one. */
async function adviceOnBranch({ api, run }: Step, { branch, workflow }: Search): Promise<string[]> {
  if (!branch || branch !== run.pull?.base.ref || branch === run.defaultBranch) return [];
  const query = { ...context.repo, state: 'open', head: `${context.repo.owner}:${branch}`, per_page: 1 } as const;
  const isStacked = await api.rest.pulls.list(query).then(
    ({ data }) => data.length > 0,
    () => false,
  );
  const ownBaselines = `add it to \`on.push.branches\` in ${quote(workflow)}`;
  return [
    isStacked
      ? `This PR is stacked on ${quote(branch)}, the branch of another PR, and a PR's build is never a baseline. ` +
        `That PR's changes count as this one's until it is merged. To tell them apart sooner, ${ownBaselines}.`
      : `The branch ${quote(branch)} has no baselines of its own. To store them, ${ownBaselines} on that branch.`,
  ];
}
