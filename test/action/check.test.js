import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { bundle, codeObject, entryId, library, offsetsOf, patch } from '../support/build/index.js';
import { lazy, shardName } from '../support/build/tensile.js';
import { fixture } from '../support/fixtures.js';
import { SERVER_URL } from '../support/github/runner.js';
import { under } from '../support/tree.js';
import { DEFAULT_MAP, filesOf, reportOf, rulesOf, short, test, verdict } from './harness.js';

test('a push, a PR that loses a target, and its fix leave one comment, first red and then green', async ({
  github,
}) => {
  const push = github.push();
  expect(await github.scan(push, 'packed')).toMatchObject({ code: 0, errors: [], warnings: [] });
  expect(github.comments).toEqual([]);

  const pull = github.openPull();
  const broken = await github.scan(github.pullRun(pull), 'uneven', DEFAULT_MAP);
  expect(broken).toMatchObject({ code: 1, outputs: { passed: 'false', 'missing-targets': 'gfx1100' } });
  expect(broken.errors).toEqual([expect.stringContaining('gfx1100'), expect.stringContaining('lost-target')]);
  expect(verdict(github.comment)).toMatch(/❌.*gfx1100/);
  expect(verdict(broken.summary)).toBe(verdict(github.comment));
  expect(github.comment).toContain(`\`${short(pull.head.sha)}\` against \`${short(push)}\``);
  const { id } = github.comments[0];

  const fixed = await github.scan(github.updatePull(pull), 'packed');
  expect(fixed).toMatchObject({ code: 0, errors: [], warnings: [], outputs: { passed: 'true', 'size-delta': '0' } });
  expect(verdict(github.comment)).toContain('✅');
  expect(github.comments[0].id).toBe(id);
});

test('on first use it comments that coverage is not checked, and says where baselines come from', async ({
  github,
}) => {
  const step = await github.scan(github.pullRun(), 'packed');
  expect(step).toMatchObject({ code: 0, warnings: [], outputs: { passed: 'true', 'size-delta': '' } });
  expect(verdict(github.comment)).toMatch(/⚠️.*coverage not checked/);
  expect(github.comment).toMatch(
    /no baseline.*push to `main` or start `ci\.yml`.*update the PR.*A re-run keeps its old base/,
  );
});

test('a corrupt bundle fails with no base, and the report is stored all the same', async ({ github }) => {
  const packed = fixture('libs/packed.so');
  const files = { 'libdemo.so': patch(packed, offsetsOf(packed, 'CCOB')[0] + 8, 4, (size) => size - 1) };
  const run = github.pullRun();
  const step = await github.step(run, { path: 'libdemo.so' }, { files });
  expect(step.code).toBe(1);
  expect(rulesOf(step)).toEqual(['total-size']);
  expect(verdict(github.comment)).toContain('❌');
  expect(JSON.parse((await filesOf(github.reportsOf(run)[0]))['report.json'])).toEqual(reportOf(step));
});

test('the outputs describe the build, and the workspace is left as it was', async ({ github }) => {
  await github.seed(github.push(), 'packed');
  const run = github.pullRun();
  const step = await github.scan(run, 'plain', { targets: 'gfx942 gfx90a,gfx1030', 'fail-on': 'never' });
  const [base, head] = [fixture('libs/packed.so').length, fixture('libs/plain.so').length];
  expect(step.code).toBe(0);
  expect(step.outputs).toMatchObject({
    passed: 'true',
    size: String(head),
    'size-delta': String(head - base),
    targets: 'gfx1100;gfx942',
    'missing-targets': 'gfx1030;gfx90a',
  });
  expect(reportOf(step)).toMatchObject({ commit: run.sha, files: [{ path: 'lib/libdemo.so' }] });
  expect(github.comment.endsWith(readFileSync(step.outputs['markdown-path'], 'utf8'))).toBe(true);
  expect(readdirSync(step.workspace)).toEqual(['lib']);
});

