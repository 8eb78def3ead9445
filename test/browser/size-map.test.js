import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codeObject, hostOnly, KiB, library, noise, unit } from '../support/build/index.js';
import { lazy } from '../support/build/tensile.js';
import { folderWith, reportOf, sides } from '../support/cli.js';
import { fixtures } from '../support/fixtures.js';
import { BROWSERS, drawn, rowsOf, searchFor, textsOf, untilSearched, useBrowser } from './browser.js';

const DIFF = ['diff', 'base', 'head'];
const SCAN = ['scan', '.'];
const BOTH = ['gfx942', 'gfx1100'];

const attention = (n, size = 16 * KiB) => ({ name: `_ZN2ns8attn_fwdILi${n}EEEvPf`, size });
const scale = { name: '_Z5scalePf', size: 32 * KiB };
const norm = (size) => ({ name: '_Z4normPf', size });
const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const oneLibrary = (kernels, options) => ({ 'a.so': library([unit(['gfx942'], kernels, options)]) });

/** attn_fwd gains two instances, norm shrinks, scale loses gfx1100, and a library goes. */
function changedBuild() {
  return sides(
    {
      'libdemo.so.1.2': library([unit(BOTH, [attention(1), norm(32 * KiB)]), unit(BOTH, [scale])]),
      'libold.so': library([unit(['gfx942'], [{ name: 'retired', size: 8 * KiB }])]),
    },
    {
      'libdemo.so.1.3': library([
        unit(BOTH, [attention(1), attention(2), attention(3), norm(24 * KiB)]),
        unit(['gfx942'], [scale]),
      ]),
    },
  );
}

const tile = (page, name) => page.locator('.tile', { has: page.locator(`:scope > .caption > b:text-is("${name}")`) });
const trail = (page) => page.locator('.trail').innerText();
const names = (page) => textsOf(page, '.list .name button');
const press = (page, name) => page.locator('.explorer').getByRole('button', { name }).first().click();
const measure = (page, label) => page.getByLabel('Measure').selectOption({ label });

