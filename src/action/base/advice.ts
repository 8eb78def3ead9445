// What a reader should know about the baseline that was found, or what to do when there is none.
import { context } from '@actions/github';
import { listOf, plural, quote, shortCommit, shorten } from '../../util/words.js';
import { DEFAULT_NAME } from '../inputs.js';
import type { Step } from '../step.js';
import type { Candidate, Search } from './search.js';
import type { StandIn } from './stored.js';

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

/** GitHub does not list what has expired, so first use and expiry look alike. */
export async function notesOnAbsence(step: Step, search: Search): Promise<string[]> {
  const { name, retentionDays } = step.inputs;
  const named = name === DEFAULT_NAME ? '' : ` named ${quote(name)}`;
  const sentences = [
    `There is no baseline${named} for ${shortCommit(search.commit)} or a commit before it.`,
    `None was stored yet, or the last one has expired${retentionDays ? ' after `retention-days`' : ''}.`,
    renewal(search),
    'If another workflow builds pushes, set `base-workflow`.',
  ];
  return [sentences.join(' '), ...(await adviceOnBranch(step, search))];
}

export function noteOnStandIn({ build, paths }: StandIn): string {
  const subject = `${listOf(paths.map(quote), 3)} ${paths.length === 1 ? 'is' : 'are'} damaged in the baseline`;
  return shorten(
    `${subject}. If it is whole here, a loss in it is judged against ${shortCommit(build.candidate.commit)}.`,
    1000,
  );
}

export function noteOnUnknownWorkflow({ workflow }: Search): string {
  return `GitHub knows no workflow ${quote(workflow)} here. Set \`base-workflow\` to the file that runs fatcheck on pushes.`;
}

export function noteOnUnreadable(search: Search): string {
  return `A baseline was found but could not be read, so nothing is compared. If a re-run does not help, a new one is needed. ${renewal(search)}`;
}

function renewal({ workflow, branch }: Search): string {
  return `To store one, push${branch ? ` to ${quote(branch)}` : ''} or start ${quote(workflow)} there by hand (\`workflow_dispatch\`), and then update the PR from that branch. A re-run keeps its old base.`;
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