test('`missing-targets` has the targets that lack a file or a kernel, where that is an error', async ({ github }) => {
  const tensile = lazy(['gfx90a', 'gfx1030', 'gfx1100']);
  delete tensile[`${shardName('S', 'gfx90a')}.co`];
  tensile[`${shardName('S', 'gfx1030')}.co`] = codeObject('gfx1030', ['other']);
  const uneven = bundle([
    [entryId('gfx942'), codeObject('gfx942', ['a', 'b'])],
    [entryId('gfx950'), codeObject('gfx950', ['a'])],
  ]);
  const files = { ...under('lib/rocblas/library', tensile), 'lib/libdemo.so': library([uneven]) };
  const step = await github.step(github.push(), { path: 'lib' }, { files });
  expect(reportOf(step).findings).toContainEqual(
    expect.objectContaining({ rule: 'missing-kernel', severity: 'warning' }),
  );
  expect(step.outputs['missing-targets']).toBe('gfx1030;gfx90a');
});

test('the size map is zipped and linked, and all that is stored is kept for retention-days', async ({ github }) => {
  const run = github.push();
  const { summary } = await github.scan(run, 'packed', { ...DEFAULT_MAP, 'retention-days': 3 });
  const map = github.artifacts.find(({ name }) => name.endsWith('.html'));
  expect((await filesOf(map))[map.name]).toMatch(/^<!doctype html>/i);
  expect(summary).toContain(`(${SERVER_URL}/acme/kernels/actions/runs/${run.id}/artifacts/${map.id})`);
  const daysKept = github.artifacts.map(({ expiresAt }) => Math.round((Date.parse(expiresAt) - Date.now()) / 864e5));
  expect(daysKept).toEqual([3, 3, 3]);
  // download-artifact before v8 fails on anything else.
  for (const artifact of github.artifacts) expect(Object.keys(await filesOf(artifact))).not.toEqual([]);
  expect(github.artifacts.filter(({ name }) => !name.startsWith('fatcheck-'))).toEqual([]);
});

test.for([
  ['page', ['application/zip', 'text/html']],
  ['none', ['application/zip']],
])('with `size-map: %s` a PR stores %j', async ([sizeMap, types], { github }) => {
  await github.scan(github.pullRun(), 'packed', { 'size-map': sizeMap });
  expect(github.artifacts.map(({ type }) => type)).toEqual(types);
  expect(github.comment.includes('/artifacts/')).toBe(sizeMap === 'page');
});

test('a size map that is refused costs only its link', async ({ github }) => {
  github.intercept('CreateArtifact', (answer) => answer());
  github.intercept('CreateArtifact', () => ({ status: 400, body: { msg: 'invalid mime type' } }));
  const step = await github.scan(github.pullRun(), 'packed', DEFAULT_MAP);
  expect(step).toMatchObject({ code: 0, warnings: [expect.stringContaining('size map could not be stored')] });
  expect(github.comment).not.toContain('/artifacts/');
});

test('a full artifact store is a warning, and the comment is still posted', async ({ github }) => {
  await github.stored();
  github.intercept('CreateArtifact', () => ({ status: 403, body: { msg: 'insufficient usage to create artifact' } }));
  const step = await github.scan(github.pullRun(), 'packed', { targets: 'gfx942;gfx1100' });
  expect(step).toMatchObject({ code: 0, warnings: [expect.stringMatching(/could not be stored.*quota/)] });
  expect(verdict(github.comment)).toContain('✅');
});

test('the config file applies, and inputs win over it', async ({ github }) => {
  const files = { '.github/fatcheck.yml': 'targets: [gfx942, gfx90a]\nfail-on: never\n' };
  const configured = await github.scan(github.push(), 'packed', {}, { files });
  expect(configured).toMatchObject({ code: 0, outputs: { 'missing-targets': 'gfx90a' } });
  const overruled = await github.scan(github.push(), 'packed', { targets: 'gfx1030', 'fail-on': 'error' }, { files });
  expect(overruled).toMatchObject({ code: 1, outputs: { 'missing-targets': 'gfx1030' } });
});

test('a waiver in the file that `config` names passes, and stays visible', async ({ github }) => {
  await github.seed(github.push());
  const files = { 'ci/gpu.yml': 'waivers:\n  - { rule: lost-target, target: gfx1100, reason: CDNA only }\n' };
  const step = await github.scan(github.pullRun(), 'uneven', { config: 'ci/gpu.yml' }, { files });
  expect(step).toMatchObject({ code: 0, errors: [], outputs: { 'missing-targets': '' } });
  expect(step.notices).toContainEqual(expect.stringContaining('Waived: CDNA only'));
  expect(github.comment).toContain('CDNA only');
});

