// The REST operations, each with the permission that it needs.
import { describeRun, REPOSITORY } from './repository.js';

const NOT_FOUND = { status: 404, body: { message: 'Not Found' } };
const TOO_LONG = {
  status: 422,
  body: { message: 'Body is too long (maximum is 65536 characters)', documentation_url: 'https://github.localhost/' },
};

const OPERATIONS = {
  'git/get-commit': ['contents: read', getCommit],
  'git/get-ref': ['contents: read', getRef],
  'repos/list-commits': ['contents: read', listCommits],
  'repos/compare-commits': ['contents: read', compareCommits],
  'actions/list-workflow-runs': ['actions: read', listRuns],
  'actions/get-workflow-run': ['actions: read', getRun],
  'actions/list-jobs-for-workflow-run': ['actions: read', listJobs],
  'actions/list-artifacts-for-repo': ['actions: read', listArtifacts],
  'actions/list-workflow-run-artifacts': ['actions: read', listArtifacts],
  'actions/download-artifact': ['actions: read', downloadArtifact],
  'pulls/get': ['pull-requests: read', getPull],
  'pulls/list': ['pull-requests: read', listPulls],
  'issues/list-comments': ['pull-requests: read', listComments],
  'issues/create-comment': ['pull-requests: write', createComment],
  'issues/update-comment': ['pull-requests: write', updateComment],
  'issues/delete-comment': ['pull-requests: write', deleteComment],
};

export function answerRest(github, request) {
  const { id, params, token } = request;
  const [needs, answer] = OPERATIONS[id];
  if (`${params.owner}/${params.repo}` !== REPOSITORY.full_name) return NOT_FOUND;
  if (![needs, needs.replace('read', 'write')].some((permission) => token.permissions.includes(permission))) {
    return { status: 403, body: { message: 'Resource not accessible by integration' } };
  }
  return answer(github, request);
}

function getCommit(github, { params }) {
  return github.commits.has(params.commit_sha) ? { body: describeCommit(github, params.commit_sha) } : NOT_FOUND;
}

function getRef(github, { params: { ref } }) {
  const [, kind, name] = /^(heads|tags)\/(.+)/.exec(ref);
  const sha = (kind === 'heads' ? github.branches : github.tags).get(name);
  return sha ? { body: { ref: `refs/${ref}`, object: { sha } } } : NOT_FOUND;
}

function listCommits(github, request) {
  const sha = resolve(github, request.query.sha);
  if (!sha) return NOT_FOUND;
  return paged(request, github.ancestors(sha), (page) => page.map((commit) => describeCommit(github, commit)));
}

function compareCommits(github, { params }) {
  const [base, head] = [resolve(github, params.base), resolve(github, params.head)];
  if (!base || !head) return NOT_FOUND;
  const [ofBase, ofHead] = [new Set(github.ancestors(base)), github.ancestors(head)];
  const mergeBase = ofHead.find((commit) => ofBase.has(commit));
  if (!mergeBase) return { status: 404, body: { message: `No common ancestor between ${base} and ${head}.` } };
  const shared = describeCommit(github, mergeBase);
  const ahead = ofHead.filter((commit) => !ofBase.has(commit)).length;
  return { body: { base_commit: describeCommit(github, base), merge_base_commit: shared, ahead_by: ahead } };
}

function listRuns(github, request) {
  const { params, query } = request;
  if (!github.workflows.has(params.workflow_id)) return NOT_FOUND;
  const runs = github.runs
    .filter(({ workflow, isUnindexed }) => workflow === params.workflow_id && !isUnindexed)
    .filter(({ headSha, event }) => headSha === (query.head_sha ?? headSha) && event === (query.event ?? event))
    .filter(({ branch }) => branch === (query.branch ?? branch))
    .reverse();
  return paged(request, runs, (page) => ({ total_count: runs.length, workflow_runs: page.map(describeRun) }));
}

function getRun(github, { params }) {
  const run = github.runs.find(({ id }) => id === Number(params.run_id));
  return run ? { body: describeRun(run) } : NOT_FOUND;
}

