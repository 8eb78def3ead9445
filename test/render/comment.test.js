import { describe, expect, test } from 'vitest';
import { ccob, flip, library, unit, zip } from '../support/build/index.js';
import { folderWith, run, sides } from '../support/cli.js';
import { unfolded } from '../support/comment.js';
import { fixtures } from '../support/fixtures.js';
import { GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';

const markdown = async (folder, args) => (await run(folder, [...args, '--format', 'markdown'])).stdout;
const commentOn = (base, head, ...flags) => markdown(sides(base, head), ['diff', 'base', 'head', ...flags]);
const verdictOf = (comment) => unfolded(comment).split('\n')[0];
const DEMO = ['diff', 'builds/base', 'builds/head'];

test('the verdict comes first, then what to do, then the tables', async () => {
  const comment = await markdown(fixtures, DEMO);
  expect(verdictOf(comment)).toMatch(/❌.*gfx1100.*\+[\d.]+ KiB \(\+[\d.]+%\)/);
  expect(unfolded(comment)).toMatch(
    /`gemv.hip` lost.*gemv_batched<.*RX 7900.*--offload-arch.*Why \+.*\| *Target.*3 of 4/s,
  );
  for (const words of [/unpacked/i, /on disk/i, /4 bundles/]) expect(comment).toMatch(words);
});

test.each(['markdown', 'text'])("%s groups a template's new instances in one row", async (format) => {
  const { stdout } = await run(fixtures, [...DEMO, '--format', format]);
  expect(stdout.split('\n').filter((line) => /^(\| `)?rocfoo::attn_fwd/.test(line))).toEqual([
    expect.stringMatching(/attn_fwd<…>.*4 instances added/),
  ]);
  expect(stdout).not.toContain('_ZN');
});

test.each(['markdown', 'text'])('%s names a kernel that grew, with its parameters', async (format) => {
  const { stdout } = await run(fixtures, ['diff', 'libs/packed.so', 'libs/grown.so', '--format', format]);
  expect(stdout).toContain('softmax(float, float*)');
  expect(stdout).not.toContain('axpy');
});

test('when nothing changed, it is one line with the tables folded', async () => {
  const comment = await commentOn({ 'a.so': GOOD }, { 'a.so': GOOD });
  expect(unfolded(comment).split('\n')).toEqual([expect.stringContaining('✅')]);
  expect(comment).toMatch(/<details>.*gfx942/s);
});

test('a few bytes are changed code, and no cause', async () => {
  const tree = (size) => ({ 'a.so': library([unit(TWO, [{ name: 'jitter', size }])]) });
  const comment = await commentOn(tree(20_000), tree(20_004));
  expect(unfolded(comment)).toMatch(/✅.*changed for gfx942 and gfx1100, in `jitter`./s);
  expect(comment).not.toContain('Why');
});

test('with neither a list nor a base, coverage is not checked, and the line to paste works', async () => {
  const comment = await markdown(folderWith({ 'a.so': GOOD }), ['scan', '.']);
  expect(verdictOf(comment)).toMatch(/⚠️.*coverage not checked/);
  expect(verdictOf(comment)).not.toContain('✅');
  const [line] = /targets: [^`\n]+/.exec(unfolded(comment));
  const after = await markdown(folderWith({ 'a.so': GOOD, '.github/fatcheck.yml': line }), ['scan', '.']);
  expect(verdictOf(after)).toContain('✅');
});

test.each([
  ['a warning', GOOD, library([unit(TWO, ['gemm'])]), [], '⚠️'],
  ['damage', GOOD, library([flip(ccob(unit(TWO)), 24)]), [], '❌'],
  ['a warning that fails the check', GOOD, library([unit(TWO, ['gemm'])]), ['--fail-on', 'warning'], '❌'],
])('the verdict on %s', async (_, base, head, flags, mark) => {
  expect(verdictOf(await commentOn({ 'a.so': base }, { 'a.so': head }, ...flags))).toContain(mark);
});

test('an error that does not fail the check is still no ✅', async () => {
  expect(
    verdictOf(await commentOn({ 'a.so': GOOD }, { 'a.so': libraryOf({ gemm: ['gfx942'] }) }, '--fail-on', 'never')),
  ).not.toContain('✅');
});

test('a finding that base had is folded away as such', async () => {
  const comment = await commentOn({ 'a.so': UNEVEN }, { 'a.so': UNEVEN }, '--targets', TWO.join(), '--fail-on', 'new');
  expect(comment).toMatch(/axpy.*already on base/);
  expect(unfolded(comment)).not.toContain('axpy');
});

test('a new file with device code is named, inside a package too', async () => {
  const comment = await commentOn(
    { 'p.whl': zip({ 'a.so': GOOD }) },
    { 'p.whl': zip({ 'a.so': GOOD, 'libfresh.so': GOOD }) },
  );
  expect(unfolded(comment)).toContain('libfresh.so');
});

test('it stays within the size of a comment, keeps the verdict and says what it dropped', async () => {
  const treeOf = (bytes) => ({
    'p.zip': zip(Array.from({ length: 400 }, (_, i) => [`${'folder/'.repeat(20)}lib_x${i}.so`, bytes])),
  });
  const comment = await commentOn(treeOf(GOOD), treeOf(libraryOf({ gemm: ['gfx942'] })));
  expect(comment.length).toBeLessThan(65_536);
  expect(verdictOf(comment)).toMatch(/❌.*gfx1100/);
  expect(comment).toMatch(/and 399 more files/);
  expect(comment.split('<details>')).toHaveLength(comment.split('</details>').length);
});

describe('names stay text', () => {
  test.each([
    'a|b',
    'a\\|b',
    '`@octocat`',
    '``` @octocat',
    '</details><img src=x>',
    '[link](x)',
    'a\n\n# @octocat',
    '<!-- @octocat',
  ])('%j', async (name) => {
    const treeOf = (targets, size) => ({
      'p.zip': zip({ [`${name}.so`]: library([unit(targets, [{ name, size }])]) }),
    });
    const comment = await commentOn(treeOf(TWO, 100), treeOf(['gfx942'], 90_000));
    const prose = comment
      .replaceAll(/^(`{3,})\w*\n.*?\n\1$/gms, '')
      .replaceAll(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, 'CODE');
    expect(prose).toContain('CODE');
    expect(prose).not.toMatch(/@octocat|<img|\[link\]\(|`/);
    expect(prose.split('<details>')).toHaveLength(prose.split('</details>').length);
    const tables = comment.match(/(^\|.*\n)+/gm);
    expect(tables.length).toBeGreaterThanOrEqual(2);
    for (const table of tables) {
      const widths = table
        .trimEnd()
        .split('\n')
        .map((row) => row.split(/(?<!\\)\|/).length);
      expect(new Set(widths).size, table).toBe(1);
    }
  });
});
