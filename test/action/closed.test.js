// A check that could not be made must not look like one that passed.
import { describe, expect } from 'vitest';
import { flip, offsetsOf, patch, tar } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { libraryOf } from '../support/samples.js';
import { against, reportOf, rulesOf, short, test, verdict } from './harness.js';

const LISTED = { targets: 'gfx942;gfx1100' };
const LOST = { code: 1, outputs: { 'missing-targets': 'gfx1100' } };
const refusal = (status, message, wait) => () => ({ status, headers: { 'retry-after': wait }, body: { message } });
const outage = refusal(503, 'Service Unavailable', '0');
const rateLimit = refusal(403, 'API rate limit exceeded', '3600');
const times = (count, act) => Array.from({ length: count }, act);

/** The artifact service has its own host and no share in the rate limit. */
function failRest(github, reply) {
  for (const id of [
    'git/get-commit',
    'repos/list-commits',
    'issues/list-comments',
    'actions/list-workflow-runs',
    'actions/list-artifacts-for-repo',
  ])
    github.intercept(id, reply, Infinity);
}

describe('a baseline that is out of reach', () => {
  test.for([
    ['a rate limit', rateLimit, /rate limit/],
    ['an outage', outage, /503/],
  ])('in %s fails the PR, which warns of its old comment', async ([, reply, cause], { github }) => {
    await github.stored();
    const pull = github.openPull();
    await github.scan(github.pullRun(pull), 'packed');
    failRest(github, reply);
    const step = await github.scan(github.updatePull(pull), 'uneven');
    expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('`require-baseline`')] });
    expect(step.warnings).toContainEqual(expect.stringContaining('may be out of date'));
    expect(verdict(step.summary)).toMatch(/❌.*no baseline/);
    expect(step.summary).toMatch(cause);
  });

  test.for([
    ['a queue build', 1, 'queueRun', {}],
    ['a push', 0, 'push', {}],
    ['a PR with `targets`', 1, 'pullRun', LISTED],
    ['a PR with `fail-on: new`', 1, 'pullRun', { 'fail-on': 'new' }],
    ['a PR with `fail-on: never`', 0, 'pullRun', { 'fail-on': 'never' }],
    ['a PR with `require-baseline: false`', 0, 'pullRun', { 'require-baseline': false }],
    ['a PR with `require-baseline: true`', 1, 'pullRun', { 'require-baseline': true }],
  ])('gives %s exit %i, and no ✅', async ([, code, start, inputs], { github }) => {
    await github.stored();
    failRest(github, rateLimit);
    const step = await github.scan(github[start](), 'packed', inputs);
    expect(step.code).toBe(code);
    expect(verdict(step.summary)).toContain(code === 0 ? '⚠️' : '❌');
  });

  test('fails the PR although an older one was read, or with `false` makes it ⚠️', async ({ github }) => {
    const older = await github.stored();
    (await github.seed(github.push())).size = 2 ** 31;
    expect((await github.scan(github.pullRun(), 'packed', { comment: 'never' })).code).toBe(1);
    expect((await github.scan(github.pullRun(), 'packed', { 'require-baseline': false })).code).toBe(0);
    expect(verdict(github.comment)).toMatch(/⚠️.*baseline in doubt/);
    expect(github.comment).toContain(against(older));
  });

  test('fails the merge of that leg, unless the merging step says `false`', async ({ github }) => {
    await github.stored();
    const run = github.pullRun();
    github.intercept('actions/download-artifact', rateLimit);
    expect((await github.scan(run, 'packed', { mode: 'scan' })).code).toBe(1);
    expect((await github.report(run)).code).toBe(1);
    expect((await github.report(run, { 'require-baseline': false })).code).toBe(0);
    expect(verdict(github.comment)).toMatch(/⚠️ GPU code: no baseline/);
  });

  test('is also a `baseline` build that is an error page', async ({ github }) => {
    const files = { 'release/demo.whl': 'Not Found' };
    const step = await github.scan(github.pullRun(), 'packed', { baseline: 'release/*.whl' }, { files });
    expect(step).toMatchObject({ code: 1, warnings: [expect.stringContaining('could not be read')] });
  });
});

