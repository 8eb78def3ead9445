import { context } from '@actions/github';
import { UserError } from '../util/errors.js';

export interface Run {
  id: number;
  /** Rises with each new run of the workflow, and stays the same on a re-run. */
  number: number;
  attempt: number;
  /** The workflow's file name. */
  workflow: string;
  event: string;
  sha: string;
  pull?: Pull;
  /** What a push or a merge queue entry builds on, and its branch. */
  before?: { commit: string; ref?: string };
}

export interface Pull {
  number: number;
  head: string;
  base: { commit: string; ref: string };
  fromFork: boolean;
}

/** What events and REST replies have in common. */
export interface PullPayload {
  number: number;
  head: { sha: string; repo: { id: number } | null };
  base: { sha: string; ref: string; repo: { id: number } };
}

interface Payload {
  pull_request?: PullPayload;
  merge_group?: { base_sha: string; base_ref: string };
  before?: string;
}

export function currentRun(): Run {
  const workflow = /\/\.github\/workflows\/(.+?\.ya?ml)@/.exec(process.env.GITHUB_WORKFLOW_REF ?? '')?.[1];
  if (!workflow) {
    throw new UserError('GITHUB_WORKFLOW_REF names no workflow file. Outside GitHub Actions, use `fatcheck scan`.');
  }
  const payload = context.payload as Payload;
  return {
    id: context.runId,
    number: context.runNumber || 0,
    attempt: context.runAttempt || 1,
    workflow,
    event: context.eventName,
    sha: context.sha,
    pull: payload.pull_request && pullOf(payload.pull_request),
    before: beforeOf(payload),
  };
}

export function pullOf({ number, head, base }: PullPayload): Pull {
  return {
    number,
    head: head.sha,
    base: { commit: base.sha, ref: base.ref },
    fromFork: head.repo?.id !== base.repo.id,
  };
}

function beforeOf({ merge_group: group, before }: Payload): Run['before'] {
  if (group) return { commit: group.base_sha, ref: shortRef(group.base_ref) };
  // `before` is all zeros on a new branch or tag.
  if (context.eventName === 'push' && before && /[^0]/.test(before))
    return { commit: before, ref: shortRef(context.ref) };
  return undefined;
}

function shortRef(ref: string): string {
  return ref.replace(/^refs\/(heads|tags)\//, '');
}
