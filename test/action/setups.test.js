import { describe, expect } from 'vitest';
import { against, reportOf, short, test, verdict } from './harness.js';

const LISTED = { targets: 'gfx942;gfx1100' };

describe('`pull_request_target`', () => {
  test.for([
    ['the default checkout', {}, (run) => ({ '.git/HEAD': run.sha })],
    [
      'the default checkout, whatever `base-ref` says',
      { 'base-ref': 'merge-base' },
      (run) => ({ '.git/HEAD': run.sha }),
    ],
    ['no checkout to tell', {}, () => ({})],
  ])('with %s says nothing about the PR', async ([, inputs, checkout], { github }) => {
    await github.stored();
    const run = github.pullTargetRun();
    const step = await github.scan(run, 'packed', inputs, { files: checkout(run) });
    expect(step.warnings).toEqual([expect.stringContaining('Nothing shows that this PR was built')]);
    expect(reportOf(step).commit).toBe(run.sha);
    const merged = await github.report(run);
    for (const { summary } of [step, merged]) expect(summary).not.toContain(short(run.headSha));
    expect(github.comments).toEqual([]);
  });

  test('with the default checkout withdraws what an earlier run said', async ({ github }) => {
    const pull = github.openPull();
    await github.scan(github.pullRun(pull), 'packed', LISTED);
    await github.scan(github.pullTargetRun(pull), 'packed', LISTED);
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

describe('with no GITHUB_WORKFLOW_REF', () => {
  const env = { GITHUB_WORKFLOW_REF: undefined, GITHUB_WORKFLOW: 'Build' };

  test('GitHub is asked which workflow the run is of', async ({ github }) => {
    const push = await github.stored();
    expect(await github.scan(github.pullRun(), 'packed', {}, { env })).toMatchObject({ code: 0, warnings: [] });
    expect(github.comment).toContain(against(push));
  });

  test('a run that GitHub does not know, as under act, is still checked', async ({ github }) => {
    const step = await github.scan(github.push(), 'uneven', LISTED, { env: { ...env, GITHUB_RUN_ID: '1' } });
    expect(step).toMatchObject({ code: 1, outputs: { 'missing-targets': 'gfx1100' } });
    expect(step.warnings).toEqual([expect.stringContaining('Set `base-workflow`')]);
  });
});
