import { context } from '@actions/github';
import { UserError } from '../../util/errors.js';
import { quote } from '../../util/words.js';
import { explain, failWith, statusOf } from '../api.js';
import { MERGE_BASE } from '../inputs.js';
import type { Pull, Step } from '../run.js';
import { NoBaselineError } from './problems.js';

export interface BaseCommit {
  commit: string;
  ref?: string;
  /** A warning for the comment, set if the exact base could not be looked up and `commit` is a guess. */
  caveat?: string;
}

/** Returns the base: the commit just before this build's change. Throws a UserError that says why there is none. */
export async function chooseBaseCommit(step: Step, built: string): Promise<BaseCommit> {
  const { inputs, run } = step;
  const failure = failWith('The base commit could not be looked up.', 'contents: read');
  if (inputs.baseRef && inputs.baseRef !== MERGE_BASE) return resolveRef(step, inputs.baseRef).catch(failure);
  if (run.pull) return baseOfPull(step, run.pull, built);
  if (run.before) return { commit: run.before, ref: run.branch };
  // A push with no `before` makes a new branch, whose parent is on another branch.
  return { commit: await firstParent(step, built).catch(failure), ref: run.event === 'push' ? undefined : run.branch };
}

async function resolveRef({ api }: Step, ref: string): Promise<BaseCommit> {
  try {
    const { data } = await api.rest.repos.listCommits({ ...context.repo, sha: ref, per_page: 1 });
    const commit = data[0]!.sha;
    return { commit, ref: commit.startsWith(ref) ? undefined : ref.replace(/^refs\/(heads|tags)\//, '') };
  } catch (error) {
    if (statusOf(error) !== 404 && statusOf(error) !== 422) throw error;
    throw new UserError(`\`base-ref\` is ${quote(ref)}, which is no branch, tag or commit here. Correct it.`);
  }
}

/** Returns the commit that the PR was built on. The event's `base.sha` can be older, and so is only a last resort. */
async function baseOfPull(step: Step, pull: Pull, built: string): Promise<BaseCommit> {
  try {
    if (built !== pull.head) return { commit: await firstParent(step, built), ref: pull.base.ref };
    const tip = step.run.event === 'pull_request_target' ? pull.base.commit : await firstParent(step, step.run.sha);
    const query = { ...context.repo, basehead: `${tip}...${pull.head}`, per_page: 1 };
    const { data } = await step.api.rest.repos.compareCommitsWithBasehead(query);
    return { commit: data.merge_base_commit.sha, ref: pull.base.ref };
  } catch (error) {
    const guess = `The exact base could not be looked up, so a change may come from other commits on ${quote(pull.base.ref)}.`;
    return { ...pull.base, caveat: `${guess} ${explain(error, 'contents: read')}` };
  }
}

async function firstParent({ api }: Step, commit: string): Promise<string> {
  const { data } = await api.rest.git.getCommit({ ...context.repo, commit_sha: commit });
  if (!data.parents[0]) throw new NoBaselineError('This is the first commit, so it has no base.');
  return data.parents[0].sha;
}