describe('a baseline that does not exist yet', () => {
  test('fails a queue build only under `require-baseline: true`, in either step', async ({ github }) => {
    const run = github.queueRun();
    expect((await github.scan(run, 'packed', { mode: 'scan' })).code).toBe(0);
    expect((await github.report(run, { 'require-baseline': true })).code).toBe(1);
    expect((await github.scan(github.queueRun(), 'packed', { 'require-baseline': true })).code).toBe(1);
  });

  test('passes a PR with `targets`, whose comment is ⚠️ in either step', async ({ github }) => {
    const run = github.pullRun();
    for (const step of [await github.scan(run, 'packed', LISTED), await github.report(run)]) {
      expect(step).toMatchObject({ code: 0, warnings: [] });
      expect(verdict(step.summary)).toMatch(/⚠️.*no baseline/);
    }
    expect(verdict(github.comment)).toMatch(/⚠️.*no baseline/);
  });

  test('is also one of a history that has since been replaced', async ({ github }) => {
    await github.stored();
    github.commits.set(github.commit(), []);
    expect(await github.scan(github.pullRun(), 'packed')).toMatchObject({ code: 0, warnings: [] });
    expect(github.count('repos/compare-commits')).toBe(1);
  });
});

describe('the search goes on', () => {
  test.for([
    'repos/compare-commits',
    'repos/list-commits',
    'actions/list-workflow-runs',
    'actions/get-workflow-run',
    'actions/list-artifacts-for-repo',
    'actions/list-workflow-run-artifacts',
  ])('when %s fails in all its tries', async (call, { github }) => {
    await github.stored();
    await github.stored();
    times(105, () => github.push());
    github.intercept(call, outage, 4);
    expect(await github.scan(github.pullRun(), 'uneven')).toMatchObject(LOST);
  });

  test('when no list of runs can be had, and says nothing if that led to the base', async ({ github }) => {
    await github.stored();
    github.intercept('actions/list-workflow-runs', outage, Infinity);
    expect(await github.scan(github.pullRun(), 'uneven')).toMatchObject({ ...LOST, warnings: [] });
  });

  test.for([0, 1, 120])('when filtered lists lack the run of %i commits back', async (distance, { github }) => {
    await github.stored('uneven');
    const nearest = await github.stored('packed', { isUnindexed: true });
    times(distance, () => github.push());
    expect(await github.scan(github.pullRun(), 'uneven')).toMatchObject(LOST);
    expect(github.comment).toContain(against(nearest));
  });

  test('when they lack a run of 1.0.0', async ({ github }) => {
    github.seedFromRelease(github.push({ isUnindexed: true }));
    expect(await github.scan(github.pullRun(), 'uneven')).toMatchObject(LOST);
  });
});

describe('a base with a damaged file', () => {
  const BOTH = ['gfx942', 'gfx1100'];
  const packed = fixture('libs/packed.so');
  const corrupt = offsetsOf(packed, 'CCOB').reduce((bytes, offset) => flip(bytes, offset + 60), packed);
  const scan = (github, run, files, inputs) => github.step(run, { path: 'lib', ...inputs }, { files });

  test.for([
    ['corrupt bundles', corrupt, 1],
    ['corrupt bundles, for eight builds', corrupt, 8],
    ['no bytes', '', 1],
  ])('with %s hides no loss', async ([, damaged, builds], { github }) => {
    const whole = await github.stored();
    let nearest;
    for (let i = 0; i < builds; i++)
      await scan(github, (nearest = github.push()), { 'lib/libdemo.so': damaged, 'lib/b.so': libraryOf({ b: BOTH }) });
    github.calls.length = 0;
    const files = { 'lib/libdemo.so': fixture('libs/uneven.so'), 'lib/b.so': libraryOf({ b: BOTH }) };
    const step = await scan(github, github.pullRun(), files, { comment: 'never' });
    expect(step).toMatchObject({ ...LOST, warnings: [] });
    expect(rulesOf(step)).toEqual(['lost-target']);
    expect(step.summary).toContain(against(nearest));
    expect(step.summary).toContain(`judged against \`${short(whole)}\``);
    expect(github.restCalls).toBe(7);
  });

  test('that was built before the whole one had finished hides no loss', async ({ github }) => {
    const whole = github.push();
    await scan(github, github.push(), { 'lib/libdemo.so': corrupt });
    await github.seed(whole);
    expect(await github.scan(github.pullRun(), 'uneven')).toMatchObject(LOST);
  });

  test('that is a package, under another version, hides no loss', async ({ github }) => {
    const bytes = tar({ 'libdemo.so': packed });
    await scan(github, github.push(), { 'lib/demo-1.0.tar': bytes });
    await scan(github, github.push(), { 'lib/demo-1.1.tar': bytes.subarray(0, 3000) });
    const files = { 'lib/demo-1.2.tar': tar({ 'libdemo.so': fixture('libs/uneven.so') }) };
    expect(await scan(github, github.pullRun(), files)).toMatchObject(LOST);
  });

  test('is still the base for other files, and for whether damage is old', async ({ github }) => {
    await scan(github, github.push(), { 'lib/libdemo.so': packed, 'lib/b.so': libraryOf({ b: BOTH }) });
    const files = { 'lib/libdemo.so': corrupt, 'lib/b.so': libraryOf({ b: ['gfx942'] }) };
    await scan(github, github.push(), files);
    const step = await scan(github, github.pullRun(), files, { 'fail-on': 'new' });
    expect(step.code).toBe(0);
    expect(reportOf(step).findings.filter(({ onBase }) => !onBase)).toEqual([]);
  });

  test('that was never whole costs no further calls', async ({ github }) => {
    const files = { 'lib/libdemo.so': patch(packed, offsetsOf(packed, 'CCOB')[0] + 8, 4, (size) => size - 1) };
    for (let i = 0; i < 2; i++) await scan(github, github.push(), files);
    github.calls.length = 0;
    expect((await scan(github, github.pullRun(), files, { 'fail-on': 'new', comment: 'never' })).code).toBe(0);
    expect(github.restCalls).toBe(4);
  });

  test('fails the PR if the whole one is out of reach', async ({ github }) => {
    await github.stored();
    await scan(github, github.push(), { 'lib/libdemo.so': corrupt });
    github.intercept('actions/download-artifact', (answer) => answer());
    github.intercept('actions/download-artifact', rateLimit, Infinity);
    const step = await github.scan(github.pullRun(), 'packed');
    expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('`require-baseline`')] });
  });
});

