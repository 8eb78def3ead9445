import { renderComment, renderUnchecked } from '../../render/markdown/comment.js';
import { verdictOf } from '../../render/verdict.js';
import { explain, isRefusal, NoTokenError } from '../api.js';
import { commentName, type CommentPolicy } from '../inputs.js';
import { info, warn } from '../log.js';
import type { Pull, Step } from '../run.js';
import { type Author, keepComment, replaceComments, type Selection } from './sticky-comment.js';
import type { Verdict } from './verdict.js';

/** Posts or updates the PR comment, and resolves to a list of problems. A failure to post does not fail the step. */
export async function postComment(
  step: Step,
  verdict: Verdict,
  name: string,
  policy: CommentPolicy,
): Promise<string[]> {
  const { pull } = step.run;
  if (!pull || policy === 'never') return [];
  const draft = {
    name,
    markdown: renderComment(verdict.legs, verdict.options),
    create: policy === 'always' || verdictOf(verdict.legs, verdict.options).isNews,
  };
  try {
    info(await keepComment(step, pull, draft));
    return [];
  } catch (error) {
    const problem = `The comment could not be posted, so an earlier one may be out of date. ${whyNotPosted(step, pull, error)}`;
    warn(problem);
    return [problem];
  }
}

/** Replaces the verdicts on earlier commits with "not checked". It starts no comment where there is none. */
export async function withdrawComments(author: Author, pull: Pull, which: Selection, reason: string): Promise<void> {
  try {
    if (await replaceComments(author, pull, which, renderUnchecked(pull.head, reason)))
      info('The comment now says that this commit was not checked.');
  } catch (error) {
    warn(`An earlier comment may no longer hold, and could not be replaced. ${whyNotPosted(author, pull, error)}`);
  }
}

export async function withdrawOwnComment(author: Author, reason: string): Promise<void> {
  const name = commentName();
  if (author.run.pull && name) await withdrawComments(author, author.run.pull, { name }, reason);
}

function whyNotPosted({ run }: Author, pull: Pull, error: unknown): string {
  if (!pull.fromFork || run.event !== 'pull_request' || !(isRefusal(error) || error instanceof NoTokenError))
    return explain(error, 'pull-requests: write');
  return (
    "A fork's PR gets a read-only token. Add a second workflow on `workflow_run` with `mode: report`, as " +
    '"Forks" in docs/workflows.md of fatcheck shows.'
  );
}