describe.each(BROWSERS)('%s', (browser) => {
  const openPage = useBrowser(browser);

  describe('against a base', () => {
    test('compiled libraries show the verdict, the finding, the causes and the lost target', async () => {
      const page = await openPage(join(fixtures, 'builds'), DIFF);
      expect(await page.locator('h1').innerText()).toMatch(/^✗ GPU code: [^`]*gfx1100/);
      expect((await textsOf(page, '.findings li'))[0]).toMatch(/^error librocfoo\.so\.1\.3: .*gfx1100.*lost-target/);
      expect((await textsOf(page, 'h2')).join()).toMatch(/^Why [+−].*,Coverage,Size map$/);
      const cards = await textsOf(page, '.cards li');
      expect(cards.map((card) => card.match(/✗ \d of \d|✓/)[0])).toEqual(['✗ 3 of 4', '✓', '✓']);
    });

    test('the table ranks changes over all targets, with instances grouped', async () => {
      const page = await openPage(changedBuild(), DIFF);
      expect((await rowsOf(page, '.list')).slice(0, 4).map((row) => row.join(' | '))).toEqual([
        'ns::attn_fwd<…> 3 instances, 2 new · libdemo.so.1.3 · 2 targets | 32.0 KiB | 96.0 KiB | +64.0 KiB (+200.0%)',
        'scale(float*) libdemo.so.1.3 · gfx942 · 1 gone from gfx1100 | 64.0 KiB | 32.0 KiB | −32.0 KiB (−50.0%)',
        'norm(float*) code changed · libdemo.so.1.3 · 2 targets | 64.0 KiB | 48.0 KiB | −16.0 KiB (−25.0%)',
        'retired libold.so · gfx942 | 8.0 KiB | 0 B | −8.0 KiB (removed)',
      ]);
    });

    test('rows are sorted by the change that they show, or by the column that is chosen', async () => {
      const build = sides(
        oneLibrary([attention(1, 64 * KiB), norm(8 * KiB)]),
        oneLibrary([attention(2, 60 * KiB), norm(16 * KiB)]),
      );
      const page = await openPage(build, DIFF);
      await measure(page, 'Kernel code only');
      expect(await names(page)).toEqual(['norm(float*)', 'ns::attn_fwd<…>']);
      await press(page, 'Now');
      expect(await names(page)).toEqual(['ns::attn_fwd<…>', 'norm(float*)']);
      await press(page, 'Now');
      expect(await names(page)).toEqual(['norm(float*)', 'ns::attn_fwd<…>']);
    });

    test('tiles are coloured by change, and what is gone has one', async () => {
      const page = await openPage(changedBuild(), DIFF);
      const colours = (name) => tile(page, name).evaluateAll((tiles) => tiles.map((each) => each.classList[2]));
      expect(await colours('norm(float*)')).toEqual(['plunged', 'plunged']);
      expect(await colours('scale(float*)')).toEqual(['same', 'removed']);
      await page.getByLabel('Area shows what changed').check();
      expect(await colours('scale(float*)')).toEqual(['removed']);
    });

    test('merged tiles and removed code add up to their heading', async () => {
      const kernels = (prefix, count, size) => range(count, (index) => ({ name: `${prefix}${index}`, size }));
      const page = await openPage(sides(oneLibrary(kernels('a', 2048, 96)), oneLibrary(kernels('b', 1536, 64))), DIFF);
      await measure(page, 'Kernel code only');
      expect(await page.locator('.total').innerText()).toContain('96.0 KiB unpacked −96.0 KiB');
      const changes = await page.locator('.map > .tile').evaluateAll((tiles) =>
        tiles.map((each) => {
          each.dispatchEvent(new MouseEvent('mouseover'));
          return document.querySelector('.pointed b span').innerText;
        }),
      );
      const inKiB = (text) => parseFloat(text.replace('−', '-')) / (text.includes('KiB') ? 1 : KiB);
      expect(changes.reduce((total, text) => total + inKiB(text), 0)).toBeCloseTo(-96, 0);
    });

    test('a cell of the grid opens its component and target', async () => {
      const page = await openPage(changedBuild(), DIFF);
      const rows = await rowsOf(page, '.grid');
      expect(rows.map(([name]) => name)).toEqual(['libdemo.so.1.3', 'libold.so removed']);
      await page.locator('.grid tbody td.failed button').first().click();
      expect(await trail(page)).toBe('Everything › libdemo.so.1.3 › gfx1100');
      expect((await rowsOf(page, '.list')).find(([name]) => name.startsWith('scale')).at(-1)).toBe(
        '−32.0 KiB (removed)',
      );
    });

    test('a cause leads to the ordinary view of its kernel', async () => {
      const page = await openPage(changedBuild(), DIFF);
      await page.locator('.causes').getByRole('button', { name: 'ns::attn_fwd<…>' }).click();
      expect((await names(page)).filter((name) => name.startsWith('ns::'))).toEqual(
        [2, 3, 1].map((n) => `ns::attn_fwd<${n}>(float*)`),
      );
    });

    test('a cause in one source file leads to that file', async () => {
      const page = await openPage(join(fixtures, 'builds'), DIFF);
      await page.locator('.causes').getByRole('button', { name: 'gemv.hip' }).click();
      await expect.poll(() => trail(page)).toBe('Everything › librocfoo.so.1.3 › gemv.hip');
    });
  });

  describe('without a base', () => {
    test('areas follow sizes, and the bytes outside kernels make up the total', async () => {
      const folder = folderWith(oneLibrary([scale], { debug: 64 * KiB }));
      const [{ size }] = (await reportOf(folder, SCAN)).files[0].bundles[0].images;
      const page = await openPage(folder, SCAN);
      expect(await page.locator('.total').innerText()).toContain(`${(size / KiB).toFixed(1)} KiB unpacked`);
      const areaOf = (locator) => locator.evaluate((element) => element.clientWidth * element.clientHeight);
      const debug = await areaOf(tile(page, 'GPU debug info'));
      expect(debug / (await areaOf(tile(page, 'scale(float*)')))).toBeCloseTo(2, 1);
      expect(debug / (await areaOf(page.locator('.map')))).toBeGreaterThan(0.55);
      await measure(page, 'Kernel code only');
      expect(await names(page)).toEqual(['scale(float*)']);
    });

    test.each([
      [[], /^! GPU code: coverage not checked/, /^gfx942 [^✓✗]*$/],
      [['--targets', 'gfx942'], /^✓ GPU code: 1 target covered/, /^gfx942 .*✓/],
      [['--targets', 'gfx942,gfx1201'], /^✗ GPU code: .*gfx1201/, /^gfx1201 .*required ✗/],
    ])('the verdict and the first target with %j', async (flags, verdict, card) => {
      const page = await openPage(folderWith(oneLibrary()), [...SCAN, ...flags]);
      expect(await page.locator('h1').innerText()).toMatch(verdict);
      expect((await textsOf(page, '.cards li'))[0]).toMatch(card);
    });

    test('a scan with no device code shows its finding and no map', async () => {
      const page = await openPage(folderWith({ 'a.so': hostOnly() }), SCAN);
      expect(await page.locator('.findings').first().innerText()).toContain('no-device-code');
      expect(await page.locator('.map').count()).toBe(0);
    });
  });

  describe('finding a kernel', () => {
    test('a tile zooms in, and Back, a reload and the trail all keep their word', async () => {
      const page = await openPage(changedBuild(), DIFF);
      await tile(page, 'norm(float*)').first().click();
      const inside = 'Everything › libdemo.so.1.3 › gfx942 › norm(float*)';
      expect(await trail(page)).toBe(inside);
      await page.locator('.trail').getByText('gfx942').click();
      expect(await names(page)).toContain('scale(float*)');
      await page.evaluate(() => history.back());
      await expect.poll(() => trail(page), { timeout: 30_000 }).toBe(inside);
      await page.reload();
      await drawn(page);
      expect(await trail(page)).toBe(inside);
    });

    test('a URL that the page did not write shows everything', async () => {
      const page = await openPage(changedBuild(), DIFF, { hash: '#in=kernel.999&in=x&measure=y&sort=z' });
      expect(await trail(page)).toBe('Everything');
      expect(await names(page)).toContain('retired');
    });

    test('the keyboard alone searches, opens a kernel and returns', async () => {
      const page = await openPage(changedBuild(), DIFF);
      await page.keyboard.press('/');
      await page.keyboard.type('ATTN gfx1100');
      await untilSearched(page, 'ATTN gfx1100');
      expect(await names(page)).toEqual([2, 3, 1].map((n) => `ns::attn_fwd<${n}>(float*)`));
      while ((await page.locator('.name :focus').count()) === 0) await page.keyboard.press('Tab');
      await page.keyboard.press('Enter');
      expect(await trail(page)).toBe('Everything › ns::attn_fwd<2>(float*)');
      await page.keyboard.press('Escape');
      expect(await trail(page)).toBe('Everything');
    });

    test('search leaves the zoom, and takes a name as a message has it', async () => {
      const page = await openPage(changedBuild(), DIFF);
      await press(page, 'retired');
      for (const [query, found] of [
        ['scale(float*)', ['scale(float*)']],
        ['`ns::attn_fwd<…>`', [2, 3, 1].map((n) => `ns::attn_fwd<${n}>(float*)`)],
        ['void ns::at…<3>(float*)', ['ns::attn_fwd<3>(float*)']],
        [`${attention(2).name}.kd`, ['ns::attn_fwd<2>(float*)']],
        ['no such kernel', []],
      ]) {
        await searchFor(page, query);
        expect(await names(page), query).toEqual(found);
      }
      expect(await page.locator('.map').innerText()).toBe('Nothing matches.');
    });

    test("Tensile's code objects and indexes are found by name", async () => {
      const files = lazy();
      const tree = Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`library/${name}`, bytes]));
      const page = await openPage(folderWith(tree), SCAN);
      for (const ending of ['gfx90a.co', 'lazy_gfx1100.dat']) {
        const name = Object.keys(files).find((each) => each.endsWith(ending));
        await searchFor(page, name);
        expect(await names(page)).toEqual([name]);
      }
    });

    test('instances with long names show the part that differs', async () => {
      const padding = '22a_long_parameter_name_'.repeat(8);
      const kernels = ['Li1ELi2E', 'Li2ELi1E', 'Li2ELi2E'].map((own) => `_Z4gemmI${padding}${own}${padding}EvPf`);
      const page = await openPage(folderWith(oneLibrary(kernels)), SCAN);
      await press(page, 'gemm<…>');
      expect(await names(page)).toEqual(['gemm<… 1 …', 'gemm<… 2, 1 …', 'gemm<… 2, 2 …']);
    });

    test('among 20,000 of one size, every merged tile opens into fewer, down to one kernel', async () => {
      const kernels = range(20_000, (index) => ({ name: `_Z1kILi${index}EEvPf`, size: 16 }));
      const page = await openPage(folderWith({ 'k_gfx942.co': codeObject('gfx942', kernels) }), SCAN);
      await measure(page, 'Kernel code only');
      expect(await page.locator('.total').innerText()).toContain('20,000 distinct kernels');
      expect(await page.locator('body *').count()).toBeLessThan(2000);
      await page.getByRole('button', { name: 'Show more (19,975 left)' }).click();
      expect(await names(page)).toHaveLength(225);
      const count = async () => parseInt((await page.locator('.total').innerText()).replace(',', ''));
      for (let before = 20_000; before > 1; before = await count()) {
        await page.locator('.tile').first().click();
        expect(await count()).toBeLessThan(before / 4);
      }
      expect(await page.locator('.whole').innerText()).toMatch(/gfx942 › .*k<\d+>\(float\*\)$/);
    });
  });

  describe('as a reviewer uses it', () => {
    const many = (count) => range(count, (n) => attention(n + 1, 256));
    const areaOf = async (locator) => locator.boundingBox().then(({ width, height }) => width * height);

    test('a kernel with other code at the same size is marked, and can be shown alone', async () => {
      const page = await openPage(
        sides(oneLibrary([scale, norm(KiB)]), oneLibrary([scale, { ...norm(KiB), code: 'new' }])),
        DIFF,
      );
      expect(await textsOf(page, '.tile.closed.edited')).toEqual([expect.stringMatching(/^norm.*edited$/)]);
      await page.getByLabel('Only kernels whose code changed').check();
      expect(await textsOf(page, '.list .name')).toEqual([expect.stringMatching(/^norm\(float\*\) code changed/)]);
    });

    test('removed code takes no area from live code, and has its weight by change', async () => {
      const other = (...kernels) => ({ 'b.so': library([unit(['gfx942'], kernels)]) });
      const page = await openPage(
        sides(
          { ...oneLibrary([scale]), ...other(attention(1), norm(512 * KiB)) },
          { ...oneLibrary([scale]), ...other(attention(1)) },
        ),
        DIFF,
      );
      await measure(page, 'Kernel code only');
      expect((await areaOf(tile(page, 'a.so'))) / (await areaOf(tile(page, 'b.so')))).toBeCloseTo(2, 1);
      expect(await areaOf(page.locator('.tile.removed'))).toBeLessThan((await areaOf(tile(page, 'b.so'))) / 20);
      await page.getByLabel('Area shows what changed').check();
      expect(await areaOf(page.locator('.tile.removed'))).toBeGreaterThan((await areaOf(page.locator('.map'))) / 2);
    });

    test('a removed file of a Tensile folder keeps its name when it is opened, and is not said to have changed code', async () => {
      const folder = (files) =>
        Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`library/${name}`, bytes]));
      const extra = (name, code) => ({ [name]: codeObject('gfx90a', [{ name: 'moved', size: 64 * KiB, code }]) });
      const page = await openPage(
        sides(
          folder({ ...lazy(), ...extra('old_gfx90a.co', 'a') }),
          folder({ ...lazy(), ...extra('Helpers-gfx90a.hsaco', 'b') }),
        ),
        DIFF,
      );
      await page.locator('#list-file').click();
      const rows = (await rowsOf(page, '.list')).map((row) => row.join(' '));
      expect(rows.filter((row) => row.includes('code changed'))).toEqual([expect.stringMatching(/^Helpers-gfx90a/)]);
      await page.locator('.cards button', { hasText: 'gfx90a' }).first().click();
      await tile(page, 'old_gfx90a.co').click({ position: { x: 5, y: 5 } });
      expect(await trail(page)).toBe('Everything › gfx90a › old_gfx90a.co');
    });

    test('on each target, the filter shows as many kernels as the note counts', async () => {
      const build = (kernels, more) => ({
        'a.so': library([unit(BOTH, kernels), ...more]),
        'copy.so': library([unit(BOTH, kernels)]),
      });
      const moved = { name: 'moved', size: KiB, code: 'moved' };
      const folder = sides(
        build([norm(KiB), attention(1), { name: 'retired', size: 96 }], [unit(BOTH, [scale]), unit(BOTH, [moved])]),
        {
          ...build([{ ...norm(KiB), code: 'new' }, attention(1), attention(2)], [unit(['gfx942'], [scale])]),
          'split.so': library([unit(BOTH, [moved])]),
        },
      );
      const { kernels } = (await reportOf(folder, DIFF)).comparison.changedCode;
      expect(kernels).toEqual([
        { target: 'gfx1100', count: 4 },
        { target: 'gfx942', count: 3 },
      ]);
      const page = await openPage(folder, DIFF);
      await page.getByLabel('Only kernels whose code changed').check();
      for (const { target, count } of kernels) {
        await searchFor(page, target);
        expect(await page.locator('.total').innerText()).toMatch(new RegExp(`^${count} changed kernels`));
      }
    });

    test('a search for host code leaves the measure alone, and a card opens at its own size', async () => {
      const page = await openPage(changedBuild(), DIFF);
      await searchFor(page, 'host');
      expect(await page.locator('.total').innerText()).toContain('installed');
      await press(page, 'Everything');
      expect(await page.getByRole('searchbox').inputValue()).toBe('');
      expect(await page.locator('.total').innerText()).toContain('unpacked');
      await measure(page, 'Kernel code only');
      const card = page.locator('.cards button', { hasText: 'gfx942' });
      const [size] = /[\d.]+ KiB/.exec(await card.innerText());
      await card.click();
      await expect.poll(() => page.locator('.total').innerText()).toContain(`${size} unpacked`);
    });

    test('"Show more" keeps the rows above it, and moves the keyboard to the first new one', async () => {
      const padding = '22a_long_parameter_name_'.repeat(8);
      const kernels = range(40, (n) => ({ name: `_Z4gemmI${padding}Li${n}E${padding}Li${n % 2}EEvPf`, size: 256 }));
      kernels.push({ name: `_Z4gemmI${padding}Li0E${padding}Li7EEvPf`, size: 16 });
      const page = await openPage(folderWith(oneLibrary(kernels)), SCAN);
      await press(page, 'gemm<…>');
      const before = await names(page);
      expect(before.map((name) => Number(/\d+/.exec(name)))).toEqual(range(25, Number));
      await page.getByRole('button', { name: 'Show more' }).press('Enter');
      const after = await names(page);
      expect(after.slice(0, 25)).toEqual(before);
      expect(new Set(after).size).toBe(41);
      expect(await page.locator(':focus').innerText()).toBe(after[25]);
    });

    test('instances that differ in a pointer type show the whole type, and a shown name finds its kernel', async () => {
      const long = `N2ns120${'x'.repeat(120)}E`;
      const page = await openPage(
        folderWith(
          oneLibrary(
            ['PKf', 'PKPKf'].map((type) => ({ name: `_ZN2ns4gemmI${long}${type}N2ns3tagEEEvT0_`, size: 8 * KiB })),
          ),
        ),
        SCAN,
      );
      await press(page, 'gemm');
      const shown = await names(page);
      expect(new Set(shown.map((name) => /float[ a-z*]+/.exec(name)[0].trim()))).toEqual(
        new Set(['float const*', 'float const* const*']),
      );
      await searchFor(
        page,
        shown.find((name) => name.includes('const* const*')),
      );
      expect(await page.locator('.total').innerText()).toMatch(/^1 distinct kernel/);
    });

    test('`/` starts a search with its results in view, and a product finds its target', async () => {
      const page = await openPage(changedBuild(), DIFF);
      await page.keyboard.press('/');
      await page.keyboard.type('MI300/MI325');
      await untilSearched(page, 'MI300/MI325');
      expect((await textsOf(page, '.list .name small'))[0]).toMatch(/gfx942/);
      await searchFor(page, 'RX 7900 norm');
      expect(await names(page)).toEqual(['norm(float*)']);
      expect((await textsOf(page, '.list .name small'))[0]).toMatch(/gfx1100/);
      expect((await page.locator('.list tbody tr').first().boundingBox()).y).toBeLessThan(850);
    });

    test('Back returns to the same rows and place, and skips no search', async () => {
      const page = await openPage(folderWith(oneLibrary(many(150))), SCAN);
      await searchFor(page, 'attn');
      await page.getByRole('searchbox').blur();
      await searchFor(page, 'attn_fwd');
      await press(page, 'Show more');
      const row = page.locator('.list .name button').nth(120);
      await row.scrollIntoViewIfNeeded();
      const { y } = await row.boundingBox();
      await row.click();
      await page.evaluate(() => history.back());
      await expect.poll(() => page.locator('.list .name button').count()).toBe(150);
      expect((await row.boundingBox()).y).toBeCloseTo(y, -1);
      await page.evaluate(() => history.back());
      await untilSearched(page, 'attn');
    });

    test('with no base, a tile shows its kinds of bytes', async () => {
      const page = await openPage(
        folderWith({ 'a.so': library([unit(BOTH, [scale], { debug: 9000 })]), 'b.so': library([unit(BOTH, many(9))]) }),
        SCAN,
      );
      expect(await page.locator('.tile.closed').first().getAttribute('style')).toContain(
        'linear-gradient(var(--kernels',
      );
    });

    test('a count of kernels counts no tables', async () => {
      const page = await openPage(folderWith(oneLibrary(many(5))), SCAN);
      await page.locator('#list-kernel').click();
      expect(await page.locator('#sort-name').innerText()).toBe('5 kernels and 3 other parts');
    });
  });

  describe('what is not checked or not shown', () => {
    test('a waived finding gives its reason, and its target is marked as a warning', async () => {
      const folder = folderWith({
        ...oneLibrary([scale]),
        '.github/fatcheck.yml':
          'targets: [gfx942, gfx1100]\nwaivers:\n  - { rule: missing-target, reason: No RDNA port yet }',
      });
      const page = await openPage(folder, SCAN);
      expect(await page.locator('h1').innerText()).toMatch(/^✓ GPU code: 1 error waived/);
      expect((await textsOf(page, '.findings li'))[0]).toMatch(/^waived .*gfx1100.* Waived: No RDNA port yet/);
      expect(await textsOf(page, '.cards li.warning')).toEqual([expect.stringMatching(/^gfx1100/)]);
    });

    test('a library that cannot be read is named, and is not drawn as removed', async () => {
      const page = await openPage(
        sides(
          { ...oneLibrary([scale]), 'b.so': library([unit(['gfx942'], [norm(KiB)])]) },
          { ...oneLibrary([scale]), 'b.so': '' },
        ),
        DIFF,
      );
      expect(await page.locator('h1').innerText()).toMatch(/^✗/);
      expect(await textsOf(page, '.grid tbody th')).toContain('b.so could not be read');
      expect(await textsOf(page, '.omission')).toEqual(['The map leaves out b.so, which could not be read.']);
      expect(await page.locator('.tile.removed').count()).toBe(0);
    });

    test('past the limit of kernels, the page says so, keeps every byte, and searches long names', async () => {
      // Names of noise do not compress, so a few thousand reach the limit.
      const letters = noise(3000 * 2400).toString('hex');
      const kernels = range(3000, (n) => ({
        name: `Cijk_MT${n}_${letters.slice(n * 4800, (n + 1) * 4800)}`,
        size: n === 2999 ? KiB + 16 : 16,
      }));
      const page = await openPage(
        folderWith({ 'k_gfx942.co': codeObject('gfx942', kernels, { stripped: true }) }),
        SCAN,
      );
      expect(await page.locator('.omission').innerText()).toContain('It names 1,500');
      await measure(page, 'Kernel code only');
      expect(await page.locator('.total').innerText()).toBe('over 1,500 distinct kernels · 47.9 KiB unpacked');
      await searchFor(page, 'Cijk_MT2999_…');
      expect(await page.locator('.total').innerText()).toMatch(/^1 distinct kernel · 1.0 KiB/);
    });
  });

  test('on a phone, a row has its name and its change in sight, and no long path', async () => {
    const deep = (tree) =>
      Object.fromEntries(['liba.so', 'libb.so'].map((name) => [`${'folder/'.repeat(20)}${name}`, tree['a.so']]));
    const build = sides(
      deep(oneLibrary([norm(KiB)])),
      deep(oneLibrary([norm(KiB), { name: 'k'.repeat(110), size: 64 * KiB }])),
    );
    const page = await openPage(build, DIFF, { width: 360 });
    const { x, width } = await page.locator('.list tbody td:last-child').first().boundingBox();
    expect(x + width).toBeLessThanOrEqual(360);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    expect(await page.locator('body').innerText()).not.toContain('folder/folder');
  });

  test('names stay text', async () => {
    const kernel = '</script><!--<img src=x onerror=alert(1)>';
    const folder = folderWith({ "<img>&amp;'`.so": library([unit(['gfx942'], [kernel, 'left\u202eright'])]) });
    const page = await openPage(folder, [...SCAN, '--targets', 'gfx1100']);
    expect(await names(page)).toEqual(expect.arrayContaining([kernel, 'left\\u202eright']));
    expect((await textsOf(page, '.findings code'))[0]).toBe("<img>&amp;'`.so");
    expect(await page.locator('img').count()).toBe(0);
  });
});

describe.each(BROWSERS)('%s with a dark colour scheme', (browser) => {
  const openPage = useBrowser(browser, { isDark: true });

  test('the page follows it', async () => {
    const page = await openPage(changedBuild(), DIFF);
    const brightness = (property) =>
      page.evaluate((name) => Math.max(...getComputedStyle(document.body)[name].match(/\d+/g).map(Number)), property);
    expect(await brightness('backgroundColor')).toBeLessThan(50);
    expect(await brightness('color')).toBeGreaterThan(200);
  });
});
