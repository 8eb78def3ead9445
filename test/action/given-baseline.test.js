import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { zip } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { under } from '../support/tree.js';
import { filesOf, reportOf, rulesOf, test } from './harness.js';

const LOST = { code: 1, warnings: [], outputs: { 'missing-targets': 'gfx1100' } };
const wheel = (build) => zip({ 'demo/libdemo.so': fixture(`libs/${build}.so`) });

test("a first PR is compared with the last release's wheel, and looks for no stored report", async ({ github }) => {
  const files = {
    'dist/demo-1.1-py3-none-any.whl': wheel('uneven'),
    'release/demo-1.0-py3-none-any.whl': wheel('packed'),
  };
  const inputs = { path: 'dist/*.whl', baseline: 'release/*.whl', 'require-baseline': true };
  const step = await github.step(github.pullRun(), inputs, { files });
  expect(step).toMatchObject(LOST);
  expect(rulesOf(step)).toEqual(['lost-target']);
  expect(github.calls.filter((call) => call.startsWith('actions/'))).toEqual([]);
});

test("a folder is laid over the build's, so what is excluded is left out of both", async ({ github }) => {
  const tree = { 'libdemo.so': fixture('libs/packed.so'), 'test/libtest.so': fixture('libs/plain.so') };
  const files = { ...under('lib', tree), ...under('previous/install', tree) };
  const inputs = { baseline: 'previous/install', exclude: 'lib/test' };
  const step = await github.scan(github.pullRun(), 'packed', inputs, { files });
  expect(step).toMatchObject({ code: 0, warnings: [], outputs: { 'size-delta': '0' } });
  expect(reportOf(step).findings).toEqual([]);
});

test.for([
  ['the zip that GitHub hands over', 'base.zip', ({ bytes }) => ({ 'base.zip': bytes })],
  ['gzipped', 'base.json.gz', (_, files) => ({ 'base.json.gz': gzipSync(files['report.json']) })],
  ['the folder that download-artifact makes', 'base', (_, files) => under('base', files)],
])('a report may be %s', async ([, baseline, filesFor], { github }) => {
  const artifact = github.seedFromRelease(github.push({ workflow: 'other.yml' }));
  const files = filesFor(artifact, await filesOf(artifact));
  expect(await github.scan(github.pullRun(), 'uneven', { baseline }, { files })).toMatchObject(LOST);
});

test('a build with no device code is no baseline, which `require-baseline` fails', async ({ github }) => {
  const files = { 'release/libdemo.so': fixture('libs/host-only.so') };
  const step = await github.scan(
    github.pullRun(),
    'packed',
    { baseline: 'release', 'require-baseline': true },
    { files },
  );
  expect(step).toMatchObject({ code: 1, warnings: [expect.stringMatching(/`release` is not used.*no GPU code/)] });
});
