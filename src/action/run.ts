import { context } from '@actions/github';
import type { Api, PullReply } from './api.js';
import type { Inputs } from './inputs.js';

/** The running step's context: its inputs, its workflow run, and the GitHub client. */
export interface Step {
  inputs: Inputs;
  /** The run whose build is checked. On `workflow_run` that is the triggering run. */
  run: Run;
  api: Api;
}

export interface Run {
  id: number;
  /** The run's number, which rises with each new run of the workflow, and stays the same on a re-run. */
  number: number;
  attempt: number;
  /** The workflow's file name, such as `ci.yml`. */
  workflow: string;
  event: string;
  sha: string;
  /** The branch that was built, or that a merge queue entry is for. Absent for a tag or a PR. */
  branch?: string;
  defaultBranch: string;
  pull?: Pull;
  /** The commit that a push or a merge queue entry builds on. */
  before?: string;
}

export interface Pull {
  number: number;
  head: string;
  base: { commit: string; ref: string };
  fromFork: boolean;
}

interface Payload {
  pull_request?: PullReply;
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
    // The workflow's name is the fallback for `act`, the local runner, which sets no GITHUB_WORKFLOW_REF.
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

/** Returns the file name, such as `ci.yml`, from a path that may have a repository before it and `@ref` after it. */
export function workflowFile(path: string): string {
  return /([^/]+?\.ya?ml)(@|$)/.exec(path)?.[1] ?? path;
}

export function pullOf({ number, head, base }: PullReply): Pull {
  return {
    number,
    head: head.sha,
    base: { commit: base.sha, ref: base.ref },
    fromFork: head.repo?.id !== base.repo.id,
  };
}
