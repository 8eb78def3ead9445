// What the size map is given. What it draws from that is tested in test/browser.
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ccob, codeObject, KiB, library, noise, unit, zip } from '../support/build/index.js';
import { lazy } from '../support/build/tensile.js';
import { folderWith, reportOf, run, sides } from '../support/cli.js';

const DIFF = ['diff', 'base', 'head'];
const BOTH = ['gfx942', 'gfx1100'];

const total = (numbers) => numbers.reduce((a, b) => a + b, 0);
const unpack = (pieces) => pieces.flatMap((piece) => JSON.parse(gunzipSync(Buffer.from(piece, 'base64'))));

/** The page's plain JSON, and `rows`: one for each label of each place. */
async function pageOf(cwd, args) {
  const { stdout: html, stderr } = await run(cwd, [...args, '--format', 'html']);
  expect(html, stderr).toMatch(/^<!doctype html>/);
  const data = JSON.parse(/id="data">(.*?)<\/script>/.exec(html)[1]);
  const labels = unpack(data.details.labels);
  const rows = unpack(data.details.places).flatMap((place) =>
    place.label.map((label, row) => ({ ...place, ...labels[label], base: place.base[row], head: place.head[row] })),
  );
  return { ...data, html, rows };
}

const kernelsOf = ({ rows }) => rows.filter(({ part }) => !part);
const levelsOf = ({ targets }, { cells }) =>
  Object.fromEntries(targets.map(({ target }, i) => [target, cells[i]?.level]));