/** A partial re-run copies the other jobs into its attempt, with new ids and their old times. */
function listJobs(github, request) {
  const run = github.runs.find(({ id }) => id === Number(request.params.run_id));
  if (!run) return NOT_FOUND;
  const jobs = [];
  for (let attempt = 1, before = []; attempt <= run.attempt; attempt++) {
    const fresh = run.jobs.filter((job) => job.run_attempt === attempt);
    const kept = before.filter(({ name }) => !fresh.some((job) => job.name === name));
    before = [...fresh, ...kept.map((job) => ({ ...job, id: job.id + 1_000_000, run_attempt: attempt }))];
    if (request.query.filter === 'all' || attempt === run.attempt) jobs.unshift(...before);
  }
  return paged(request, jobs, (page) => ({ total_count: jobs.length, jobs: page }));
}

/** GitHub promises no order. Oldest first is the least convenient one. */
function listArtifacts(github, request) {
  const { params, query } = request;
  const artifacts = github.artifacts.filter(
    ({ run, name, expired }) => !expired && run.id === Number(params.run_id ?? run.id) && name === (query.name ?? name),
  );
  return paged(request, artifacts, (page) => ({
    total_count: artifacts.length,
    artifacts: page.map(describeArtifact),
  }));
}

function downloadArtifact(github, { params, url }) {
  const artifact = github.artifacts.find(({ id }) => id === Number(params.artifact_id));
  if (!artifact) return NOT_FOUND;
  if (artifact.expired) return { status: 410, body: { message: 'Artifact has expired' } };
  return { status: 302, headers: { location: `${url.origin}/blobs/stored/${artifact.id}?sig=signature` } };
}

function getPull(github, { params }) {
  const pull = github.pulls.find(({ number }) => number === Number(params.pull_number));
  return pull ? { body: pull } : NOT_FOUND;
}

function listPulls(github, request) {
  const { state, head } = request.query;
  const pulls = github.pulls.filter(
    (pull) => pull.state === state && `${pull.head.repo.owner.login}:${pull.head.ref}` === head,
  );
  return paged(request, pulls, (page) => page);
}

function listComments(github, request) {
  const comments = github.comments.filter(({ pullNumber }) => pullNumber === Number(request.params.issue_number));
  return paged(request, comments, (page) => page.map(describeComment));
}

function createComment(github, { params, body: { body }, token }) {
  if (body.length > 65_536) return TOO_LONG;
  return { status: 201, body: describeComment(github.addComment(Number(params.issue_number), token.login, body)) };
}

/** As on GitHub, write access is enough to edit anyone's comment. */
function updateComment(github, { params, body: { body } }) {
  const comment = github.comments.find(({ id }) => id === Number(params.comment_id));
  if (!comment) return NOT_FOUND;
  return body.length > 65_536 ? TOO_LONG : { body: describeComment(Object.assign(comment, { body })) };
}

function deleteComment(github, { params }) {
  const index = github.comments.findIndex(({ id }) => id === Number(params.comment_id));
  if (index < 0) return NOT_FOUND;
  github.comments.splice(index, 1);
  return { status: 204 };
}

function paged({ url, query }, items, describe) {
  const size = Math.min(Number(query.per_page ?? 30), 100);
  const page = Number(query.page ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const headers = page * size < items.length ? { link: `<${next.href}>; rel="next"` } : {};
  return { headers, body: describe(items.slice((page - 1) * size, page * size)) };
}

function resolve(github, ref) {
  return (
    github.branches.get(ref) ?? github.tags.get(ref) ?? [...github.commits.keys()].find((sha) => sha.startsWith(ref))
  );
}

function describeCommit(github, sha) {
  return { sha, parents: github.commits.get(sha).map((parent) => ({ sha: parent })) };
}

function describeArtifact({ id, name, bytes, size = bytes.length, expired = false, createdAt, digest, run }) {
  const origin = {
    id: run.id,
    repository_id: REPOSITORY.id,
    head_repository_id: run.headRepository.id,
    head_branch: run.branch,
    head_sha: run.headSha,
  };
  return { id, name, size_in_bytes: size, expired, created_at: createdAt, digest, workflow_run: origin };
}

function describeComment({ id, login, body }) {
  return { id, body, user: { login } };
}
