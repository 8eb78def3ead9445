import { expect, test } from 'vitest';
import { bitcode, bundle, ccob, concat, entryId, library, MiB, patch, zeros } from '../support/build/index.js';
import { folderWith, run } from '../support/cli.js';
import { targetsOf } from '../support/report.js';

test('tasks that come one at a time and leave the worker idle are handed over to a second one', async () => {
  const sound = ccob(bundle([[entryId('gfx942'), concat(bitcode(), zeros(30 * MiB))]]));
  // The walk must wait for each bundle whose totalSize is wrong.
  const awaited = patch(sound, 8, 8, 5);
  const bundles = [...Array(5).fill(sound), ...Array(12).fill(awaited), ...Array(3).fill(sound)];
  const announce = `data:text/javascript,process.on('worker', () => console.error('a worker started'))`;
  const { stdout, stderr } = await run(
    folderWith({ 'a.so': library(bundles) }),
    ['scan', '.', '--format', 'json', '--jobs', '2'],
    { command: [process.execPath, '--import', announce] },
  );
  expect(stderr.match(/a worker started/g)).toHaveLength(2);
  expect(targetsOf(JSON.parse(stdout))).toEqual(bundles.map(() => ['gfx942']));
});
