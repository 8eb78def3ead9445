import { isNews, renderComment } from '../../render/markdown/comment.js';
import { explain, isRefusal } from '../api.js';
import type { CommentPolicy } from '../inputs.js';
import { info, warn } from '../log.js';
import type { Step } from '../step.js';
import { keepComment, MARKER_BYTES, type Posted } from './sticky-comment.js';
import type { Verdict } from './verdict.js';

const MAX_COMMENT_BYTES = 65_535;

const OUTCOMES: Record<Posted, string> = {
  written: 'The comment is up to date.',
  silent: 'Nothing changed, so there is no comment.',
  superseded: 'The comment is left to a newer run of this PR.',
};

export function commentText({ legs, options }: Verdict): string {
  return renderComment(legs, { ...options, maxBytes: MAX_COMMENT_BYTES - MARKER_BYTES });
}

/** Resolves to what went wrong, if anything did. A refused comment does not fail the step. */
export async function postComment(
  step: Step,
  verdict: Verdict,
  name: string,
  policy: CommentPolicy,
): Promise<string[]> {
  const { pull, event } = step.run;
  if (!pull || policy === 'never') return [];
  const draft = {
    name,
    markdown: commentText(verdict),
    create: policy === 'always' || isNews(verdict.legs, verdict.options),
  };
  try {
    info(OUTCOMES[await keepComment(step, pull, draft)]);
    return [];
  } catch (error) {
    const problem =
      pull.fromFork && event === 'pull_request' && (isRefusal(error) || !step.inputs.token)
        ? "No comment was posted, because a fork's PR gets a read-only token. To post it, add a second workflow on " +
          '`workflow_run` with `mode: report`, as "Forks" in docs/workflows.md of fatcheck shows.'
        : `The comment could not be posted. ${explain(error, 'pull-requests: write')}`;
    warn(problem);
    return [problem];
  }
}
