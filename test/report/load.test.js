import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isReport, loadReport } from '../../src/report/load.ts';
import { flip, gzip, overwrite, tar, u32, zip } from '../support/build/index.js';
import { folderWith, reportOf, run } from '../support/cli.js';
import { root } from '../support/dist.js';
import { scanInProcess } from '../support/in-process.js';
import { rulesOf } from '../support/report.js';
import { GOOD, libraryOf } from '../support/samples.js';
import { under } from '../support/tree.js';

const OLD = readFileSync(join(root, 'test/reports/1.0.0.json'), 'utf8');
const ARTIFACT = { 'report.json': OLD, 'leg.json': '{}' };
const STORED = zip(ARTIFACT, { method: 0 });
const pathTo = (bytes, name = 'download') => join(folderWith({ [name]: bytes }), name);

test.each([
  ['JSON', OLD],
  ['gzip', gzip(OLD)],
  ['gzipped UTF-16', gzip(Buffer.from(`\ufeff${OLD}`, 'utf16le'))],
  ["GitHub's zip", zip(ARTIFACT)],
  ["a zip of the artifact's folder", zip({ ...under('fatcheck-report-x', ARTIFACT), 'map/map.html': '' })],
  ['a zip of one JSON file', zip({ 'out/base.json': OLD })],
])('%s is a report under any name', async (_, bytes) => {
  const path = pathTo(bytes, 'base.whl');
  expect(await isReport(path)).toBe(true);
  expect(await loadReport(path)).toEqual(JSON.parse(OLD));
});

test.each([
  ['a library', GOOD],
  ['a wheel with a report in it', zip({ ...ARTIFACT, 'lib/a.so': GOOD })],
  ['a tar.gz that starts with one', gzip(tar({ ...ARTIFACT, 'a.so': GOOD }))],
  ['a gzipped library', gzip(GOOD)],
  ['a cut wheel', zip({ 'meta.json': '{}', 'a.so': GOOD }).subarray(0, 100)],
])('%s is no report', async (_, bytes) => {
  expect(await isReport(pathTo(bytes))).toBe(false);
});

test.each([
  [
    'several artifacts',
    zip({ ...under('a', ARTIFACT), ...under('b', ARTIFACT), 'c/a.so': GOOD }),
    /a\/report\.json and b\/report\.json\. Unzip it/,
  ],
  ['a cut zip', zip(ARTIFACT).subarray(0, 300), /not an intact zip/],
  ['a zip with a changed digit', flip(STORED, STORED.lastIndexOf('"size":') + 9), /not an intact zip/],
  [
    'a zip that declares 3 GB',
    overwrite(zip(ARTIFACT), zip(ARTIFACT).indexOf('PK\x01\x02') + 24, u32(3e9)),
    /is over the limit/,
  ],
  ['a zip with leg.json alone', zip({ 'leg.json': '{}' }), /no fatcheck report in it/],
  ['cut gzip', gzip(OLD).subarray(0, -4), /cut short or damaged/],
  ['other JSON in gzip', gzip('{"name":"demo"}'), /not a valid fatcheck report/],
])('%s is taken for a report, and refused', async (_, bytes, words) => {
  const path = pathTo(bytes);
  expect(await isReport(path)).toBe(true);
  await expect(loadReport(path)).rejects.toMatchObject({ name: 'UserError', message: expect.stringMatching(words) });
  await expect(loadReport(path)).rejects.toThrow(path);
});

test('diff finds a lost target against a zipped report', async () => {
  const base = JSON.stringify(await scanInProcess({ 'a.so': GOOD }));
  const folder = folderWith({
    'report.zip': zip({ ...ARTIFACT, 'report.json': base }),
    'build/a.so': libraryOf({ gemm: ['gfx942'] }),
  });
  expect(rulesOf(await reportOf(folder, ['diff', 'report.zip', 'build']))).toEqual(['lost-target']);
});

test.skipIf(process.platform === 'win32')('a base may come through a pipe', async () => {
  const base = gzip(JSON.stringify(await scanInProcess({ 'a.so': GOOD })));
  const folder = folderWith({ base, 'build/a.so': GOOD });
  const command = ['sh', '-c', 'cat base | "$@"', 'sh', process.execPath];
  const { exit, stdout } = await run(folder, ['scan', 'build', '--base', '/dev/stdin', '--format', 'json'], {
    command,
  });
  expect(exit).toBe(0);
  expect(JSON.parse(stdout)).toHaveProperty('comparison');
});
