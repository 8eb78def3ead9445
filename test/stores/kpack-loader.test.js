import { expect, test } from 'vitest';
import { codeObject, kpack, splitLibrary, zip } from '../support/build/index.js';
import { checkInProcess as check } from '../support/in-process.js';
import { alarmsOf } from '../support/report.js';

const HOST = { 'lib/libdemo.so': splitLibrary([0, 1]) };
const LISTED = { targets: ['gfx90a'] };
const archive = (target, indexes = [0, 1], options) =>
  kpack(
    indexes.map((index) => ({ index, target, image: codeObject(target, [`k${index}`]) })),
    options,
  );
const IN_PLACE = { '.kpack/demo_lib_gfx90a.kpack': archive('gfx90a') };

test.each([
  ['in another folder of the tree', { 'other/.kpack/demo_lib_gfx90a.kpack': archive('gfx90a') }, 'kpack-path'],
  ['named for a family', { '.kpack/demo_lib_gfx90a-dcgpu.kpack': archive('gfx90a') }, 'kpack-path'],
  [
    'for one mode and one unit of two',
    { ...IN_PLACE, '.kpack/demo_lib_gfx90a:xnack-.kpack': archive('gfx90a:xnack-', [0]) },
    'kpack-overlay',
  ],
  [
    'for one mode and every unit',
    { ...IN_PLACE, '.kpack/demo_lib_gfx90a:xnack-.kpack': archive('gfx90a:xnack-') },
    undefined,
  ],
  ['in another package', { 'device.whl': zip({ 'x/demo_lib_gfx90a.kpack': archive('gfx90a') }) }, undefined],
])('an archive %s', async (_, archives, cause) => {
  const { findings } = await check({ ...HOST, ...archives }, LISTED);
  expect(findings).toMatchObject(cause ? [{ rule: 'runtime-hazard', severity: 'warning', cause }] : []);
});

test('an entry that gfx_arches leaves out covers nothing', async () => {
  const unlisted = archive('gfx90a', [0, 1], { editToc: (table) => (table.gfx_arches = ['gfx942']) });
  expect(alarmsOf(await check({ ...HOST, '.kpack/demo_lib_gfx90a.kpack': unlisted }, LISTED))).toEqual([
    'missing-target lib/libdemo.so gfx90a',
  ]);
});

test('an rdc library needs only its first index', async () => {
  const tree = {
    'lib/libdemo.so': splitLibrary([0, 1], { rdc: true }),
    '.kpack/demo_lib_gfx90a.kpack': archive('gfx90a', [0]),
  };
  expect((await check(tree, LISTED)).findings).toEqual([]);
});