test('the budget and kernel inputs reach the check', async ({ github }) => {
  await github.seed(github.push());
  const step = await github.scan(github.pullRun(), 'plain', {
    'max-size': '1 GiB',
    'max-growth': '100 B',
    'max-file-size': '1 MB',
    'min-rocm': '7.10',
    kernels: 'false',
  });
  expect(step.code).toBe(1);
  expect(rulesOf(step)).toContain('size-budget');
  expect(reportOf(step).settings).toMatchObject({ maxSize: 2 ** 30, maxGrowth: { bytes: 100 }, kernels: false });
  expect(reportOf(step).settings).toMatchObject({ maxFileSize: 1e6, minRocm: '7.10' });
  expect(reportOf(step).files[0].bundles[0].kernelNames).toBeUndefined();
});

test('with fail-on: new, an error that the base had is annotated as a warning', async ({ github }) => {
  const inputs = { targets: 'gfx942;gfx1100', 'fail-on': 'new' };
  await github.scan(github.push(), 'uneven', inputs);
  const step = await github.scan(github.pullRun(), 'uneven', inputs);
  expect(step).toMatchObject({ code: 0, errors: [], warnings: [expect.stringContaining('The base had this too')] });
});

test('with fail-on: new and no base, only the rule that fails is an error, or named as the cause', async ({
  github,
}) => {
  const packed = fixture('libs/packed.so');
  const files = { 'lib/libcut.so': patch(packed, offsetsOf(packed, 'CCOB')[0] + 8, 4, (size) => size - 1) };
  const step = await github.scan(github.push(), 'packed', { targets: 'gfx1030', 'fail-on': 'new' }, { files });
  expect(rulesOf(step)).toContain('missing-target');
  expect(step.errors).toEqual([expect.stringContaining('libcut.so'), expect.stringContaining('failed: total-size.')]);
  expect(step.warnings).toContainEqual(expect.stringContaining('gfx1030'));
});

test.for([
  [{ path: '' }, /nothing to scan/],
  [{ path: 'lib\ndist/*.whl' }, /`dist\/\*\.whl` in `path` matches nothing/],
  [{ targets: '' }, /targets.*empty|empty.*targets/i],
  [{ mode: 'scna' }, /Did you mean "scan"/],
  [{ 'size-map': 'html' }, /size-map.*zip, page and none/],
  [{ 'comment-threshold': 'big' }, /comment-threshold.*not a size/],
  [{ 'require-baseline': 'always' }, /require-baseline/],
  [{ 'retention-days': 'a week' }, /whole number of days/],
  [{ config: 'absent.yml' }, /absent\.yml/],
  [{ baseline: 'base.json', 'base-ref': 'main' }, /Remove one/],
])('the inputs %j fail with one message, and store nothing', async ([inputs, message], { github }) => {
  const step = await github.scan(github.pullRun(), 'packed', inputs);
  expect(step).toMatchObject({ code: 1, errors: [expect.stringMatching(message)], outputs: { passed: 'false' } });
  expect(step.log).not.toMatch(/^\s+at /m);
  expect(github.calls).toEqual(['graphql', 'issues/list-comments']);
});

test.for([
  ['MI300X', 'MI300X;gfx942'],
  ['gfx94X-dcgpu', 'gfx942;gfx94X-dcgpu'],
  ['Radeon RX 7900 XTX, gfx942:xnack-', 'Radeon RX 7900 XTX;gfx1100;gfx942;gfx942:xnack-'],
])('with the list "%s", `changed-targets` gives its own names too', async ([targets, expected], { github }) => {
  const changedBy = async (run, build) => (await github.scan(run, build, { targets })).outputs['changed-targets'];
  expect(await changedBy(github.push(), 'packed')).toBe(expected);
  expect(await changedBy(github.pullRun(), 'plain')).toBe('');
  expect(await changedBy(github.pullRun(), 'grown')).toBe(expected);
});

test('`changed-targets` is every target with no base, and then those whose code differs', async ({ github }) => {
  const changedBy = async (run, build, inputs) => (await github.scan(run, build, inputs)).outputs['changed-targets'];
  const { outputs } = await github.scan(github.push(), 'packed');
  expect(outputs['changed-targets']).toBe(outputs.targets);
  expect(await changedBy(github.pullRun(), 'plain')).toBe('');
  expect(await changedBy(github.pullRun(), 'grown', { targets: 'gfx942' })).toBe('gfx942');
  expect(await changedBy(github.pullRun(), 'packed', { kernels: false })).toBe(outputs.targets);
});
