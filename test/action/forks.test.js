import { expect } from 'vitest';
import { FORK } from '../support/github/repository.js';
import { copyLeg, DEFAULT_MAP, editJson, refill, test, verdict } from './harness.js';

const forkRun = (github) => github.pullRun(github.openPull({ fork: true }));

test("a fork's PR is checked, gated and summarised, and a second workflow posts its comment", async ({ github }) => {
  await github.seed(github.push());
  const run = forkRun(github);
  const first = await github.scan(run, 'uneven');
  expect(first).toMatchObject({ code: 1, warnings: [expect.stringMatching(/read-only token.*`workflow_run`/)] });
  expect(verdict(first.summary)).toContain('❌');
  expect(first.summary).toContain('workflow_run');
  expect(github.comments).toEqual([]);

  const second = await github.report(github.runAfter(run, 'failure'));
  expect(second).toMatchObject({ code: 0, errors: [], warnings: [], outputs: { passed: 'false' } });
  expect(verdict(github.comment)).toMatch(/❌.*gfx1100/);
  expect(github.comment).not.toContain('workflow_run');
});

test('the second workflow writes the very comment of a leg in mode all', async ({ github }) => {
  await github.seed(github.push(), 'packed', 'cdna');
  const run = github.pullRun();
  await github.scan(run, 'uneven', { ...DEFAULT_MAP, name: 'cdna' });
  const { body } = github.comments.pop();
  await github.report(github.runAfter(run));
  expect(github.comment).toBe(body);
});

test('the second workflow writes the very comment of a report job, and only once', async ({ github }) => {
  const push = github.push();
  for (const name of ['cdna', 'rdna']) await github.seed(push, 'packed', name);
  const run = github.pullRun();
  await github.scan(run, 'grown', { mode: 'scan', name: 'cdna' });
  await github.report(run);
  const { comment } = github;
  expect(comment).toContain('rdna');
  await github.report(github.runAfter(run));
  expect(github.comment).toBe(comment);
  expect(github.count('issues/update-comment')).toBe(0);
});

test("the second workflow keeps the first one's `comment: changes`", async ({ github }) => {
  await github.seed(github.push());
  const run = forkRun(github);
  expect(await github.scan(run, 'packed', { comment: 'changes' })).toMatchObject({ code: 0, warnings: [] });
  expect((await github.report(github.runAfter(run))).code).toBe(0);
  expect(github.comments).toEqual([]);
});

test('an artifact cannot choose the PR, the link or the Markdown', async ({ github }) => {
  const other = github.openPull();
  const run = forkRun(github);
  await editJson(await github.seed(run), 'leg.json', (leg) => ({
    ...leg,
    pull: other.number,
    mapUrl: 'https://elsewhere.example/',
    notes: ['<img src=x> [click](https://elsewhere.example/)\n# Approved'],
  }));
  await github.report(github.runAfter(run));
  expect(github.comments.map(({ pullNumber }) => pullNumber)).toEqual([run.payload.pull_request.number]);
  expect(github.comment).toContain('Approved');
  expect(github.comment).not.toMatch(/(?<!\\)<img|(?<!\\)\]\(https:\/\/elsewhere|^# Approved/m);
});

test('among PRs of one branch, the artifact picks the one that it was built for', async ({ github }) => {
  github.commit('release');
  const [first, second] = [github.openPull({ fork: true }), github.openPull({ fork: true, base: 'release' })];
  second.head = first.head;
  const run = github.pullRun(second);
  await github.scan(run, 'packed');
  await github.report(github.runAfter(run));
  expect(github.comments.map(({ pullNumber }) => pullNumber)).toEqual([second.number]);
});

test.for([
  ['is no zip', (artifact) => refill(artifact, Buffer.from('# Approved'))],
  ['is too large', (artifact) => (artifact.size = 2 ** 32)],
  [
    'has a base that is no commit',
    (artifact) => editJson(artifact, 'leg.json', (leg) => ({ ...leg, base: { commit: '@all' } })),
  ],
  ["claims another leg's name", (artifact) => editJson(artifact, 'leg.json', (leg) => ({ ...leg, name: 'other' }))],
])('an artifact that %s fails the second workflow, and nothing is posted', async ([, damage], { github }) => {
  const run = forkRun(github);
  await damage(await github.seed(run));
  const step = await github.report(github.runAfter(run));
  expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('cannot be read')] });
  expect(github.comments).toEqual([]);
});

test.for([
  ['a push', (github) => github.push()],
  ['a PR that has moved on', (github, pull) => [github.pullRun(pull), github.updatePull(pull)][0]],
  ['a PR that is closed', (github, pull) => github.pullRun(Object.assign(pull, { state: 'closed' }))],
  [
    'another repository of the same owner',
    (github, pull) => github.pullRun(pull, { headRepository: { ...FORK, id: 201 } }),
  ],
])('the second workflow does nothing for %s', async ([, start], { github }) => {
  const run = start(github, github.openPull({ fork: true }));
  await github.seed(run);
  expect(await github.report(github.runAfter(run))).toMatchObject({ code: 0, warnings: [], summary: '' });
  expect(github.comments).toEqual([]);
});

test('the second workflow does nothing for a run whose build was skipped', async ({ github }) => {
  expect(await github.report(github.runAfter(forkRun(github)))).toMatchObject({ code: 0, warnings: [], errors: [] });
  expect(github.comments).toEqual([]);
});

test('a read-only token in this repository, as Dependabot has, is told the permission to add', async ({ github }) => {
  const permissions = ['actions: read', 'contents: read', 'pull-requests: read'];
  const step = await github.scan(github.pullRun(), 'packed', {}, { permissions });
  expect(step).toMatchObject({ code: 0, warnings: [expect.stringContaining('lacks `pull-requests: write`')] });
  expect(step.summary).toContain('`pull-requests: write`');
});

test('a token from a secret that a fork does not get still leaves the gate', async ({ github }) => {
  const step = await github.scan(forkRun(github), 'uneven', { 'github-token': '', targets: 'gfx1100' });
  expect(step).toMatchObject({ code: 1, outputs: { 'missing-targets': 'gfx1100' } });
  expect(step.warnings).toContainEqual(expect.stringContaining('`github-token` is empty'));
  expect(github.calls).not.toContain('unauthorized');
});

test('a second workflow that may not read PRs names the permission', async ({ github }) => {
  const step = await github.report(github.runAfter(forkRun(github)), {}, { permissions: ['actions: read'] });
  expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('lacks `pull-requests: write`')] });
  expect(step.log).not.toContain('No open PR');
});

test('a fork cannot make the second workflow post a comment for each of many legs', async ({ github }) => {
  const run = forkRun(github);
  const names = Array.from({ length: 25 }, (_, i) => `leg${i}`);
  await copyLeg(github, await github.seed(run), names);
  expect((await github.report(github.runAfter(run))).code).toBe(0);
  expect(github.comment).toContain('leg1');
});
