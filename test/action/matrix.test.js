import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { applyEdit, folderWith } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { DEFAULT_MAP, refill, test, verdict } from './harness.js';

const XNACK = 'gfx90a:xnack-';

async function pushWithLegs(github, ...names) {
  const push = github.push();
  for (const name of names) await github.seed(push, 'packed', name);
}

test('legs are merged into one comment and one verdict, each judged against its own base', async ({ github }) => {
  const push = github.push();
  await github.seed(push, 'uneven', 'cdna');
  await github.seed(push, 'packed', XNACK);
  const run = github.pullRun();
  expect((await github.scan(run, 'uneven', { mode: 'scan', name: 'cdna' })).code).toBe(0);
  expect((await github.scan(run, 'uneven', { mode: 'scan', name: XNACK })).code).toBe(1);
  expect(github.comments).toEqual([]);

  const stored = github.artifacts.length;
  const step = await github.report(run);
  expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining(`failed in \`${XNACK}\`: lost-target`)] });
  expect(step.outputs).toMatchObject({
    passed: 'false',
    size: String(2 * fixture('libs/uneven.so').length),
    'size-delta': String(fixture('libs/uneven.so').length - fixture('libs/packed.so').length),
    'missing-targets': 'gfx1100',
  });
  expect(readdirSync(step.outputs['report-path'])).toHaveLength(2);
  expect(verdict(github.comment)).toContain('❌');
  expect(github.comment).toContain('cdna');
  expect(github.comment).toContain(XNACK);
  expect(github.artifacts).toHaveLength(stored);
});

test('two failing legs get one edit, whose reason names the PR, and which makes them pass', async ({ github }) => {
  await pushWithLegs(github, 'py312', 'py313');
  const pull = github.openPull();
  const run = github.updatePull(pull);
  for (const name of ['py312', 'py313']) await github.scan(run, 'uneven', { mode: 'scan', name });
  await github.report(run);
  expect(github.comment).toMatch(/fatcheck accept REPORT.*`fatcheck-report` artifact/);
  expect(github.comment.match(/^\+ +reason: .*/gm)).toEqual([`+    reason: Intended in PR ${pull.number}`]);

  const folder = folderWith();
  applyEdit(folder, github.comment);
  const config = join(folder, '.github/fatcheck.yml');
  expect((await github.scan(github.updatePull(pull), 'uneven', { name: 'py312', config })).code).toBe(0);
});

test('a leg that only the base had is a warning, and no saving', async ({ github }) => {
  await pushWithLegs(github, 'cdna', XNACK);
  const run = github.pullRun();
  await github.scan(run, 'packed', { mode: 'scan', name: 'cdna' });
  const step = await github.report(run, { targets: 'gfx1201' });
  expect(step).toMatchObject({ code: 0, outputs: { passed: 'true', 'size-delta': '0', 'missing-targets': '' } });
  expect(step.outputs['changed-targets']).toBe('gfx1100;gfx942');
  expect(step.warnings).toEqual([
    expect.stringContaining('ignores `targets`'),
    expect.stringContaining(`\`${XNACK}\``),
  ]);
  expect(verdict(github.comment)).toContain('⚠️');
  expect(github.comment).toMatch(/not reported/i);
  expect(github.comment).toContain(XNACK);
});

test('a leg that stored nothing has changed, under the names in its list', async ({ github }) => {
  const legs = { cdna: 'MI300X', rdna: 'RX 7900' };
  const push = github.push();
  for (const [name, targets] of Object.entries(legs))
    await github.scan(push, 'packed', { mode: 'scan', name, targets });
  const run = github.pullRun();
  await github.scan(run, 'packed', { mode: 'scan', name: 'rdna', targets: legs.rdna });
  expect((await github.report(run)).outputs['changed-targets']).toBe('MI300X;gfx942');
});

test('a renamed leg shows the old one as not reported', async ({ github }) => {
  await pushWithLegs(github, 'cdna');
  const run = github.pullRun();
  await github.scan(run, 'packed', { mode: 'scan', name: 'mi300' });
  expect((await github.report(run)).warnings).toEqual([expect.stringContaining('Not reported: `cdna`')]);
});

