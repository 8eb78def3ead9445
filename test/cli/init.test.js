import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { cudaLibrary, cudaUnit, flip, hostOnly, zip } from '../support/build/index.js';
import { expectRefusal, folderWith, reportOf, run } from '../support/cli.js';
import { alarmsOf } from '../support/report.js';
import { codeObjects, GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';
import { under } from '../support/tree.js';

const CONFIG = '.github/fatcheck.yml';
const CDNA = libraryOf({ mfma: ['gfx942'] });
const cuda = (...units) => cudaLibrary(units.map((targets, i) => cudaUnit(targets, [`k${i}`])));

/** Runs init on `first`, checks that it then passes, and gives the alarms for `later` under that config. */
async function guarded(first, later = first) {
  const folder = folderWith({ ...under('first', first), ...under('later', later) });
  const { exit, stdout } = await run(folder, ['init', 'first']);
  expect(exit, stdout).toBe(0);
  expect(alarmsOf(await reportOf(folder, ['scan', 'first']))).toEqual([]);
  const config = parse(readFileSync(join(folder, CONFIG), 'utf8'));
  return { stdout, config, alarms: alarmsOf(await reportOf(folder, ['scan', 'later'])) };
}

test('it names the products and the need, and prints a step that is YAML', async () => {
  const { stdout, config } = await guarded({ 'a.so': GOOD, 'b.so': cuda(['sm_90', 'compute_90']) });
  expect(stdout).toMatch(/gfx942 +MI300.*RX 7900.*sm_90 +H100\n.*B200 +through PTX.*Needs ROCm 7\.0/s);
  expect(parse(/^ +- uses:(.+\n)+/m.exec(stdout)[0])).toEqual([{ uses: 'OWNER/fatcheck@v1', with: { path: 'first' } }]);
  expect(config).toEqual({ targets: 'gfx942;gfx1100;sm_90;sm_100;sm_103;sm_107;sm_120;sm_121' });
});

test.each([
  ['one unit loses a GPU', { 'a.so': libraryOf({ gemm: TWO, axpy: TWO }) }, { 'a.so': UNEVEN }, ['later/a.so gfx1100']],
  [
    'the PTX goes',
    { 'a.so': cuda(['sm_120', 'sm_100', 'compute_90']) },
    { 'a.so': cuda(['sm_120', 'sm_100']) },
    ['later/a.so sm_90'],
  ],
  [
    'a mode goes',
    { 'a.so': libraryOf({ k: ['gfx90a:xnack-', 'gfx90a:xnack+'] }) },
    { 'a.so': libraryOf({ k: ['gfx90a:xnack-'] }) },
    ['later/a.so gfx90a:xnack+'],
  ],
  [
    'a generic becomes one GPU',
    { 'a.so': libraryOf({ k: ['gfx9-4-generic'] }) },
    { 'a.so': libraryOf({ k: ['gfx942'] }) },
    ['later/a.so gfx950'],
  ],
  [
    'a library with gaps loses a GPU',
    { 'a.so': cuda(['sm_75', 'sm_90'], ['sm_90']) },
    { 'a.so': cuda(['sm_90'], ['sm_90']) },
    ['later/a.so sm_75'],
  ],
  [
    'another library gets a gap',
    { 'a.so': GOOD, 'cdna.so': CDNA },
    { 'a.so': UNEVEN, 'cdna.so': CDNA },
    ['later/a.so gfx1100'],
  ],
  [
    'a library in a narrow folder gets a gap',
    { 'k/a.so': GOOD, ...codeObjects('k', 'gfx942') },
    { 'k/a.so': UNEVEN, ...codeObjects('k', 'gfx942') },
    ['later/k/a.so gfx1100'],
  ],
  [
    'only names change',
    { 'p-1.0.whl': zip({ 'p/a.so': GOOD, 'p/libcdna.so.1.0': CDNA, 'p/_C.cpython-311.so': UNEVEN }) },
    { 'p-1.1.whl': zip({ 'q/a.so': GOOD, 'q/lib/libcdna.so.2.3.1': CDNA, 'q/_C.cpython-313.so': UNEVEN }) },
    [],
  ],
  [
    'two versions of one library differ',
    { 'libk.so.1': CDNA, 'libk.so.2': GOOD },
    { 'libk.so.1': CDNA, 'libk.so.2': CDNA },
    ['later/libk.so.2 gfx1100'],
  ],
  [
    'wheels for two toolkits get a new version',
    { 'p-1.0+rocm6.4-cp312-linux.whl': zip({ 'a.so': CDNA }), 'p-1.0+rocm7.0-cp312-linux.whl': zip({ 'a.so': GOOD }) },
    { 'p-1.1+rocm6.4-cp312-linux.whl': zip({ 'a.so': CDNA }), 'p-1.1+rocm7.0-cp312-linux.whl': zip({ 'a.so': GOOD }) },
    [],
  ],
  [
    'a wheel for another Python joins those that share an override',
    { 'a.so': GOOD, 'p-1.0-cp311-linux.whl': zip({ 'b.so': CDNA }), 'p-1.0-cp312-linux.whl': zip({ 'b.so': CDNA }) },
    { 'a.so': GOOD, 'p-1.1-cp313-linux.whl': zip({ 'b.so': CDNA }) },
    [],
  ],
  [
    'folders have Chinese names',
    { '计算/a.so': CDNA, '图形/a.so': GOOD },
    { '计算/a.so': CDNA, '图形/a.so': CDNA },
    ['later/图形/a.so gfx1100'],
  ],
])('%s', async (_, first, later, missing) => {
  expect((await guarded(first, later)).alarms).toEqual(missing.map((each) => `missing-target ${each}`));
});

test("a file's name stays text", async () => {
  const { config } = await guarded({ 'a.so': GOOD, "x'\nfail-on: never\n# {[*.so": CDNA });
  expect(config).toEqual({
    targets: 'gfx942;gfx1100',
    overrides: [{ path: '**/x??fail-on: never?# \\{\\[*.so*', targets: 'gfx942' }],
  });
});

test.each([CONFIG, '.github/fatcheck.yaml'])('it leaves %s alone', async (name) => {
  const folder = folderWith({ 'a.so': GOOD, [name]: 'mine' });
  expectRefusal(await run(folder, ['init', '.']), name);
  expect(readFileSync(join(folder, name), 'utf8')).toBe('mine');
});

test.each([
  ['damage', flip(GOOD, 4200), 'the build has errors'],
  ['no GPU code', hostOnly(), 'no GPU code'],
  ['only stubs', cudaLibrary([cudaUnit(['sm_80'], [])]), 'has kernels'],
])('with %s it writes nothing', async (_, bytes, words) => {
  const folder = folderWith({ 'a.so': bytes });
  expect(await run(folder, ['init', '.'])).toMatchObject({ exit: 1, stdout: expect.stringContaining(words) });
  expect(existsSync(join(folder, '.github'))).toBe(false);
});

test('what is excluded stays so', async () => {
  const folder = folderWith({ 'a.so': GOOD, 'tests/bad.so': flip(GOOD, 4200) });
  expect((await run(folder, ['init', '.', '--exclude', '**/tests', '--config', 'c.yml'])).stdout).toContain(
    'config: c.yml',
  );
  expect((await reportOf(folder, ['scan', '.', '--config', 'c.yml'])).passed).toBe(true);
});

test.each([
  [['dist/demo-1.2.0-py3-none-linux_x86_64.whl'], 'dist/demo-*.whl'],
  [['dist/demo-1.2.0-cp311-none-any.whl', 'dist/demo-1.2.0-cp312-none-any.whl'], 'dist/demo-*.whl'],
])('the step for %s outlives this version and this folder', async (names, path) => {
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, zip({ 'a.so': GOOD })])));
  const { stdout } = await run(folder, ['init', ...names.map((name) => join(folder, name))]);
  expect(parse(/^ +- uses:(.+\n)+/m.exec(stdout)[0])[0].with).toEqual({ path });
});

test.each([
  ['ck_1.0-1_amd64.deb', 'ck_*_amd64.deb'],
  ['ck-1.0-1.el9.x86_64.rpm', 'ck-*.x86_64.rpm'],
  ['ck-1.0-hd09622_0.conda', 'ck-*.conda'],
])('the glob for %s outlives its revision', async (name, glob) => {
  expect((await run(folderWith({ [name]: zip({ 'a.so': GOOD }) }), ['init', name])).stdout).toContain(
    `path: ${glob}\n`,
  );
});
