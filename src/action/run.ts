import { context } from '@actions/github';

export interface Run {
  id: number;
  /** Rises with each new run of the workflow, and stays the same on a re-run. */
  number: number;
  attempt: number;
  /** The workflow's file name. */
  workflow: string;
  event: string;
  sha: string;
  /** The branch that was built, or that a merge queue entry is for. Absent for a tag or a PR. */
  branch?: string;
  defaultBranch: string;
  pull?: Pull;
  /** What a push or a merge queue entry builds on. */
  before?: string;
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
  repository?: { default_branch?: string };
}

export function currentRun(): Run {
  const { pull_request: pull, merge_group: group, before = '', repository } = context.payload as Payload;
  return {
    id: context.runId,
    number: context.runNumber || 0,
    attempt: context.runAttempt || 1,
    // act sets no GITHUB_WORKFLOW_REF.
    workflow: workflowFile(process.env.GITHUB_WORKFLOW_REF || context.workflow),
    event: context.eventName,
    sha: context.sha,
    branch: pull ? undefined : /^refs\/heads\/(.+)/.exec(group?.base_ref ?? context.ref)?.[1],
    defaultBranch: repository?.default_branch ?? 'main',
    pull: pull && pullOf(pull),
    // `before` is all zeros on a new branch or tag.
    before: group?.base_sha ?? (context.eventName === 'push' && /[^0]/.test(before) ? before : undefined),
  };
}

/** `ci.yml`, from a path that may have a repository before it and `@ref` after it. */
export function workflowFile(path: string): string {
  return /([^/]+?\.ya?ml)(@|$)/.exec(path)?.[1] ?? path;
}

export function pullOf({ number, head, base }: PullPayload): Pull {
  return {
    number,
    head: head.sha,
    base: { commit: base.sha, ref: base.ref },
    fromFork: head.repo?.id !== base.repo.id,
  };
}
