// Stores that need not serve every listed GPU, because their libraries fall back.
import { describe, expect, test } from 'vitest';
import { aotritonImages } from '../support/build/aotriton.js';
import { hostOnly, noise, zip } from '../support/build/index.js';
import { checkInProcess as check } from '../support/in-process.js';
import { alarmsOf, findingsOf, rulesOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';
import { under } from '../support/tree.js';

const LISTED = { targets: TWO };
const IMAGES = 'torch/lib/aotriton.images';
const LIBRARY = { 'torch/lib/a.so': GOOD };
const sizeOf = (tree) => Object.values(tree).reduce((total, { length }) => total + length, 0);

describe.each([false, true])('AOTriton packs, in zips: %s', (zipped) => {
  const packs = (folders) => under(IMAGES, aotritonImages(folders, { zipped }));
  const both = packs({ gfx942: ['gfx942'], gfx11xx: ['gfx1100', 'gfx1151'] });

  test('are device code, and count toward the size', async () => {
    const report = await check(both, LISTED, both);
    expect(report.findings).toEqual([]);
    expect(report.comparison.files.find(({ path }) => path === IMAGES).head.size).toBeGreaterThan(0);
  });

  test('get a notice for a listed GPU that they lack', async () => {
    const { findings } = await check({ ...LIBRARY, ...packs({ gfx942: ['gfx942'] }) }, LISTED);
    expect(findings).toMatchObject([{ rule: 'not-built', severity: 'notice', path: IMAGES, target: 'gfx1100' }]);
  });

  test("lose a processor that the folder's name still promises", async () => {
    const head = packs({ gfx942: ['gfx942'], gfx11xx: ['gfx1100'] });
    expect(findingsOf(await check({ 'p.whl': zip(head) }, {}, { 'p.whl': zip(both) }))).toEqual([
      `lost-target p.whl!/${IMAGES} gfx1151`,
    ]);
  });

  test('lose every listed GPU when the folder is gone', async () => {
    expect(findingsOf(await check(LIBRARY, LISTED, { ...LIBRARY, ...both }))).toEqual([
      `lost-target ${IMAGES} gfx1100`,
      `lost-target ${IMAGES} gfx942`,
    ]);
  });
});

describe('kernel databases', () => {
  const DB = 'share/miopen/db';
  const databases = {
    [`${DB}/gfx942.kdb`]: noise(9000),
    [`${DB}/gfx90a68.kdb`]: noise(7000),
    'lib/rocfft_kernel_cache.db': noise(5000),
  };
  const base = { ...LIBRARY, ...databases };

  test('count toward the budget, and get a notice for what they lack', async () => {
    expect(findingsOf(await check(base, { ...LISTED, maxSize: sizeOf(base) }))).toEqual([`not-built ${DB} gfx1100`]);
    expect(alarmsOf(await check(base, { maxSize: sizeOf(base) - 1 }))).toEqual(['size-budget .']);
  });

  test.each(Object.keys(databases))('%s is a removed file when it is gone', async (path) => {
    const { [path]: _, ...head } = base;
    expect((await check(head, {}, base)).findings).toMatchObject([{ rule: 'removed-file', severity: 'warning', path }]);
  });

  test('do not let a CPU build pass', async () => {
    expect(rulesOf(await check({ 'a.so': hostOnly(), ...databases }))).toEqual(['no-device-code']);
  });
});
