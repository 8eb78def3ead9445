import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { dockerSave } from '../support/build/image.js';
import { tar } from '../support/build/index.js';
import * as t from '../support/build/tensile.js';
import { folderWith, reportOf, run } from '../support/cli.js';
import { fatcheck } from '../support/library.js';
import { OLDER_BUILDS, olderReport, RELEASES } from '../support/older-builds.js';
import { findingsOf } from '../support/report.js';
import { GOOD } from '../support/samples.js';

const stored = (name, release) => readFileSync(olderReport(name, release), 'utf8');
async function against(name, tree, release) {
  const head = await fatcheck.inspect(['.'], { root: folderWith(tree) });
  return fatcheck.check(head, { failOn: 'new', maxGrowth: { bytes: 0 } }, fatcheck.parseReport(stored(name, release)));
}
const newsOf = ({ findings }) =>
  findingsOf({ findings: findings.filter(({ severity, onBase }) => severity !== 'notice' && !onBase) });

test.each(RELEASES.flatMap((release) => Object.entries(OLDER_BUILDS).map((build) => [release, ...build])))(
  'against %s, the unchanged build "%s" shows no growth, loss or news',
  async (release, name, tree) => {
    expect(fatcheck.parseReport(stored(name, release))).toEqual(JSON.parse(stored(name, release)));
    const report = await against(name, tree, release);
    const { size, installed, causes, kernels } = report.comparison;
    expect({ passed: report.passed, news: newsOf(report), causes, kernels }).toEqual({
      passed: true,
      news: [],
      causes: [],
      kernels: [],
    });
    expect([size.base, installed.base]).toEqual([size.head, installed.head]);
  },
);

test('what 1.0.0 did see can still be lost', async () => {
  const { tensile } = OLDER_BUILDS;
  expect(newsOf(await against('tensile', t.remove(tensile, 'lazy_gfx90a')))).toEqual([
    'missing-file hipblaslt/library/TensileLibrary_lazy_gfx90a.dat gfx90a',
  ]);
});

test.each([
  ['stores', t.remove(OLDER_BUILDS.stores, 'amd-gfx942')],
  ['saved', { 'image.tar': tar(dockerSave({ layers: [{ 'opt/a.so': GOOD }] })) }],
])('what 1.0.0 could not see of "%s" is not compared, and a note says so', async (name, head) => {
  const report = await against(name, head);
  expect(newsOf(report)).toEqual([]);
  expect(report.notes).toEqual([expect.stringMatching(/1\.0\.0 .* only losses/)]);
});

test('a report of 1.0.0 that is judged again says whose scan it is, and that its indexes were not followed', async () => {
  const report = await reportOf(folderWith(), ['scan', olderReport('tensile')]);
  expect(report.tool).toMatchObject({ name: 'fatcheck', scannedBy: '1.0.0' });
  expect(report.findings).toMatchObject([{ rule: 'not-inspected', help: 'Scan the build again.' }]);
});

test('against 1.1.0, which had no digests, every target counts as changed and a loss still fails', async () => {
  const same = await against('compiled', OLDER_BUILDS.compiled, '1.1.0');
  expect(same.comparison.changedTargets).toEqual(expect.arrayContaining(['gfx942', 'sm_90a']));
  expect(same.notes).toEqual([expect.stringContaining('only losses')]);
  const lost = await against('stores', t.remove(OLDER_BUILDS.stores, 'amd-gfx942'), '1.1.0');
  expect(lost.passed).toBe(false);
});

test("against 1.2.0, whose digests differ from today's, every target counts as changed and the comment says why", async () => {
  const args = ['diff', olderReport('compiled', '1.2.0'), '.'];
  const folder = folderWith(OLDER_BUILDS.compiled);
  const { comparison } = await reportOf(folder, args);
  expect(comparison.changedTargets).toEqual(comparison.targets.map(({ target }) => target));
  expect(comparison).toMatchObject({ changedCode: { kernels: [] }, kernels: [] });
  expect((await run(folder, [...args, '--format', 'markdown'])).stdout).toMatch(
    /1\.2\.0 .* every target counts as changed/,
  );
});
