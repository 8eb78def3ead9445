import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { codeObject, hostOnly, library, splitLibrary, unit, zip } from '../support/build/index.js';
import * as t from '../support/build/tensile.js';
import { applyEdit, folderWith, reportOf, run, sides } from '../support/cli.js';
import { unfolded } from '../support/comment.js';
import { GOOD, libraryOf, TWO } from '../support/samples.js';
import { under, writeTree } from '../support/tree.js';

const MANY = ['gfx900', 'gfx906', 'gfx908', 'gfx90a', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1101'];
const markdown = async (folder, ...args) => (await run(folder, [...args, '--format', 'markdown'])).stdout;
const commentOn = (base, head, ...flags) => markdown(sides(base, head), 'diff', 'base', 'head', ...flags);
const cellOf = (comment, target) => new RegExp(`^\\| ${target}\\b[^|]*\\| ([^|]*) \\|`, 'm').exec(comment)[1];
const one = (targets, kernels) => ({ 'a.so': library([unit(targets, kernels)]) });

test.each([
  ['a CPU build', { 'a.so': GOOD, 'b.so': GOOD }, { 'a.so': GOOD, 'b.so': hostOnly() }, '❌ lost'],
  ['a removed library', { 'a.so': GOOD, 'b.so': GOOD }, { 'a.so': GOOD }, '⚠️ file removed'],
  ['a cut library', { 'a.so': GOOD, 'b.so': GOOD }, { 'a.so': GOOD, 'b.so': GOOD.subarray(0, 5000) }, '❌ damaged'],
  [
    'a generic',
    { 'a.so': GOOD },
    { 'a.so': libraryOf({ gemm: ['gfx942', 'gfx11-generic'] }) },
    '✅ through gfx11-generic',
  ],
  [
    'a shared index that is gone',
    under('library', t.lazy()),
    under('library', t.remove(t.lazy(), /fallback\.dat/)),
    '❌ file missing',
  ],
])("with %s, gfx1100's cell does not mislead", async (_, base, head, cell) => {
  expect(cellOf(await commentOn(base, head), 'gfx1100')).toBe(cell);
});

test('targets with the same story are one paragraph and one waiver, and each has its row', async () => {
  const comment = await commentOn(one(MANY, ['k']), one(MANY.slice(0, 2), ['k']));
  expect(comment.match(/^\*\*❌.*/gm)).toEqual([
    expect.stringContaining('lost gfx908, gfx90a, gfx942, gfx1030, gfx1100 and gfx1101.'),
  ]);
  expect(comment.match(/^\|.*❌.*/gm)).toHaveLength(6);
  expect(comment.match(/- rule:/g)).toHaveLength(1);
});

test('a large upgrade is short, repeats no sentence, and counts what it leaves out', async () => {
  const side = (size, vgprSpills, count) =>
    Object.fromEntries(
      Array.from({ length: 30 }, (_, i) => [
        `opt/rocm/lib/a/long/way/down/libpart_${'abcdefghijklmnopqrstuvwxyzABCD'[i]}.so`,
        library([
          unit(
            MANY.slice(0, 3),
            Array.from({ length: count }, (_, j) => ({ name: `kernel_${i}_${j}_x`, size, vgprSpills })),
          ),
        ]),
      ]),
    );
  const comment = await commentOn(side(256, 0, 1), side(512, 9, 11));
  expect(Buffer.byteLength(comment)).toBeLessThan(4000);
  expect(comment).not.toContain('way/down');
  const sentences = comment.match(/(?<=^|\. |\*\* )[A-Z][^.|\n]{30,}\./gm);
  expect(sentences.length).toBeGreaterThan(2);
  expect(sentences).toEqual([...new Set(sentences)]);
  expect(unfolded(comment).match(/^- [+−]/gm).length).toBeLessThanOrEqual(5);
  const shown = comment.match(/^\| `kernel_.*\| (added|grew) \|/gm).length;
  expect(comment).toContain(`${30 * 11 - shown} more kernels`);
});

test('a passing comment has at most 4 kB and three folds, and a fold counts what it shows', async () => {
  const name = fc.stringMatching(/^[a-z_長]{1,150}$/);
  const lib = fc.record({ name, kernels: fc.uniqueArray(name, { minLength: 1, maxLength: 12 }), debug: fc.nat(3) });
  const libraries = fc.uniqueArray(lib, { selector: (each) => each.name, minLength: 1, maxLength: 25, size: 'max' });
  const treeOf = (all, isHead) => ({
    'p.whl': zip(
      all.map(({ name: file, kernels, debug }, index) => [
        `p/${file}.so`,
        library([
          unit(
            MANY.slice(isHead ? debug : 0),
            kernels.map((each) => ({ name: each, size: isHead ? 2048 + 256 * index : 64, vgprSpills: Number(isHead) })),
            { debug: isHead ? 1000 * debug : 0 },
          ),
        ]),
      ]),
    ),
  });
  const property = fc.asyncProperty(libraries, async (all) => {
    const comment = await commentOn(treeOf(all, false), treeOf(all, true), '--fail-on', 'never');
    expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(3800);
    expect(comment).toContain('GPU code changed');
    expect(comment.split('<details>').length - 1).toBeLessThanOrEqual(3);
    for (const [, count, body] of comment.matchAll(/<summary>[^<]*\((\d+)\)<\/summary>(.*?)<\/details>/gs))
      expect(body.match(/^\| `|<sub>/gm)).toHaveLength(Number(count));
  });
  await fc.assert(property, { seed: 1, numRuns: 8 });
});

