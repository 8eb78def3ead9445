import { createHash } from 'node:crypto';
import { context } from '@actions/github';
import { type Api, isServerError, retrying, statusOf } from '../api.js';
import { TimeoutError } from '../deadline.js';
import type { Pull } from '../run.js';
import type { Step } from '../step.js';

/** The most that the hidden lines add to a comment. */
export const MARKER_BYTES = 200;

export interface CommentDraft {
  /** With the workflow file, this says whose comment it is. */
  name: string;
  markdown: string;
  /** False: bring an existing comment up to date, but start none. */
  create: boolean;
}

export type Posted = 'written' | 'silent' | 'superseded';

interface Comment {
  id: number;
  body?: string;
  user: { login: string } | null;
}

/** Leaves the PR with one comment for this check, and that one current. */
export async function keepComment(step: Step, pull: Pull, draft: CommentDraft): Promise<Posted> {
  const { api, run } = step;
  const marker = markerOf(run.workflow, draft.name);
  const body = `${marker}\n<!-- commit ${pull.head} run ${run.number} -->\n${draft.markdown}`;
  const issue = { ...context.repo, issue_number: pull.number };
  let author = await whoAmI(api);

  /** Oldest first. Anyone can paste the marker, and a quoted reply holds it further down. */
  const listOwn = async (): Promise<Comment[]> => {
    const comments = await api.paginate(api.rest.issues.listComments, { ...issue, per_page: 100 });
    return comments.filter((comment) => comment.user?.login === author && comment.body?.startsWith(marker));
  };

  // Creating has no idempotency key and editing no precondition, so each try begins with a fresh look.
  const attempt = async (): Promise<Posted> => {
    let own = await listOwn();
    if (own.length === 0 && !draft.create) return 'silent';
    if (await isSuperseded(step, pull, own)) return 'superseded';
    if (own.length === 0) {
      const { data: created } = await api.rest.issues.createComment({ ...issue, body });
      author = created.user?.login ?? author;
      own = await listOwn();
      // Meanwhile another run may have created its own, or taken this one over.
      if (own.some((comment) => comment.body !== body) && (await isSuperseded(step, pull, own))) {
        if (own.some(({ id, body: text }) => id === created.id && text === body)) await remove(api, created);
        return 'superseded';
      }
    }
    const [kept, ...duplicates] = own;
    if (kept && kept.body !== body) await api.rest.issues.updateComment({ ...context.repo, comment_id: kept.id, body });
    for (const duplicate of duplicates) await remove(api, duplicate);
    return 'written';
  };
  return retrying(attempt, isWorthAnotherLook);
}

/** Comments outlive a release, so this form is permanent. */
function markerOf(workflow: string, name: string): string {
  return `<!-- fatcheck ${createHash('sha256').update(`${workflow}\n${name}`).digest('hex').slice(0, 16)} -->`;
}

/** `GET /user` refuses app tokens, the default one included. A wrong guess is mended by the reply to a new comment. */
async function whoAmI(api: Api): Promise<string> {
  return api.graphql<{ viewer: { login: string } }>('{ viewer { login } }').then(
    ({ viewer }) => viewer.login,
    () => 'github-actions[bot]',
  );
}

/** The PR has a newer commit, or a later run has commented on this one. */
async function isSuperseded({ api, run }: Step, pull: Pull, own: Comment[]): Promise<boolean> {
  const { data } = await api.rest.pulls.get({ ...context.repo, pull_number: pull.number });
  if (data.head.sha !== pull.head) return true;
  return own.some(({ body = '' }) => {
    const [, commit, number] = /^<!-- commit (\w+) run (\d+) -->/.exec(body.split('\n')[1] ?? '') ?? [];
    return commit === pull.head && Number(number) > run.number;
  });
}

async function remove(api: Api, { id }: Comment): Promise<void> {
  await api.rest.issues.deleteComment({ ...context.repo, comment_id: id }).catch((error: unknown) => {
    if (statusOf(error) !== 404) throw error;
  });
}

/** The reply to a creation was lost, or someone deleted the comment that was being edited. */
function isWorthAnotherLook(error: unknown): boolean {
  if (error instanceof TimeoutError) return true;
  const method = (error as { request?: { method?: string } }).request?.method;
  return method === 'POST' ? isServerError(error) : method === 'PATCH' && statusOf(error) === 404;
}
