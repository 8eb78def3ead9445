import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { dist, root } from '../support/dist.js';
import { BOT } from '../support/github/repository.js';
import { manifest } from '../support/github/runner.js';
import { RELEASES } from '../support/older-builds.js';
import { against, DEFAULT_MAP, editJson, storedByRelease, test, verdict } from './harness.js';

const OUTPUTS = Object.keys(manifest.outputs);
const PROMISED_OUTPUTS = [
  'passed',
  'report-path',
  'markdown-path',
  'size',
  'size-delta',
  'targets',
  'changed-targets',
  'missing-targets',
];

test('every released input is kept with its default, and every released output', () => {
  expect(
    Object.fromEntries(Object.entries(manifest.inputs).map(([name, input]) => [name, input.default])),
  ).toMatchObject({
    path: undefined,
    artifact: undefined,
    targets: 'auto',
    mode: 'all',
    name: 'default',
    baseline: undefined,
    'require-baseline': 'auto',
    'base-ref': undefined,
    'base-workflow': undefined,
    comment: 'always',
    'comment-threshold': undefined,
    'size-map': 'zip',
    'github-token': '${{ github.token }}',
    exclude: undefined,
    config: undefined,
    'fail-on': undefined,
    'max-size': undefined,
    'max-growth': undefined,
    'max-file-size': undefined,
    'min-rocm': undefined,
    'min-cuda': undefined,
    kernels: undefined,
    'retention-days': undefined,
    'job-id': '${{ job.check_run_id }}',
  });
  expect(Object.keys(manifest.outputs)).toEqual(expect.arrayContaining(PROMISED_OUTPUTS));
});

test('docs/action.md lists every input that is no setting, with its default, and every output', () => {
  const sections = readFileSync(join(root, 'docs/action.md'), 'utf8').split(/^## /m);
  const rowsUnder = (heading) => [
    ...sections.find((section) => section.startsWith(`${heading}\n`)).matchAll(/^\| `(.+?)` +\| (?:`(.+?)`)?/gm),
  ];
  const settings = JSON.parse(readFileSync(join(dist, 'config.schema.json'), 'utf8')).properties;
  const inputs = Object.entries(manifest.inputs)
    .filter(([name]) => !(name in settings))
    .map(([name, input]) => [name, input.default]);
  expect(rowsUnder('Inputs').map(([, name, value]) => [name, value])).toEqual(inputs);
  expect(rowsUnder('Outputs').map(([, name]) => name)).toEqual(OUTPUTS);
});

test('a copy of action.yml and dist/ alone runs, and sets every output', async ({ github }) => {
  const copy = join(github.scratch, 'action');
  cpSync(dist, join(copy, 'dist'), { recursive: true });
  expect(manifest.runs.using).toBe('node24');
  const step = await github.scan(github.pullRun(), 'packed', DEFAULT_MAP, { main: join(copy, manifest.runs.main) });
  expect(step.code).toBe(0);
  expect(Object.keys(step.outputs).sort()).toEqual(OUTPUTS.toSorted());
  expect(github.comments).toHaveLength(1);
});

test('the artifact names and the comment marker are those of the first release', async ({ github }) => {
  const run = github.pullRun();
  await github.scan(run, 'packed', { ...DEFAULT_MAP, name: 'gfx90a:xnack-' });
  expect(github.artifactsOf(run).map(({ name }) => name)).toEqual([
    'fatcheck-report-gfx90a_xnack--12f2d3b4b8-1',
    'fatcheck-map-gfx90a_xnack--12f2d3b4b8-1.html',
  ]);
  expect(github.comment.split('\n')[0]).toBe('<!-- fatcheck 0325dac8d200bc82 -->');
});

test('a stored leg with fields of a later release is still read', async ({ github }) => {
  await editJson(await github.seed(github.push()), 'leg.json', (leg) => ({ ...leg, added: true }));
  expect((await github.scan(github.pullRun(), 'packed')).outputs['size-delta']).toBe('0');
});

test.for(RELEASES)('the baseline and the comment that %s stored are found', async (release, { github }) => {
  const push = github.push();
  github.seedFromRelease(push, 'push', release);
  for (let i = 0; i < 5; i++) github.push();
  const pull = github.openPull();
  const { id } = github.addComment(pull.number, BOT, String(storedByRelease('comment.txt', release)));
  const step = await github.scan(github.updatePull(pull), 'packed');
  expect(step).toMatchObject({ code: 0, warnings: [], outputs: { 'size-delta': '0' } });
  expect(github.comments).toMatchObject([{ id, body: expect.stringContaining(against(push)) }]);
  expect(verdict(github.comment)).toContain(release < '1.2.0' ? '⚠️ GPU code: sizes not compared' : '✅');
  expect(github.comment).toContain('last 2 builds');
});

test.for(RELEASES)('a leg that %s stored is merged', async (release, { github }) => {
  const run = github.pullRun();
  github.seedFromRelease(run, 'pull', release);
  expect(await github.report(run)).toMatchObject({ code: 1, outputs: { 'missing-targets': 'gfx1100' } });
  expect(verdict(github.comment)).toMatch(/❌.*gfx1100/);
});
