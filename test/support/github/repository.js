// What GitHub knows of one repository, and the things that people do to it.
import { createHash } from 'node:crypto';

export const REPOSITORY = { id: 100, name: 'kernels', full_name: 'acme/kernels', owner: { login: 'acme' } };
export const FORK = { id: 200, name: 'kernels', full_name: 'visitor/kernels', owner: { login: 'visitor' } };
export const BOT = 'github-actions[bot]';

export class Repository {
  /** Oldest first. */
  commits = new Map();
  branches = new Map();
  tags = new Map();
  pulls = [];
  runs = [];
  artifacts = [];
  comments = [];
  workflows = new Set(['ci.yml']);
  #ticks = 0;

  constructor() {
    this.branches.set('main', this.#newCommit([]));
  }

  /** Adds a commit to a branch, and starts no run. */
  commit(branch = 'main') {
    const sha = this.#newCommit([this.branches.get(branch) ?? this.branches.get('main')]);
    this.branches.set(branch, sha);
    return sha;
  }

  push({ branch = 'main', commits = 1, ...run } = {}) {
    const before = this.branches.get(branch) ?? '0'.repeat(40);
    for (let i = 0; i < commits; i++) this.commit(branch);
    const sha = this.branches.get(branch);
    return this.startRun({ event: 'push', sha, branch, payload: { before, after: sha }, ...run });
  }

  pushTag(name, sha = this.branches.get('main')) {
    this.tags.set(name, sha);
    const payload = { before: '0'.repeat(40), after: sha };
    return this.startRun({ event: 'push', sha, branch: name, ref: `refs/tags/${name}`, payload });
  }

  /** Merges a branch of that many new commits into `main`, and starts no run. */
  mergeBranch(commits) {
    const tip = this.branches.get('main');
    let side = tip;
    for (let i = 0; i < commits; i++) side = this.#newCommit([side]);
    this.branches.set('main', this.#newCommit([tip, side]));
  }

  openPull({ fork = false, base = 'main' } = {}) {
    const number = this.pulls.length + 1;
    const baseSha = this.branches.get(base);
    const pull = {
      number,
      state: 'open',
      head: { ref: `topic-${number}`, sha: this.#newCommit([baseSha]), repo: fork ? FORK : REPOSITORY },
      base: { ref: base, sha: baseSha, repo: REPOSITORY },
    };
    if (!fork) this.branches.set(pull.head.ref, pull.head.sha);
    this.pulls.push(pull);
    return pull;
  }

  /** Pushes to a PR, and starts its run. */
  updatePull(pull) {
    pull.head.sha = this.#newCommit([pull.head.sha]);
    return this.pullRun(pull);
  }

  /** The test merge is made from the branch as it is now, while `base.sha` stays what it was. */
  pullRun(pull = this.openPull(), run = {}) {
    return this.startRun({
      event: 'pull_request',
      sha: this.#newCommit([this.branches.get(pull.base.ref), pull.head.sha]),
      headSha: pull.head.sha,
      branch: pull.head.ref,
      ref: `refs/pull/${pull.number}/merge`,
      headRepository: pull.head.repo,
      payload: { pull_request: structuredClone(pull) },
      ...run,
    });
  }

  /** The workflow, and the default checkout, are those of the default branch. */
  pullTargetRun(pull = this.openPull()) {
    return this.pullRun(pull, { event: 'pull_request_target', sha: this.branches.get('main'), ref: 'refs/heads/main' });
  }

  queueRun(baseSha = this.branches.get('main')) {
    const sha = this.#newCommit([baseSha]);
    const payload = { merge_group: { base_sha: baseSha, base_ref: 'refs/heads/main', head_sha: sha } };
    return this.startRun({ event: 'merge_group', sha, branch: `gh-readonly-queue/main/pr-1-${baseSha}`, payload });
  }

  /** The run of a second workflow, started by the end of `trigger`. */
  runAfter(trigger, conclusion = 'success') {
    const payload = { workflow_run: { ...describeRun(trigger), run_attempt: trigger.attempt, conclusion } };
    return this.startRun({ event: 'workflow_run', workflow: 'comment.yml', payload });
  }

  startRun({ sha = this.branches.get('main'), branch = 'main', workflow = 'ci.yml', ...rest }) {
    const run = {
      id: 9000 + this.runs.length,
      number: this.runs.filter((other) => other.workflow === workflow).length + 1,
      attempt: 1,
      sha,
      headSha: sha,
      branch,
      ref: `refs/heads/${branch}`,
      workflow,
      headRepository: REPOSITORY,
      payload: {},
      jobs: [],
      createdAt: this.#now(),
      ...rest,
    };
    this.runs.push(run);
    this.workflows.add(workflow);
    return run;
  }

  /**
   * `steps` maps the name of each step to its conclusion. A null one is running, and `endJob` gives it its own.
   * The times of steps come from the runner's clock, which is the real one and so is far from the stand-in's.
   */
  startJob(run, name, steps = {}) {
    const started_at = this.#now();
    const job = { id: 70_000 + this.#ticks, name, run_attempt: run.attempt, started_at, conclusion: null };
    job.steps = Object.entries(steps).map(([step, conclusion], index) => ({
      name: step,
      number: index + 1,
      conclusion,
      started_at: runnerTime(conclusion ? -60 : 0),
      completed_at: conclusion && runnerTime(-2),
    }));
    run.jobs.push(job);
    return job;
  }

  endJob(job, conclusion) {
    for (const step of job.steps)
      if (step.conclusion === null) Object.assign(step, { conclusion, completed_at: runnerTime(0) });
    return Object.assign(job, { conclusion, completed_at: this.#now() });
  }

  /** Ids fall as time passes, since GitHub's do not rise with it. */
  addArtifact(run, name, bytes, more = {}) {
    const createdAt = this.#now();
    const artifact = { id: 800_000 - this.#ticks, run, name, bytes, digest: digestOf(bytes), createdAt, ...more };
    this.artifacts.push(Object.assign(artifact, { type: more.type ?? 'application/zip' }));
    return artifact;
  }

  addComment(pullNumber, login, body) {
    const comment = { id: 5000 + this.#ticks++, pullNumber, login, body };
    this.comments.push(comment);
    return comment;
  }

  artifactsOf(run) {
    return this.artifacts.filter((artifact) => artifact.run === run);
  }

  reportsOf(run) {
    return this.artifactsOf(run).filter(({ name }) => name.startsWith('fatcheck-report-'));
  }

  /** Newest first, with the commit itself. */
  ancestors(sha) {
    const reached = new Set([sha]);
    for (const commit of reached) for (const parent of this.commits.get(commit)) reached.add(parent);
    return [...this.commits.keys()].filter((commit) => reached.has(commit)).reverse();
  }

  #newCommit(parents) {
    const sha = createHash('sha1').update(`commit ${this.commits.size}`).digest('hex');
    this.commits.set(sha, parents);
    return sha;
  }

  #now() {
    return new Date(Date.UTC(2026, 0, 1, 0, this.#ticks++)).toISOString();
  }
}

/** GitHub gives the times of steps in whole seconds. */
function runnerTime(secondsFromNow) {
  return new Date(1000 * (Math.floor(Date.now() / 1000) + secondsFromNow)).toISOString();
}

export function describeRun(run) {
  return {
    id: run.id,
    run_number: run.number,
    event: run.event,
    path: `.github/workflows/${run.workflow}`,
    head_sha: run.headSha,
    head_branch: run.branch,
    created_at: run.createdAt,
    repository: REPOSITORY,
    head_repository: run.headRepository,
    pull_requests: [],
  };
}

export function digestOf(bytes) {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
}