test("copies of a library share their rows, and a wheel's own records have none", async () => {
  const wheel = (size, version) => {
    const lib = library([unit(TWO, [{ name: 'gemm', size }])]);
    const record = `p-${version}.dist-info/RECORD`;
    return { 'p.whl': zip({ 'p/libp.so': lib, 'p/libp.so.1': lib, 'p/sse/libp.so': lib, [record]: 'x'.repeat(size) }) };
  };
  const comment = await commentOn(wheel(4096, '1.0'), wheel(16_384, '1.1'));
  const rows = comment.match(/^\| `[^|]*/gm);
  expect(rows).toHaveLength(2);
  expect(rows).toContainEqual(expect.stringMatching(/libp.* and 2 more files/));
  expect(rows.join()).not.toContain('RECORD');
});

test.each([
  ['VGPRs', { vgprs: 32 }, { vgprs: 250 }],
  ['a few bytes', { size: 20_000 }, { size: 20_004 }],
])('"no change" is not said when %s changed', async (_, before, after) => {
  const kernel = (fields) => one(TWO, [{ name: 'k', ...fields }]);
  expect(await commentOn(kernel(before), kernel(after))).not.toContain('no change');
  expect(await commentOn(kernel(before), kernel(before))).toContain('no change');
});

test('a unit with no source file is named by a kernel', async () => {
  const comment = await commentOn(
    { 'a.so': libraryOf({ gemm: TWO, axpy: TWO }) },
    { 'a.so': libraryOf({ gemm: TWO, axpy: ['gfx942'] }) },
  );
  expect(comment.split('\n')[0]).toContain('`axpy` lost gfx1100');
});

describe('the edit that is offered covers its finding and no other', () => {
  const NARROW = libraryOf({ gemm: ['gfx942'] });
  test.each([
    ['the top folder', { 'k.co': codeObject('gfx942') }, { 'b.so': NARROW }],
    [
      'the top folder of a package',
      { 'p-1.0.whl': zip({ 'k.co': codeObject('gfx942') }) },
      { 'p-1.0.whl': zip({ 'k.co': codeObject('gfx942'), 'b.so': NARROW }) },
    ],
    ['one of two namesakes', { 'x/a.so': NARROW, 'y/a.so': GOOD }, { 'y/a.so': NARROW }],
    [
      'a folder under a version',
      under('rocblas/4.4/library', t.lazy(['gfx942'])),
      under('other/library', t.lazy(['gfx942'])),
    ],
  ])('%s', async (_, tree, more) => {
    const folder = folderWith({ ...tree, 'lib/libwhole.so': GOOD });
    const args = ['scan', '.', '--targets', TWO.join()];
    applyEdit(folder, await markdown(folder, ...args));
    expect((await reportOf(folder, args)).passed).toBe(true);
    writeTree(folder, more);
    const { findings } = await reportOf(folder, args);
    expect(findings.filter(({ severity }) => severity === 'error')).toHaveLength(1);
  });
});

test.each([
  ['libraries that share no target', { 'a.so': libraryOf({ k: ['gfx942'] }), 'b.so': libraryOf({ k: ['gfx1100'] }) }],
  ['a split library without its archives', { 'a.so': GOOD, 'lib/libdemo.so': splitLibrary([0]) }],
])('the config that is offered for %s passes', async (_, tree) => {
  const folder = folderWith(tree);
  const [offered] = /^targets:(.+\n)+?(?=`{3})/m.exec(await markdown(folder, 'scan', '.'));
  writeTree(folder, { '.github/fatcheck.yml': offered });
  expect(await reportOf(folder, ['scan', '.'])).toMatchObject({ passed: true, settings: { targets: TWO.toSorted() } });
});
