import { setTimeout as sleep } from 'node:timers/promises';
import { getOctokit } from '@actions/github';
import { causeOf, messageOf, UserError } from '../util/errors.js';
import { shorten } from '../util/words.js';
import { Service, TimeoutError } from './deadline.js';
import { info } from './log.js';

export type Api = ReturnType<typeof getOctokit>;
/** The type of the data in a REST call's reply. Webhook events have the same fields, as far as the Action reads. */
type Reply<Call extends (...args: never[]) => Promise<{ data: unknown }>> = Awaited<ReturnType<Call>>['data'];
export type RunReply = Reply<Api['rest']['actions']['getWorkflowRun']>;
export type JobReply = Reply<Api['rest']['actions']['getJobForWorkflowRun']>;
export type PullReply = Reply<Api['rest']['pulls']['list']>[number];
export type CommentReply = Reply<Api['rest']['issues']['getComment']>;
export type Permission = 'actions: read' | 'contents: read' | 'pull-requests: write';

const ATTEMPTS = 4;
/** The total time that a step may wait between retries. Waiting out a rate limit could hold a runner for an hour. */
const MAX_WAIT_SECONDS = 150;
let secondsWaited = 0;

/** The time limit on REST calls. It allows 20 s, since GitHub itself ends a request after working on it for 10. */
const rest = new Service('The call to GitHub', 20, 5);

/** Octokit's RequestError. A failed connection has status 500 and no response. */
interface HttpError extends Error {
  status: number;
  response?: { headers: Record<string, string | undefined> };
}

export class NoTokenError extends Error {}

/**
 * Returns a client that retries each call that is safe to repeat. It names no version of the REST API, because every
 * version is switched off in the end, and GitHub answers a request without one in the oldest version that it still has.
 */
export function connect(token: string): Api {
  // Only calls fail on an empty token, as a secret is on a fork's PR, so that the build is still checked.
  const api = getOctokit(token || 'unused');
  api.hook.wrap('request', (request, options) => {
    if (!token) throw new NoTokenError('`github-token` is empty. Remove that input to use the default token');
    const creates = options.method === 'POST' && !options.url.endsWith('/graphql');
    return retrying(
      async () => {
        const response = await rest.ask(async (_, ended) => {
          options.request.signal = ended;
          return request(options);
        });
        // Octokit passes a reply that was cut short as an empty success.
        if (response.status === 204 || typeof response.data === 'object') return response;
        throw Object.assign(new Error('The reply was cut short'), { status: 502, request: options });
      },
      // A POST is repeated only after a rate limit. After a 5xx reply or a timeout it may have worked all the same.
      creates ? isRateLimit : isTransient,
    );
  });
  return api;
}

/** Repeats a call while `retries` returns true for its error. A timeout is slow, so it is repeated only once. */
export async function retrying<T>(call: () => Promise<T>, retries = isTransient): Promise<T> {
  let timeouts = 0;
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (attempt === ATTEMPTS || !retries(error)) throw error;
      if (error instanceof TimeoutError) {
        if (++timeouts > 1) throw error;
        continue;
      }
      const seconds = secondsToWait(error, attempt);
      if (secondsWaited + seconds > MAX_WAIT_SECONDS) throw error;
      secondsWaited += seconds;
      info(`A call to GitHub failed: ${firstLine(error)}. Trying again in ${seconds} s.`);
      await sleep(1000 * seconds);
    }
  }
}

function secondsToWait(error: unknown, attempt: number): number {
  const headers = (isHttpError(error) && error.response?.headers) || {};
  if (/^\d+$/.test(headers['retry-after'] ?? '')) return Number(headers['retry-after']);
  if (!isRateLimit(error)) return 2 ** (attempt - 1);
  // The time of the reply comes from its `date` header, because a runner's clock can be minutes off.
  const untilReset = Number(headers['x-ratelimit-reset']) - Date.parse(headers.date ?? '') / 1000;
  return headers['x-ratelimit-remaining'] === '0' && !Number.isNaN(untilReset) ? Math.max(1, untilReset) : 60;
}

/** Returns sentences that say why a call failed and what to do about it. */
export function explain(error: unknown, needs: Permission): string {
  const message = firstLine(error);
  if (error instanceof TimeoutError) return `${message}. Re-run the job.`;
  if (isLostConnection(error)) return `The connection to GitHub failed: ${message}. Re-run the job.`;
  if (isRateLimit(error)) return "GitHub's rate limit is used up. Re-run the job later.";
  if (isRefusal(error)) return `The token lacks \`${needs}\`. Add it to the job's \`permissions\`.`;
  if (statusOf(error) === 401) return 'GitHub does not accept the token. Check `github-token`.';
  return isHttpError(error) ? `GitHub answered ${error.status}: ${message}. Re-run the job.` : `${message}.`;
}

/** Returns a handler for `catch`, which throws a UserError: the sentence `what`, and then the cause and its remedy. */
export function failWith(what: string, needs: Permission): (error: unknown) => never {
  return (error) => {
    throw error instanceof UserError ? error : new UserError(`${what} ${explain(error, needs)}`);
  };
}

function firstLine(error: unknown): string {
  return shorten(causeOf(error).split('\n')[0]!, 300).replace(/\.$/, '');
}

export function statusOf(error: unknown): number | undefined {
  return isHttpError(error) ? error.status : undefined;
}

/** A handler for `catch` that turns a 404 into undefined, for calls where "not found" is a valid answer. */
export function unlessGone(error: unknown): undefined {
  if (statusOf(error) !== 404) throw error;
}

/** Whether an error means that the token lacks a permission. A 403 can also be a rate limit or a locked PR. */
export function isRefusal(error: unknown): boolean {
  return statusOf(error) === 403 && !isRateLimit(error) && /not accessible/i.test(messageOf(error));
}

export function isServerError(error: unknown): boolean {
  return (statusOf(error) ?? 0) >= 500;
}

/** Whether the connection failed. The artifact client does not retry that, and gives the code only in its message. */
export function isLostConnection(error: unknown): boolean {
  if (isHttpError(error)) return error.status === 500 && !error.response;
  return /\b(ECONNRESET|ECONNREFUSED|ETIMEDOUT|EHOSTUNREACH|ENOTFOUND|EPIPE)\b/.test(messageOf(error));
}

function isTransient(error: unknown): boolean {
  return isServerError(error) || isRateLimit(error) || isLostConnection(error) || error instanceof TimeoutError;
}

function isRateLimit(error: unknown): boolean {
  if (!isHttpError(error) || error.status !== 403) return statusOf(error) === 429;
  const headers = error.response?.headers ?? {};
  return 'retry-after' in headers || headers['x-ratelimit-remaining'] === '0' || /rate limit/i.test(error.message);
}

function isHttpError(error: unknown): error is HttpError {
  return error instanceof Error && 'status' in error && typeof error.status === 'number';
}
