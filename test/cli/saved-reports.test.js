import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { zip } from '../support/build/index.js';
import { folderWith, reportOf, scan } from '../support/cli.js';
import { scanInProcess } from '../support/in-process.js';
import { GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';

const rulesOf = ({ passed, findings }) => ({ passed, findings: findings.map(({ rule, target }) => [rule, target]) });

test('scan judges a saved report again, by its own settings unless flags replace them', async () => {
  const first = await scan({ 'a.so': UNEVEN }, '--targets', TWO.join());
  const folder = folderWith({ 'report.json': JSON.stringify(first) });
  const again = (...flags) => reportOf(folder, ['scan', 'report.json', ...flags]);
  expect(rulesOf(first)).toEqual({ passed: false, findings: [['missing-target', 'gfx1100']] });
  expect(await again()).toEqual(first);
  expect((await again('--targets', 'gfx942')).passed).toBe(true);
  expect(rulesOf(await again('--targets', 'gfx942;gfx90a')).findings).toContainEqual(['missing-target', 'gfx90a']);
});

test.each([
  ['report.zip', (json) => zip({ 'report.json': json })],
  ['artifact.zip', (json) => zip({ 'leg.json': '{}', 'report.json': json })],
  ['report.json.gz', gzipSync],
  ['download', gzipSync],
])('a lost target fails against %s, and in it', async (name, wrap) => {
  const lesser = libraryOf({ gemm: ['gfx942'] });
  const saved = async (content) => wrap(Buffer.from(JSON.stringify(await scanInProcess({ 'a.so': content }))));
  const folder = folderWith({ [name]: await saved(GOOD), [`head-${name}`]: await saved(lesser), 'build/a.so': lesser });
  for (const args of [
    ['diff', name, 'build'],
    ['scan', 'build', '--base', name],
    ['scan', `head-${name}`, '--base', name],
  ])
    expect(rulesOf(await reportOf(folder, args))).toEqual({ passed: false, findings: [['lost-target', 'gfx1100']] });
});
