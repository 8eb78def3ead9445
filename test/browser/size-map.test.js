import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hostOnly, library, unit } from '../support/build/index.js';
import { folderWith, reportOf, sides } from '../support/cli.js';
import { fixtures } from '../support/fixtures.js';
import { openPage, rowsOf } from './browser.js';

const DIFF = ['diff', 'base', 'head'];
const BOTH = ['gfx942', 'gfx1100'];
const KIB = 1024;

const attention = (n, size = 16 * KIB) => ({ name: `_ZN2ns8attn_fwdILi${n}EEEvPf`, size });
const scale = { name: '_Z5scalePf', size: 32 * KIB };
const norm = (size) => ({ name: '_Z4normPf', size });

/** attn_fwd gains two instances, norm shrinks, scale loses gfx1100, and a library goes. */
function changedBuild() {
  return sides(
    {
      'libdemo.so.1.2': library([unit(BOTH, [attention(1), norm(32 * KIB)]), unit(BOTH, [scale])]),
      'libold.so': library([unit(['gfx942'], [{ name: 'retired', size: 8 * KIB }])]),
    },
    {
      'libdemo.so.1.3': library([
        unit(BOTH, [attention(1), attention(2), attention(3), norm(24 * KIB)]),
        unit(['gfx942'], [scale]),
      ]),
    },
  );
}

const tile = (page, name) => page.locator('.tile', { has: page.locator(`:scope > .caption > b:text-is("${name}")`) });
const trail = (page) => page.locator('.trail').innerText();
const names = async (page) => (await rowsOf(page, '.list')).map(([name]) => name);

describe('against a base', () => {
  test('compiled libraries show the verdict, the finding and the lost target', async () => {
    const page = await openPage(join(fixtures, 'builds'), DIFF);
    expect(await page.locator('h1').innerText()).toMatch(/^✗ GPU code: gfx1100 lost in 1 unit/);
    expect(await page.locator('.findings').innerText()).toMatch(/librocfoo\.so\.1\.3.*gfx1100[^]*lost-target/);
    const [[path, ...cells], ...others] = await rowsOf(page, '.grid');
    expect([path, others]).toEqual(['lib/librocfoo.so.1.3', []]);
    expect(cells.map((cell) => cell.match(/^\S \S+( was \S+)?/)[0])).toEqual(['✗ 3/4 was 4/4', '✓ 4/4', '✓ 4/4']);
  });

  test('the table ranks changes over all targets, with instances grouped', async () => {
    const page = await openPage(changedBuild(), DIFF);
    expect((await rowsOf(page, '.list')).slice(0, 4)).toEqual([
      [
        'ns::attn_fwd<…> 3 instances, 2 new',
        'libdemo.so.1.3',
        '2 targets',
        '32.0 KiB',
        '96.0 KiB',
        '+64.0 KiB (+200.0%)',
      ],
      ['scale(float*)', 'libdemo.so.1.3', 'gfx942 1 gone from gfx1100', '64.0 KiB', '32.0 KiB', '−32.0 KiB (−50.0%)'],
      ['norm(float*)', 'libdemo.so.1.3', '2 targets', '64.0 KiB', '48.0 KiB', '−16.0 KiB (−25.0%)'],
      ['retired', 'libold.so', '–', '8.0 KiB', '0 B', '−8.0 KiB (removed)'],
    ]);
  });

  test('tiles are coloured by change, and what is gone shows when area is change', async () => {
    const page = await openPage(changedBuild(), DIFF);
    const colours = (name) => tile(page, name).evaluateAll((tiles) => tiles.map((each) => each.classList[2]));
    expect(await colours('<2>(float*)')).toEqual(['added', 'added']);
    expect(await colours('norm(float*)')).toEqual(['plunged', 'plunged']);
    expect(await colours('scale(float*)')).toEqual(['same']);
    await page.getByLabel('Area shows what changed').check();
    expect(await colours('scale(float*)')).toEqual(['removed']);
    expect(await colours('libold.so')).toEqual(['removed']);
    expect(await colours('<1>(float*)')).toEqual([]);
  });

  test('a base without kernels does not make every kernel new', async () => {
    const build = { 'libdemo.so': library([unit(BOTH, [scale])]) };
    const base = await reportOf(folderWith(build), ['scan', '.', '--no-kernels']);
    const page = await openPage(folderWith({ ...build, 'base.json': JSON.stringify(base) }), [
      'scan',
      'libdemo.so',
      '--base',
      'base.json',
    ]);
    expect(new Set((await rowsOf(page, '.list')).map((row) => row.at(-1)))).toEqual(new Set(['no change']));
  });
});

