import { expect, test } from 'vitest';
import { bitcode, bundle, ccob, concat, entryId, library, MiB, patch, zeros } from '../support/build/index.js';
import { folderWith, run } from '../support/cli.js';
import { preload } from '../support/preload.js';
import { targetsOf } from '../support/report.js';

const ANNOUNCING = preload(`process.on('worker', () => console.error('a worker started'))`);

test('tasks that come one at a time are shared out among all workers', async () => {
  const sound = ccob(bundle([[entryId('gfx942'), concat(bitcode(), zeros(30 * MiB))]]));
  // The walk must wait for each bundle whose totalSize is wrong.
  const awaited = patch(sound, 8, 8, 5);
  const bundles = [...Array(5).fill(sound), ...Array(12).fill(awaited), ...Array(3).fill(sound)];
  const { stdout, stderr } = await run(
    folderWith({ 'a.so': library(bundles) }),
    ['scan', '.', '--format', 'json', '--jobs', '2'],
    ANNOUNCING,
  );
  expect(stderr.match(/a worker started/g)).toHaveLength(2);
  expect(targetsOf(JSON.parse(stdout))).toEqual(bundles.map(() => ['gfx942']));
});

test('a folder with enough to do is left to workers, and gives the same report', async () => {
  const sound = ccob(bundle([[entryId('gfx942'), concat(bitcode(), zeros(2 * MiB))]]));
  const files = Array.from({ length: 100 }, (_, i) => [`${i}.hipfb`, sound]);
  const folder = folderWith(Object.fromEntries(files));
  const scanWith = (jobs) => run(folder, ['scan', '.', '--format', 'json', '--jobs', jobs], ANNOUNCING);
  const [one, two] = [await scanWith('1'), await scanWith('2')];
  expect(one.stderr).not.toContain('a worker started');
  expect(two.stderr.match(/a worker started/g)).toHaveLength(2);
  expect(targetsOf(JSON.parse(two.stdout))).toHaveLength(100);
  expect(two.stdout).toBe(one.stdout);
});

test.each([
  ['starts no worker if it is alone', {}, 0],
  ['goes to a worker if there are other files to read', { 'b.bin': zeros(10 * MiB) }, 1],
])('a large first bundle %s', async (_, others, workers) => {
  const large = ccob(bundle([[entryId('gfx942'), concat(bitcode(), zeros(130 * MiB))]]));
  const folder = folderWith({ 'a.hipfb': large, ...others });
  const { stdout, stderr } = await run(folder, ['scan', '.', '--format', 'json', '--jobs', '2'], ANNOUNCING);
  expect(stderr.match(/a worker started/g) ?? []).toHaveLength(workers);
  expect(targetsOf(JSON.parse(stdout))).toEqual([['gfx942']]);
});