describe('a step with nothing to judge', () => {
  async function greenPull(github, inputs = {}, options = {}) {
    if (github.runs.length === 0) await github.seed(github.push(), 'packed', inputs.name);
    const pull = github.openPull(options);
    const run = github.pullRun(pull);
    await github.scan(run, 'packed', { ...LISTED, ...inputs });
    if (options.fork) await github.report(github.runAfter(run));
    expect(verdict(github.comment)).toContain('✅');
    return pull;
  }

  test.for([
    [{ path: 'absent' }, /matches nothing/],
    [{ path: 'lib', 'size-map': 'html' }, /size-map/],
    [{ mode: 'report' }, /stored no report/],
  ])('as with %j replaces the old verdict with its reason', async ([inputs, reason], { github }) => {
    const pull = await greenPull(github);
    expect((await github.step(github.updatePull(pull), inputs)).code).toBe(1);
    expect(verdict(github.comment)).toMatch(/⚠️.*not checked/);
    expect(github.comment).toMatch(reason);
    expect(github.comment).toContain(short(pull.head.sha));
  });

  test('leaves the comments of other checks, and of a newer commit', async ({ github }) => {
    await github.stored();
    const pull = github.openPull();
    const older = github.pullRun(pull);
    await github.scan(github.updatePull(pull), 'packed', LISTED);
    await github.step(older, { path: 'absent' });
    for (const inputs of [{ name: 'other' }, { mode: 'scan' }, { comment: 'never' }])
      await github.step(github.pullRun(pull), { path: 'absent', ...inputs });
    expect(verdict(github.comment)).toContain('✅');
  });

  test.for(['default', 'cdna'])(
    'for a fork warns, and the second workflow replaces the comment of `%s`',
    async (name, { github }) => {
      const run = github.updatePull(await greenPull(github, { name }, { fork: true }));
      const step = await github.step(run, { path: 'absent', name });
      expect(step.warnings).toEqual([expect.stringMatching(/could not be replaced.*read-only/)]);
      expect((await github.report(github.runAfter(run, 'failure'))).code).toBe(0);
      expect(verdict(github.comment)).toContain('not checked');
    },
  );

  test("has its reason kept by the second workflow, which leaves other workflows' comments", async ({ github }) => {
    const pull = await greenPull(github);
    await github.scan(github.pullRun(pull, { workflow: 'windows.yml' }), 'packed', LISTED);
    const run = github.updatePull(pull);
    await github.step(run, { path: 'absent' });
    const before = structuredClone(github.comments);
    await github.report(github.runAfter(run, 'failure'));
    expect(github.comments).toEqual(before);
  });

  test('that is one leg of two has its comment replaced by the second workflow', async ({ github }) => {
    const push = github.push();
    for (const name of ['cdna', 'rdna']) await github.seed(push, 'packed', name);
    const pull = await greenPull(github, { name: 'rdna' });
    const run = github.updatePull(pull);
    await github.scan(run, 'packed', { ...LISTED, name: 'cdna' });
    await github.report(github.runAfter(run, 'failure'));
    expect(github.comments.map(({ body }) => verdict(body))).toEqual([
      expect.stringContaining('not checked'),
      expect.stringMatching(/✅.*cdna/),
    ]);
  });
});
