import { context } from '@actions/github';
import { type Api, type CommentReply as Comment, isServerError, retrying, statusOf, unlessGone } from '../api.js';
import { shortHash } from '../artifacts/names.js';
import { TimeoutError } from '../deadline.js';
import type { Pull, Run, Step } from '../run.js';

export interface CommentDraft {
  /** The check's name. Each workflow file and name has one comment. */
  name: string;
  markdown: string;
  /** Whether to start a comment where there is none. An existing one is always updated. */
  create: boolean;
}

const SUPERSEDED = 'A newer run of this PR writes the comment, so this run does not.';

export type Author = Pick<Step, 'api' | 'run'>;

/** Selects the PR comment for `name`. With `except`, selects all this workflow's comments but the ones listed. */
export interface Selection {
  name: string;
  except?: string[];
}

/** Creates or updates this check's PR comment, and deletes duplicates. Resolves to a line for the log. */
export async function keepComment(step: Author, pull: Pull, draft: CommentDraft): Promise<string> {
  const { api, run } = step;
  const marker = markerOf(run.workflow, draft.name);
  const body = `${marker}\n${stampOf(run, pull)}\n${draft.markdown}`;
  let author = await whoAmI(api);

  // A comment is ours only if we wrote it and it starts with the hidden marker, which anyone can paste or quote.
  const listOwn = async (): Promise<Comment[]> =>
    (await commentsBy(api, pull, author)).filter((comment) => comment.body?.startsWith(marker));

  // Each try lists the comments again, because GitHub cannot make a creation or an edit conditional.
  const attempt = async (): Promise<string> => {
    let own = await listOwn();
    if (own.length === 0 && !draft.create) return 'Nothing changed, so there is no comment.';
    if (await isSuperseded(step, pull, own)) return SUPERSEDED;
    if (own.length === 0) {
      const { data: created } = await api.rest.issues.createComment({
        ...context.repo,
        issue_number: pull.number,
        body,
      });
      author = created.user?.login ?? author;
      own = await listOwn();
      // Another run may have posted or edited a comment meanwhile. If that run is newer, ours is taken back.
      if (own.some((comment) => comment.body !== body) && (await isSuperseded(step, pull, own))) {
        if (own.some(({ id, body: text }) => id === created.id && text === body)) await remove(api, created);
        return SUPERSEDED;
      }
    }
    const [kept, ...duplicates] = own;
    if (kept && kept.body !== body) await api.rest.issues.updateComment({ ...context.repo, comment_id: kept.id, body });
    for (const duplicate of duplicates) await remove(api, duplicate);
    return 'The comment is up to date.';
  };
  return retrying(attempt, isWorthAnotherLook);
}

/** Replaces the text of the selected PR comments with `markdown`, and resolves to whether any was replaced. */
export async function replaceComments(step: Author, pull: Pull, which: Selection, markdown: string): Promise<boolean> {
  const { api, run } = step;
  const stamp = stampOf(run, pull);
  const kept = which.except?.map((name) => markerOf(run.workflow, name));
  const isSelected = (marker: string, older: string): boolean =>
    !kept?.includes(marker) &&
    (marker === markerOf(run.workflow, which.name) || (!!kept && older.endsWith(tagOf(run))));

  const comments = (await commentsBy(api, pull, await whoAmI(api))).filter((comment) => {
    const [marker = '', older = '', title = ''] = linesOf(comment);
    // A comment that the triggering run itself marked "not checked" is kept, since it gives a better reason.
    return isSelected(marker, older) && !(kept && older === stamp && markdown.startsWith(`${title}\n`));
  });
  if (comments.length === 0 || (await isSuperseded(step, pull, comments))) return false;
  for (const comment of comments) {
    const body = `${linesOf(comment)[0]}\n${stamp}\n${markdown}`;
    await api.rest.issues.updateComment({ ...context.repo, comment_id: comment.id, body }).catch(unlessGone);
  }
  return true;
}

async function commentsBy(api: Api, { number }: Pull, author: string): Promise<Comment[]> {
  const query = { ...context.repo, issue_number: number, per_page: 100 };
  return (await api.paginate(api.rest.issues.listComments, query)).filter(({ user }) => user?.login === author);
}

/** Returns a comment's two hidden lines and its title. An edit in the browser turns the line ends into CRLF. */
function linesOf({ body = '' }: Comment): string[] {
  return body.split(/\r?\n/, 3);
}

function stampOf(run: Run, pull: Pull): string {
  return `<!-- commit ${pull.head} run ${run.number} -->${tagOf(run)}`;
}

/** Returns a hidden tag that all comments of one workflow share, so that they can be found whatever their `name`. */
function tagOf({ workflow }: Run): string {
  return `<!-- workflow ${shortHash(workflow, 16)} -->`;
}

/** Returns a comment's hidden first line. Later releases must find the comment, so this form is permanent. */
function markerOf(workflow: string, name: string): string {
  return `<!-- fatcheck ${shortHash(`${workflow}\n${name}`, 16)} -->`;
}

/** Returns the token's login, by GraphQL since `GET /user` refuses app tokens. On failure it guesses the default. */
async function whoAmI(api: Api): Promise<string> {
  return api.graphql<{ viewer: { login: string } }>('{ viewer { login } }').then(
    ({ viewer }) => viewer.login,
    () => 'github-actions[bot]',
  );
}

/** Whether this run's result is outdated: the PR has a newer commit, or a later run has commented on this commit. */
async function isSuperseded({ api, run }: Author, pull: Pull, own: Comment[]): Promise<boolean> {
  const { data } = await api.rest.pulls.get({ ...context.repo, pull_number: pull.number });
  if (data.head.sha !== pull.head) return true;
  return own.some((comment) => {
    const [, commit, number] = /^<!-- commit (\w+) run (\d+) -->/.exec(linesOf(comment)[1] ?? '') ?? [];
    return commit === pull.head && Number(number) > run.number;
  });
}

async function remove(api: Api, { id }: Comment): Promise<void> {
  await api.rest.issues.deleteComment({ ...context.repo, comment_id: id }).catch(unlessGone);
}

/** Whether to retry posting: a call timed out, a new comment got a 5xx reply, or the edited comment was deleted. */
function isWorthAnotherLook(error: unknown): boolean {
  if (error instanceof TimeoutError) return true;
  const method = (error as { request?: { method?: string } }).request?.method;
  return method === 'POST' ? isServerError(error) : method === 'PATCH' && statusOf(error) === 404;
}