describe('without a base', () => {
  test('areas follow sizes, and the bytes outside kernels make up the total', async () => {
    const folder = folderWith({ 'a.so': library([unit(['gfx942'], [scale], { debug: 64 * KIB })]) });
    const [{ size }] = (await reportOf(folder, ['scan', '.'])).files[0].bundles[0].images;
    const page = await openPage(folder, ['scan', '.']);
    expect(await page.locator('.total').innerText()).toContain(`${(size / KIB).toFixed(1)} KiB unpacked`);
    const areaOf = async (locator) => locator.evaluate((element) => element.clientWidth * element.clientHeight);
    const whole = await areaOf(page.locator('.map'));
    expect((await areaOf(tile(page, 'Debug info'))) / (await areaOf(tile(page, 'scale(float*)')))).toBeCloseTo(2, 1);
    expect((await areaOf(tile(page, 'Debug info'))) / whole).toBeGreaterThan(0.55);
    await page.getByLabel('Kernel code only').check();
    expect(await names(page)).toEqual(['scale(float*)']);
  });

  test.each([
    [[], /^! GPU code: coverage not checked/],
    [['--targets', 'gfx942'], /^✓ GPU code: 1 target covered/],
    [['--targets', 'gfx942,gfx1201'], /^✗ GPU code: gfx1201 missing/],
  ])('the verdict with %j', async (flags, verdict) => {
    const page = await openPage(folderWith({ 'a.so': library([unit(['gfx942'])]) }), ['scan', '.', ...flags]);
    expect(await page.locator('h1').innerText()).toMatch(verdict);
  });

  test('a required target that nothing was built for has a column', async () => {
    const folder = folderWith({ 'a.so': library([unit(['gfx942'])]) });
    const page = await openPage(folder, ['scan', '.', '--targets', 'gfx942,gfx1201']);
    expect(await page.locator('.grid thead th').nth(1).innerText()).toMatch(/^gfx1201[^]*required$/);
    expect((await rowsOf(page, '.grid'))[0][1]).toBe('✗ 0/1');
  });

  test('a scan with no device code shows its finding and no map', async () => {
    const page = await openPage(folderWith({ 'a.so': hostOnly() }), ['scan', '.']);
    expect(await page.locator('.findings').innerText()).toContain('no-device-code');
    expect(await page.locator('.map').count()).toBe(0);
  });
});

describe('finding a kernel', () => {
  test('a tile zooms in, and the trail zooms out', async () => {
    const page = await openPage(changedBuild(), DIFF);
    await tile(page, '<2>(float*)').first().click();
    expect(await trail(page)).toBe('Everything › libdemo.so.1.3 › gfx942 › ns::attn_fwd<…> › ns::attn_fwd<2>(float*)');
    await page.locator('.trail').getByText('gfx942').click();
    expect(await names(page)).toContain('scale(float*)');
  });

  test('the keyboard alone searches, opens a template and returns', async () => {
    const page = await openPage(changedBuild(), DIFF);
    await page.keyboard.press('/');
    await page.keyboard.type('ATTN gfx1100');
    expect((await rowsOf(page, '.list')).map((row) => row.slice(0, 3))).toEqual([
      ['ns::attn_fwd<…> 3 instances, 2 new', 'libdemo.so.1.3', 'gfx1100'],
    ]);
    for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    expect(await names(page)).toEqual([2, 3, 1].map((n) => `ns::attn_fwd<${n}>(float*)`));
    await page.keyboard.press('Escape');
    expect(await trail(page)).toBe('Everything › libdemo.so.1.3');
    await page.getByRole('searchbox').fill('no such kernel');
    expect(await page.locator('.map').innerText()).toBe('Nothing matches.');
  });

  test('a cell of the grid opens that component and target', async () => {
    const page = await openPage(changedBuild(), DIFF);
    await page.locator('.grid td.error button').first().click();
    expect(await trail(page)).toBe('Everything › libdemo.so.1.3 › gfx1100');
    expect((await rowsOf(page, '.list')).find(([name]) => name === 'scale(float*)').at(-1)).toBe('−32.0 KiB (removed)');
  });

  test('among 88,000, the page stays small and search finds the one', async () => {
    const units = Array.from({ length: 44 }, (_, u) =>
      unit(
        BOTH,
        Array.from({ length: 1000 }, (_, i) => ({ name: `_Z4k_${u + 10}ILi${i}EEvPf`, size: 16 + (i % 64) })),
      ),
    );
    const page = await openPage(folderWith({ 'a.so': library(units) }), ['scan', '.']);
    expect(await page.locator('.total').innerText()).toContain('44,000 distinct kernels');
    await page.getByLabel('Kernel code only').check();
    expect(await page.locator('body *').count()).toBeLessThan(10_000);
    await page.getByRole('button', { name: 'Show more (19 left)' }).click();
    expect(await names(page)).toHaveLength(44);
    await page.getByRole('searchbox').fill('k_53<999>');
    expect(await names(page)).toEqual(['k_53<…> 1 instance']);
  });
});

test('names stay text', async () => {
  const kernel = '</script><!--<img src=x onerror=alert(1)>';
  const folder = folderWith({ "a&amp;'`.so": library([unit(['gfx942'], [kernel, 'left\u202eright'])]) });
  const page = await openPage(folder, ['scan', '.', '--targets', 'gfx1100']);
  expect(await names(page)).toEqual(expect.arrayContaining([kernel, 'left\\u202eright']));
  expect((await rowsOf(page, '.grid'))[0][0]).toBe("a&amp;'`.so");
  expect(await page.locator('img').count()).toBe(0);
});

test('the page follows a dark colour scheme', async () => {
  const page = await openPage(changedBuild(), DIFF, { colorScheme: 'dark' });
  const brightness = (property) =>
    page.evaluate((name) => Math.max(...getComputedStyle(document.body)[name].match(/\d+/g).map(Number)), property);
  expect(await brightness('backgroundColor')).toBeLessThan(50);
  expect(await brightness('color')).toBeGreaterThan(200);
});