test('the page asks for nothing, and runs only its own script', async () => {
  const { html } = await pageOf(folderWith({ 'a.so': library([unit(BOTH)]) }), ['scan', '.']);
  expect(html).toMatch(/content="default-src 'none'; script-src 'sha256-[\w+/=]+'; style-src 'sha256-[\w+/=]+'; /);
});

describe('against a base', () => {
  test('a file that is excluded now is not shown as removed', async () => {
    const build = { 'kept.so': library([unit(BOTH, ['kept'])]), 'tests.so': library([unit(BOTH, ['tested'])]) };
    const base = await reportOf(folderWith(build), ['scan', '.']);
    const folder = folderWith({ ...build, 'base.json': JSON.stringify(base) });
    const page = await pageOf(folder, ['scan', '.', '--base', 'base.json', '--exclude', 'tests.so']);
    expect(page.components.map(({ path }) => path)).toEqual(['kept.so']);
    expect(kernelsOf(page).map(({ text }) => text)).toEqual(['kept', 'kept']);
    expect(page.rows.filter(({ base, head }) => base !== head)).toEqual([]);
  });

  test('the bytes add up to the installed size and to each target, on both sides', async () => {
    const wheel = (size, notes) =>
      zip({ 'p/a.so': library([ccob(unit(BOTH, [{ name: 'k', size }, 'l']))]), 'p/notes.txt': notes });
    const folder = sides({ 'p-1.0.whl': wheel(KiB, 'a') }, { 'p-1.1.whl': wheel(64 * KiB, 'b'.repeat(999)) });
    const [{ comparison }, { rows, targets }] = await Promise.all([reportOf(folder, DIFF), pageOf(folder, DIFF)]);
    for (const side of ['base', 'head']) {
      const installed = total(rows.map((row) => row[side] * (row.target ? row.scale[side] : 1)));
      expect(Math.abs(installed - comparison.installed[side])).toBeLessThan(2);
      for (const { target, [side]: bytes } of comparison.targets) {
        expect(total(rows.filter((row) => row.target === target).map((row) => row[side]))).toBe(bytes);
        expect(targets.find((each) => each.target === target)[side]).toBe(bytes);
      }
    }
    expect(rows.filter(({ part }) => part === 'member')).toMatchObject([{ file: 'p/notes.txt', base: 1, head: 999 }]);
  });

  test('a renamed kernel is one kernel, in its source file', async () => {
    const build = (name) => ({
      'a.so': library([unit(['gfx942'], [{ name, size: KiB, code: 'gemv' }, 'same'], { sources: ['gemv.hip'] })]),
    });
    const page = await pageOf(sides(build('before'), build('after')), DIFF);
    expect(kernelsOf(page)).toMatchObject([
      { text: 'after', was: 'before', base: KiB, head: KiB, file: 'gemv.hip' },
      { text: 'same' },
    ]);
  });

  test('a base without kernels does not make every kernel new', async () => {
    const build = { 'a.so': library([unit(BOTH)]) };
    const base = await reportOf(folderWith(build), ['scan', '.', '--no-kernels']);
    const folder = folderWith({ ...build, 'base.json': JSON.stringify(base) });
    const { rows } = await pageOf(folder, ['scan', 'a.so', '--base', 'base.json']);
    expect(new Set(rows.map(({ base, head }) => head - base))).toEqual(new Set([0]));
  });

  test('a library that can no longer be read is said to be left out, and its targets fail', async () => {
    const kept = { 'a.so': library([unit(BOTH)]) };
    const page = await pageOf(
      sides({ ...kept, 'b.so': library([unit(BOTH, ['lost'])]) }, { ...kept, 'b.so': '' }),
      DIFF,
    );
    expect(page.omissions).toEqual(['The map leaves out `b.so`, which could not be read.']);
    expect(kernelsOf(page).map(({ text }) => text)).not.toContain('lost');
    expect(page.components.map((each) => levelsOf(page, each))).toEqual([
      { gfx942: 'passed', gfx1100: 'passed' },
      { gfx942: 'failed', gfx1100: 'failed' },
    ]);
  });
});

describe('findings', () => {
  test('those that differ only in their target or path are one story, with short paths', async () => {
    const tree = { 'usr/lib/a.so': library([unit(['gfx90a'])]), 'usr/lib/b.so': library([unit(['gfx90a'])]) };
    const { findings } = await pageOf(folderWith(tree), ['scan', '.', '--targets', BOTH.join()]);
    expect(findings.filter(({ rule }) => rule === 'missing-target')).toMatchObject([
      {
        message: expect.stringMatching(/gfx942.*gfx1100/),
        file: { path: 'usr/lib/a.so', shortPath: 'a.so' },
        otherPaths: [{ path: 'usr/lib/b.so', shortPath: 'b.so' }],
      },
    ]);
  });

  test.each([
    ['one GPU needs', /Type_SS.*gfx1100\.co$/, { gfx90a: 'passed', gfx1100: 'failed' }],
    ['several GPUs need', /fallback\.dat$/, { gfx90a: 'failed', gfx1100: 'failed' }],
  ])('a missing file that %s fails the cells of its folder, and no others', async (_, missing, expected) => {
    const files = Object.entries(lazy()).filter(([name]) => !missing.test(name));
    const tree = Object.fromEntries(files.map(([name, bytes]) => [`rocblas/library/${name}`, bytes]));
    const folder = folderWith({ ...tree, 'a.so': library([unit(['gfx90a', 'gfx1100'])]) });
    const page = await pageOf(folder, ['scan', '.', '--targets', 'gfx90a,gfx1100']);
    expect(Object.fromEntries(page.targets.map(({ target, level }) => [target, level]))).toMatchObject(expected);
    expect(page.components.map((each) => levelsOf(page, each))).toMatchObject([
      { gfx90a: 'passed', gfx1100: 'passed' },
      expected,
    ]);
  });
});

test('past its limit the page stays under 8 MB, keeps the largest kernels and every byte, and says so', async () => {
  // Names of noise do not compress, so a few thousand reach the limit.
  const letters = noise(3000 * 2400).toString('hex');
  const kernels = Array.from({ length: 3000 }, (_, i) => ({
    name: `Cijk_MT${i}_${letters.slice(i * 4800, (i + 1) * 4800)}`,
    size: i === 2999 ? KiB : 16,
  }));
  const page = await pageOf(folderWith({ 'k_gfx942.co': codeObject('gfx942', kernels, { stripped: true }) }), [
    'scan',
    '.',
  ]);
  expect(page.html.length).toBeLessThan(8_000_000);
  expect(page.omissions).toEqual([expect.stringMatching(/names 1,500: the largest\..* 1,500 other kernels /)]);
  expect(kernelsOf(page).map(({ text }) => text)).toContain(kernels.at(-1).name);
  const family = page.rows.filter(({ family }) => family === kernelsOf(page)[0].family);
  expect(total(family.map(({ head }) => head))).toBe(2999 * 16 + KiB);
});
