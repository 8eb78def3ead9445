import { describe, expect } from 'vitest';
import { libraryOf } from '../support/samples.js';
import { against, reportOf, short, test, verdict } from './harness.js';

const LISTED = { targets: 'gfx942;gfx1100' };
const NOT_BUILT = expect.stringContaining('Nothing shows that this PR was built');

describe('`pull_request_target`', () => {
  test.for([
    ['the default checkout', {}, (run) => ({ '.git/HEAD': run.sha })],
    [
      'the default checkout, whatever `base-ref` says',
      { 'base-ref': 'merge-base' },
      (run) => ({ '.git/HEAD': run.sha }),
    ],
    ['no checkout to tell', {}, () => ({})],
    ['`require-baseline: false`', { 'require-baseline': false }, () => ({})],
    ['a checkout of another repository', {}, () => ({ 'tools/.git/HEAD': 'f'.repeat(40) })],
  ])('with %s fails', async ([, inputs, checkout], { github }) => {
    await github.stored();
    const run = github.pullTargetRun();
    const step = await github.scan(run, 'packed', inputs, { files: checkout(run) });
    expect(step).toMatchObject({ code: 1, errors: [NOT_BUILT], outputs: { passed: 'false' } });
    expect((await github.report(run)).code).toBe(1);
  });

  test('fails if the checked-out commit cannot be looked up, whatever `base-ref` says', async ({ github }) => {
    const run = github.pullTargetRun();
    const options = { files: { '.git/HEAD': 'f'.repeat(40) }, permissions: ['actions: read', 'pull-requests: write'] };
    const step = await github.scan(run, 'packed', { 'base-ref': 'merge-base', 'require-baseline': false }, options);
    expect(step).toMatchObject({ code: 1, errors: [expect.stringMatching(/nothing shows.*`contents: read`/)] });
  });

  test('with `fail-on: never` passes, and says nothing about the PR', async ({ github }) => {
    await github.stored();
    const run = github.pullTargetRun();
    const step = await github.scan(run, 'packed', { 'fail-on': 'never' }, { files: { '.git/HEAD': run.sha } });
    expect(step).toMatchObject({ code: 0, warnings: [NOT_BUILT] });
    expect(reportOf(step).commit).toBe(run.sha);
    const merged = await github.report(run);
    expect(merged.code).toBe(0);
    for (const { summary } of [step, merged]) expect(summary).not.toContain(short(run.headSha));
    expect(github.comments).toEqual([]);
  });

  test.for(['error', 'never'])('with `fail-on: %s` withdraws what an earlier run said', async (level, { github }) => {
    const pull = github.openPull();
    await github.scan(github.pullRun(pull), 'packed', LISTED);
    await github.scan(github.pullTargetRun(pull), 'packed', { 'fail-on': level });
    expect(verdict(github.comment)).toContain('not checked');
  });

  test.for([
    ['the head', (github, pull) => pull.head.sha],
    ['the test merge', (github, pull) => github.pullRun(pull).sha],
  ])('with %s in a subfolder comments on the PR', async ([, commitOf], { github }) => {
    const push = await github.stored();
    const pull = github.openPull();
    const built = commitOf(github, pull);
    const files = { '.git/HEAD': push.sha, 'pr/.git/HEAD': built };
    const step = await github.scan(github.pullTargetRun(pull), 'uneven', {}, { files });
    expect(step).toMatchObject({ code: 1, warnings: [] });
    expect(reportOf(step).commit).toBe(built);
    expect(github.comment).toContain(against(push));
  });
});

test('a PR that builds fewer GPUs than main passes only if it gives its own list', async ({ github }) => {
  const scan = (run, gpus, targets) =>
    github.step(run, { path: 'lib', targets }, { files: { 'lib/liba.so': libraryOf({ a: gpus }) } });
  await scan(github.push(), ['gfx942', 'gfx1100'], LISTED.targets);
  expect((await scan(github.pullRun(), ['gfx942'], 'auto')).code).toBe(1);
  const step = await scan(github.pullRun(), ['gfx942'], 'gfx942');
  expect(step.code).toBe(0);
  expect(verdict(step.summary)).toContain('⚠️');
  expect(step.summary).toContain('No longer in `targets`: gfx1100');
});

test('`mode: report` under `workflow_run` merges and gates the legs of its own run, if it has any', async ({
  github,
}) => {
  const run = github.runAfter(github.push());
  await github.scan(run, 'uneven', { ...LISTED, mode: 'scan' });
  const step = await github.report(run);
  expect(step).toMatchObject({ code: 1, outputs: { passed: 'false', 'missing-targets': 'gfx1100' } });
  expect(verdict(step.summary)).toContain('❌');
});

test("a reusable workflow that is called twice, with a name each, keeps two checks under the caller's file", async ({
  github,
}) => {
  const push = github.push();
  await github.seed(push, 'packed', 'linux');
  await github.seed(push, 'uneven', 'windows');
  const run = github.pullRun();
  const env = { GITHUB_JOB: 'build' };
  const steps = await Promise.all(['linux', 'windows'].map((name) => github.scan(run, 'uneven', { name }, { env })));
  expect(steps.map(({ code }) => code)).toEqual([1, 0]);
  expect(github.comments).toHaveLength(2);
});

test('a run under act, which GitHub does not know and which has no GITHUB_WORKFLOW_REF, is checked', async ({
  github,
}) => {
  const env = { GITHUB_WORKFLOW_REF: undefined, GITHUB_WORKFLOW: 'Build', GITHUB_RUN_ID: '1' };
  const step = await github.scan(github.pullRun(), 'packed', LISTED, { env });
  expect(step).toMatchObject({ code: 0, warnings: [], summary: expect.stringContaining('There is no baseline') });
});
