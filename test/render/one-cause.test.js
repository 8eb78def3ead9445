import { describe, expect, test } from 'vitest';
import { hostOnly, KiB, library, unit, zip } from '../support/build/index.js';
import { folderWith, reportOf, run, sides } from '../support/cli.js';
import { libraryOf, TWO } from '../support/samples.js';

const DIFF = ['diff', 'base', 'head'];
const NAMES = ['alpha', 'beta', 'gamma', 'delta', 'epsilon', 'zeta'];
const commentOn = async (base, head) => (await run(sides(base, head), [...DIFF, '--format', 'markdown'])).stdout;
const findingsIn = (comment) => comment.split('\n').filter((line) => line.includes('rules.md#'));
const libraries = (make) => Object.fromEntries(NAMES.map((name, index) => [`lib${name}.so`, make(name, index)]));

describe('one cause is one finding', () => {
  const withDebugInfo = libraries((name, index) => library([unit(TWO, [name], { debug: (index + 1) * KiB })]));

  test('`-g` in libraries of different sizes, while the report keeps one for each', async () => {
    const plain = libraries((name) => library([unit(TWO, [name])]));
    const folder = sides(plain, withDebugInfo);
    expect(findingsIn(await commentOn(plain, withDebugInfo))).toEqual([expect.stringMatching(/and 4 more files/)]);
    expect((await run(folder, DIFF)).stdout.match(/\[debug-info\]/g)).toHaveLength(1);
    expect((await reportOf(folder, DIFF)).findings).toHaveLength(NAMES.length);
  });

  test('a notice on many files names a few in the terminal', async () => {
    const { stdout } = await run(folderWith(withDebugInfo), ['scan', '.']);
    expect(stdout.match(/^notice .*/gm)).toEqual(['notice [debug-info] libalpha.so']);
    expect(stdout).toContain('The same goes for libbeta.so, libdelta.so, libepsilon.so and 2 more.');
  });

  test('spills in several files and on several GPUs are one line, on the worst kernel', async () => {
    const spilling = (vgprSpills) => libraries((name, index) => library([unit(TWO, [{ name, ...vgprSpills(index) }])]));
    const base = spilling(() => ({ vgprSpills: 0, sgprSpills: 0 }));
    const head = spilling((index) => ({ vgprSpills: index === 2 ? 90 : index, sgprSpills: 3 }));
    expect((await commentOn(base, head)).match(/.*spill.*/g)).toEqual([expect.stringMatching(/`gamma`.* 90 VGPR/)]);
    expect((await run(sides(base, head), DIFF)).stdout.match(/^notice .*/gm)).toEqual([
      'notice [register-spill] libgamma.so',
    ]);
  });

  test.each([
    ['other GPUs', { a: ['gfx942'], b: ['gfx942'] }, { c: ['gfx1100'], d: ['gfx1100'] }],
    ['other source files', { a: TWO, b: ['gfx942'] }, { c: TWO, d: ['gfx942'] }],
  ])('libraries that lost %s have a finding each', async (_, first, second) => {
    const base = { 'x.so': libraryOf({ a: TWO, b: TWO }), 'y.so': libraryOf({ c: TWO, d: TWO }) };
    expect(findingsIn(await commentOn(base, { 'x.so': libraryOf(first), 'y.so': libraryOf(second) }))).toHaveLength(2);
  });
});

test.each([
  ['one source file', 'a', '`a.hip` lost'],
  ['all source files of a library', 'ab', '`x.so` lost'],
  ['the only source file of a library', 'c', '`y.so` lost'],
  ['a source file and a library', 'ac', '`a.hip` and `y.so` lost'],
  ['all libraries', 'abc', 'the build lost'],
])('the headline, when %s lost a GPU', async (_, narrow, words) => {
  const build = (lacking) => {
    const source = (name) => unit(lacking.includes(name) ? ['gfx942'] : TWO, [name], { sources: [`${name}.hip`] });
    return { 'x.so': library([source('a'), source('b')]), 'y.so': library([source('c')]) };
  };
  expect(await commentOn(build(''), build(narrow))).toContain(`### ❌ GPU code: ${words} gfx1100 `);
});

describe('a build that gains its first GPU code', () => {
  const [before, after] = [hostOnly(), library([unit(TWO, [{ name: 'k', size: 64 * KiB }])])];

  test('grows by the difference, and has no new file', async () => {
    const { comparison } = await reportOf(sides({ 'a.so': before }, { 'a.so': after }), DIFF);
    expect(comparison.size).toEqual({ base: before.length, head: after.length });
    expect(comparison.installed).toEqual(comparison.size);
    expect(comparison.causes[0].label).toBe('gfx942 and gfx1100 added');
  });

  test('keeps files of one name paired under a new package name, and is asked for a list', async () => {
    const data = { 'x/platform.xml': 'x'.repeat(9 * KiB), 'y/platform.xml': 'y'.repeat(5 * KiB), notes: 'n' };
    const comment = await commentOn(
      { 'p-stable.whl': zip({ 'a.so': before, ...data }) },
      { 'p-testing.whl': zip({ 'a.so': after, ...data }) },
    );
    expect(comment).not.toMatch(/\bnew\b|removed/);
    expect(comment).toContain('coverage not checked');
  });
});
