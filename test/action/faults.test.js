import { describe, expect } from 'vitest';
import { flip, zip } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { against, DEFAULT_MAP, test, verdict } from './harness.js';

const LISTED = { ...DEFAULT_MAP, targets: 'gfx942;gfx1100' };
const CLEAN = { code: 0, errors: [], warnings: [] };
const FEW_MINUTES = 240;
const notFound = () => ({ status: 404, body: { msg: 'artifact not found' } });
const thenDrop = (answer) => answer() && 'drop';

describe('one passing fault', () => {
  test.for([
    // The client repeats this at once, and a 5xx reply after 8 seconds.
    [
      'CreateArtifact',
      "a 409 from the client's own retry",
      (answer) => answer() && { status: 429, headers: { 'retry-after': '1' }, body: {} },
    ],
    ['CreateArtifact', 'a reset before it took effect', () => 'drop'],
    ['CreateArtifact', 'a reset after it took effect', thenDrop],
    ['FinalizeArtifact', 'a reset before it took effect', () => 'drop'],
    ['FinalizeArtifact', 'a reset after it took effect', thenDrop],
  ])('in %s, %s, loses no leg', async ([call, , fault], { github }) => {
    await github.stored();
    const run = github.pullRun();
    github.intercept(call, fault);
    expect(await github.scan(run, 'packed', { ...LISTED, mode: 'scan' })).toMatchObject(CLEAN);
    expect(github.reportsOf(run)).toHaveLength(1);
    expect(await github.report(run)).toMatchObject(CLEAN);
    expect(verdict(github.comment)).toContain('✅');
  });

  test('that moved a baseline to a spare name does not hide it', async ({ github }) => {
    const push = github.push();
    github.intercept('CreateArtifact', thenDrop);
    await github.scan(push, 'packed');
    expect(github.reportsOf(push)[0].name).toMatch(/-01$/);
    await github.scan(github.pullRun(), 'packed');
    expect(github.comment).toContain(against(push));
  });

  test('in each call that reads the legs fails no merge', async ({ github }) => {
    const run = github.pullRun();
    const leg = await github.seed(run);
    for (const call of ['ListArtifacts', 'GetSignedArtifactURL']) github.intercept(call, () => 'drop');
    github.intercept('blob', (answer) => ({ ...answer(), body: flip(leg.bytes, 50) }));
    const step = await github.report(run, { comment: 'never', 'require-baseline': false }, { permissions: [] });
    expect(step).toMatchObject({ code: 0, errors: [] });
  });

  test('in each call that fetches the baseline, be it a reset or a hang, costs nothing', async ({ github }) => {
    const push = await github.stored();
    for (const call of ['git/get-commit', 'actions/download-artifact']) github.intercept(call, () => 'drop');
    for (const call of ['actions/list-workflow-runs', 'blob', 'issues/create-comment'])
      github.intercept(call, () => 'hang');
    expect(await github.scan(github.pullRun(), 'packed')).toMatchObject(CLEAN);
    expect(github.comment).toContain(against(push));
  });

  test('after "Re-run failed jobs", what the artifact service denies is fetched through the REST API', async ({
    github,
  }) => {
    const run = github.pullRun();
    github.addArtifact(run, 'build', zip({ 'libdemo.so': fixture('libs/packed.so') }));
    await github.seed(run, 'packed', 'steady');
    run.attempt = 2;
    github.intercept('GetSignedArtifactURL', notFound, Infinity);
    expect(await github.step(run, { artifact: 'build', mode: 'scan', name: 'flaky' })).toMatchObject(CLEAN);
    expect(await github.report(run)).toMatchObject(CLEAN);
    expect(github.comment).toContain('steady');
  });
});

describe('a `name` that two steps use at the same moment', () => {
  /** Runs a second step while the first one's upload is not yet finalized. */
  async function race(github, run, finishFirst) {
    let second;
    github.intercept('FinalizeArtifact', async (answer) => {
      let reply;
      if (finishFirst) github.intercept('FinalizeArtifact', (own) => (reply = answer()) && own());
      second = await github.scan(run, 'uneven', { mode: 'scan' });
      return reply ?? answer();
    });
    await github.scan(run, 'packed', { mode: 'scan' });
    return second;
  }

  test('fails the later one', async ({ github }) => {
    const run = github.pullRun();
    expect(await race(github, run, true)).toMatchObject({ code: 1, errors: [expect.stringContaining('Set `name`')] });
    expect(github.reportsOf(run)).toHaveLength(1);
  });

  test('fails the merge, if neither could see the other', async ({ github }) => {
    const run = github.pullRun();
    await race(github, run, false);
    expect(await github.report(run)).toMatchObject({ code: 1, errors: [expect.stringContaining('Set `name`')] });
  });
});

describe('a service that hangs', () => {
  test('in every call leaves the summary and the verdict, within minutes', async ({ github }) => {
    github.intercept('*', () => 'hang', Infinity);
    const step = await github.scan(github.pullRun(), 'uneven', LISTED);
    expect(step).toMatchObject({ code: 1, outputs: { passed: 'false', 'missing-targets': 'gfx1100' } });
    expect(verdict(step.summary)).toContain('❌');
    expect(step.warnings).toEqual(Array(4).fill(expect.stringContaining('timed out')));
    expect(step.secondsSkipped).toBeLessThanOrEqual(FEW_MINUTES);
  });

  test('in an upload is not asked again, and the comment is still posted', async ({ github }) => {
    github.intercept('blob', () => 'hang', Infinity);
    const step = await github.scan(github.pullRun(), 'packed', LISTED);
    expect(step).toMatchObject({ code: 0, warnings: [expect.stringContaining('upload timed out after 90 s')] });
    expect(github.count('CreateArtifact')).toBe(1);
    expect(github.comments).toHaveLength(1);
  });

  test('is waited for as long as ACTIONS_ARTIFACT_UPLOAD_TIMEOUT_MS says', async ({ github }) => {
    github.intercept('CreateArtifact', () => 'hang', Infinity);
    const env = { ACTIONS_ARTIFACT_UPLOAD_TIMEOUT_MS: '600000' };
    const step = await github.scan(github.push(), 'packed', {}, { env });
    expect(step).toMatchObject({ code: 0, secondsSkipped: 600, warnings: [expect.stringContaining('timed out')] });
  });

  test('in every download does not make each leg wait its turn', async ({ github }) => {
    const run = github.pullRun();
    for (let i = 0; i < 20; i++) github.addArtifact(run, `fatcheck-report-leg${i}-0123456789-1`, zip({}));
    github.intercept('blob', () => 'hang', Infinity);
    const step = await github.report(run);
    expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('download timed out')] });
    expect(step.secondsSkipped).toBeLessThanOrEqual(FEW_MINUTES);
  });
});