test("a nightly build's further legs are not missed", async ({ github }) => {
  await pushWithLegs(github, 'cdna');
  github.commit();
  for (const name of ['cdna', 'rdna']) await github.seed(github.startRun({ event: 'schedule' }), 'packed', name);
  const run = github.pullRun();
  await github.scan(run, 'packed', { mode: 'scan', name: 'cdna' });
  expect(await github.report(run)).toMatchObject({ code: 0, warnings: [] });
});

test('no report at all fails', async ({ github }) => {
  const step = await github.report(github.pullRun());
  expect(step).toMatchObject({ code: 1, errors: [expect.stringMatching(/stored no report.*'skipped'/)] });
});

test('a report that cannot be read fails the merge, after the comment', async ({ github }) => {
  const run = github.pullRun();
  await github.seed(run, 'packed', 'cdna');
  refill(await github.seed(run, 'packed', XNACK), Buffer.from('cut'));
  const step = await github.report(run);
  expect(step).toMatchObject({
    code: 1,
    errors: [expect.stringContaining('cannot be read')],
    outputs: { passed: 'false' },
  });
  expect(verdict(github.comment)).not.toContain('✅');
  expect(github.comment).toContain('cannot be read');
});

test('a second use of a name fails, and leaves the first report and comment alone', async ({ github }) => {
  const run = github.pullRun();
  await github.scan(run, 'uneven', { targets: 'gfx1100' });
  const [comment, artifacts] = [github.comment, [...github.artifacts]];
  const step = await github.scan(run, 'packed');
  expect(step).toMatchObject({
    code: 1,
    errors: [expect.stringMatching(/Set `name`.*reusable workflow that is called twice/)],
    outputs: { passed: 'false' },
  });
  expect(github.comment).toBe(comment);
  expect(github.artifacts).toEqual(artifacts);
});

test('in mode all, each name and each workflow keeps a comment of its own', async ({ github }) => {
  const pull = github.openPull();
  const run = github.pullRun(pull);
  const steps = await Promise.all([
    github.scan(run, 'packed', { name: 'gfx90a:xnack-' }),
    github.scan(run, 'packed', { name: 'gfx90a:xnack+' }),
    github.scan(github.pullRun(pull, { workflow: 'windows.yml' }), 'packed', { name: 'gfx90a:xnack+' }),
  ]);
  expect(steps.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect(github.comments).toHaveLength(3);
});

test('a re-run replaces its report, and the merge keeps the legs that did not run again', async ({ github }) => {
  await pushWithLegs(github, 'steady', 'flaky');
  const run = github.pullRun();
  const inputs = { ...DEFAULT_MAP, mode: 'scan', targets: 'gfx942;gfx1100' };
  await github.scan(run, 'packed', { ...inputs, name: 'steady' });
  await github.scan(run, 'uneven', { ...inputs, name: 'flaky' });
  run.attempt = 2;
  expect((await github.scan(run, 'packed', { ...inputs, name: 'flaky' })).code).toBe(0);
  expect(github.artifactsOf(run)).toHaveLength(4);
  expect((await github.report(run)).code).toBe(0);
  expect(verdict(github.comment)).toContain('✅');
  expect(github.comment).toContain('steady');
});

test('the latest attempt counts when an earlier one cannot be deleted', async ({ github }) => {
  const run = github.pullRun();
  await github.seed(run, 'host-only');
  run.attempt = 2;
  github.intercept('DeleteArtifact', () => ({ status: 404, body: { msg: 'not found' } }));
  expect(await github.scan(run, 'packed', { mode: 'scan' })).toMatchObject({ code: 0, warnings: [] });
  expect(github.reportsOf(run)).toHaveLength(2);
  expect((await github.report(run)).code).toBe(0);
});

test('a re-run stores its report after an upload that was never finalized', async ({ github }) => {
  const run = github.push();
  github.intercept('FinalizeArtifact', () => ({ status: 404, body: { msg: 'not found' } }));
  expect((await github.scan(run, 'packed')).warnings).toEqual([expect.stringContaining('could not be stored')]);
  run.attempt = 2;
  expect(await github.scan(run, 'packed')).toMatchObject({ code: 0, warnings: [] });
  expect(github.reportsOf(run)).toHaveLength(1);
});
