import { describe, expect } from 'vitest';
import { FORK } from '../support/github/repository.js';
import { against, test, verdict } from './harness.js';

const MAX_CALLS = 30;
const times = (count, act) => Array.from({ length: count }, act);

/** Opens a PR that loses gfx1100, which must fail against that very run. */
async function expectBaseline(github, run, pull = github.openPull(), inputs = {}) {
  const step = await github.scan(github.pullRun(pull), 'uneven', inputs);
  expect(step).toMatchObject({ code: 1, warnings: [], outputs: { 'missing-targets': 'gfx1100' } });
  expect(github.comment).toContain(against(run));
  expect(github.restCalls).toBeLessThanOrEqual(MAX_CALLS);
}

const GAPS = [
  ['300 skipped builds', (github) => times(300, () => github.push())],
  ['400 commits that started no run', (github) => times(400, () => github.commit())],
  ['five large merges', (github) => times(5, () => github.mergeBranch(120))],
  [
    '150 builds of other branches, and 20 commits',
    async (github, seed) => {
      times(20, () => github.commit());
      for (let i = 0; i < 150; i++) await seed(github.push({ branch: `topic/${i}` }));
    },
  ],
  [
    '30 nightly builds',
    async (github, seed) => {
      for (let i = 0; i < 30; i++) await seed(github.startRun({ event: 'schedule', sha: github.commit() }));
    },
  ],
];

describe('the baseline is found', () => {
  test.for(GAPS)('behind %s', async ([, leaveGap], { github }) => {
    await github.stored('uneven');
    const nearest = await github.stored();
    await leaveGap(github, (run) => github.seed(run, 'uneven'));
    await expectBaseline(github, nearest);
    expect(github.comment).toMatch(/commits earlier\. Growth.*commits between/);
  });

  test.for(GAPS)('behind %s, where 1.0.0 stored it', async ([, leaveGap], { github }) => {
    const push = github.push();
    github.seedFromRelease(push);
    await leaveGap(github, (run) => github.seedFromRelease(run, 'pull'));
    await expectBaseline(github, push);
  });

  test('where 1.0.0 stored it on a second attempt', async ({ github }) => {
    const push = github.push({ attempt: 2 });
    github.seedFromRelease(push);
    times(12, () => github.push());
    await expectBaseline(github, push);
  });

  test('by the marker that a push stores, among 600 reports of PRs and markers of forks', async ({ github }) => {
    for (let i = 0; i < 600; i++) await github.seed(github.pullRun(), 'uneven');
    const push = github.push();
    await github.scan(push, 'packed');
    times(150, () => github.push());
    for (let i = 0; i < 30; i++) await github.seed(github.startRun({ event: 'push', headRepository: FORK }), 'uneven');
    github.calls.length = 0;
    await expectBaseline(github, push);
    expect(github.comment).toContain('150 commits earlier');
  });

  test('among later builds, and merge queue entries that were never merged', async ({ github }) => {
    for (let i = 0; i < 40; i++) await github.stored('uneven');
    const nearest = await github.stored();
    for (let i = 0; i < 3; i++) await github.seed(github.queueRun(), 'uneven');
    times(120, () => github.commit());
    const pull = github.openPull();
    for (let i = 0; i < 250; i++) await github.stored('uneven');
    await expectBaseline(github, nearest, pull, { 'base-ref': 'merge-base' });
  });

  test('in four calls when the base has a report', async ({ github }) => {
    await github.stored();
    await github.scan(github.pullRun(), 'packed', { comment: 'never' });
    expect(github.restCalls).toBe(4);
  });
});

test('a search that finds nothing ends after a bounded number of calls', async ({ github }) => {
  for (let i = 0; i < 300; i++) github.startRun({ event: 'schedule', sha: github.push().sha });
  for (let i = 0; i < 50; i++) await github.seed(github.push({ workflow: 'other.yml' }));
  expect(await github.scan(github.pullRun(), 'packed')).toMatchObject({ code: 0, warnings: [] });
  expect(github.comment).toContain('There is no baseline');
  expect(github.restCalls).toBeLessThanOrEqual(MAX_CALLS);
});

describe('a build with other targets', () => {
  test("of a tag, a night, a hand or another branch loses to the branch's own, however old", async ({ github }) => {
    const push = await github.stored();
    times(30, () => github.push());
    github.branches.set('release', github.branches.get('main'));
    const rivals = [{ event: 'schedule' }, { event: 'workflow_dispatch' }, { event: 'push', branch: 'release' }];
    for (const run of [github.pushTag('v2'), ...rivals.map((rival) => github.startRun(rival))])
      await github.seed(run, 'uneven');
    await expectBaseline(github, push);
  });

  test('of a tag is no baseline even where there is no other, unless `base-ref` names the tag', async ({ github }) => {
    const tag = github.pushTag('v1');
    await github.scan(tag, 'packed');
    github.seedFromRelease(github.pushTag('v1-again'));
    github.seedFromRelease(github.startRun({ event: 'workflow_dispatch', branch: 'v1', ref: 'refs/tags/v1' }));
    expect(await github.scan(github.pullRun(), 'uneven', { comment: 'never' })).toMatchObject({ code: 0 });
    github.calls.length = 0;
    await expectBaseline(github, tag, undefined, { 'base-ref': 'v1' });
  });

  test('started by hand renews a baseline that has expired, and is said to be one', async ({ github }) => {
    await github.stored();
    for (const artifact of github.artifacts) artifact.expired = true;
    const manual = github.startRun({ event: 'workflow_dispatch' });
    await github.scan(manual, 'packed');
    times(120, () => github.commit());
    github.calls.length = 0;
    await expectBaseline(github, manual);
    expect(github.comment).toContain('scheduled or manual');
  });

  test('of a branch that was fast-forwarded into the base is used, if 1.0.0 stored it too', async ({ github }) => {
    const push = github.push({ branch: 'staging' });
    github.seedFromRelease(push);
    github.branches.set('main', push.sha);
    await expectBaseline(github, push);
  });
});

describe('a base branch with no reports', () => {
  test('is compared with where it left the default branch, and is told how to store its own', async ({ github }) => {
    const branchPoint = await github.stored();
    times(130, () => github.commit('release/1.x'));
    for (let i = 0; i < 20; i++) await github.stored('uneven');
    await expectBaseline(github, branchPoint, github.openPull({ base: 'release/1.x' }));
    expect(github.comment).toMatch(/`release\/1\.x` has no baselines.*`on\.push\.branches`/);
  });

  test("that is another PR's is called a stack", async ({ github }) => {
    const push = await github.stored();
    const lower = github.openPull();
    const lowerRun = github.pullRun(lower);
    await github.seed(lowerRun, 'uneven');
    // In a native stack, the test merge builds on the lower PR's.
    github.branches.set(lower.head.ref, lowerRun.sha);
    await expectBaseline(github, push, github.openPull({ base: lower.head.ref }));
    expect(github.comment).toMatch(/`topic-1` has no baselines.*stacked.*until it is merged/);
  });
});

describe('`require-baseline`', () => {
  const inputs = { 'require-baseline': true, targets: 'gfx942;gfx1100' };
  const failure = { code: 1, errors: [expect.stringContaining('`require-baseline`')], outputs: { passed: 'false' } };

  test('passes the push that stores the first baseline, and a PR that has one', async ({ github }) => {
    expect((await github.scan(github.push(), 'packed', inputs)).code).toBe(0);
    expect((await github.scan(github.pullRun(), 'packed', inputs)).code).toBe(0);
  });

  test('fails a PR that has none after the comment, and the report job too', async ({ github }) => {
    const run = github.pullRun();
    expect(await github.scan(run, 'packed', { ...inputs, comment: 'changes' })).toMatchObject(failure);
    expect(verdict(github.comment)).toContain('❌');
    expect(github.comment).toMatch(/`require-baseline: false`[^]*There is no baseline/);
    expect(await github.report(run)).toMatchObject(failure);
  });

  test('on the report job fails a leg whose baseline could not be read', async ({ github }) => {
    (await github.seed(github.push())).size = 2 ** 31;
    const run = github.pullRun();
    expect((await github.scan(run, 'packed', { mode: 'scan', 'require-baseline': false })).code).toBe(0);
    expect(await github.report(run, { 'require-baseline': true })).toMatchObject(failure);
    expect(github.comment).toContain('could not be read');
  });
});
