import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ccob, codeObject, flip, library, unit, zip } from '../support/build/index.js';
import { lazy, shardName } from '../support/build/tensile.js';
import { expectRefusal, folderWith, run, scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { GOOD, TWO } from '../support/samples.js';
import { under } from '../support/tree.js';

const RDNA3 = ['gfx1100', 'gfx1101', 'gfx1102'];
const KERNELS = [
  { name: '_Z4gemmILi16EEvPf', size: 20_480 },
  { name: '_Z4gemmILi32EEvPf', size: 30_720, vgprSpills: 76, scratch: 304 },
  { name: '_Z4axpyPf', size: 10_240, sgprSpills: 900 },
  { name: 'fill', size: 1024 },
];
const BLAS = library([unit(TWO, KERNELS)]);

const explain = (tree, ...flags) => run(folderWith(tree), ['explain', '.', ...flags]);

/** The rows of the table whose header matches, split into cells. */
function table(text, header) {
  const lines = text.split('\n');
  const start = lines.findIndex((line) => header.test(line));
  expect(start, text).toBeGreaterThan(-1);
  return lines.slice(start + 1, lines.indexOf('', start)).map((line) => line.split(/ {2,}/));
}

function bytesIn(text) {
  return [...text.matchAll(/([\d.]+) (B|KiB)/g)].map(([, value, name]) => value * (name === 'B' ? 1 : 1024));
}

describe('where the bytes are', () => {
  test('each table adds up to the installed size', async () => {
    const members = { 'a.so': BLAS, 'b.so': GOOD, 'README.md': 'x'.repeat(5000), ...under('library', lazy()) };
    const installed = Object.values(members).reduce((total, { length }) => total + length, 0);
    const { exit, stdout } = await explain({ 'p.whl': zip(members) });
    expect(exit).toBe(0);
    expect(stdout).toMatch(new RegExp(`^${(installed / 1024).toFixed(1)} KiB installed, .* as shipped`));
    for (const header of [/^Component /, /^Kind /, /^Target /]) {
      const sizes = table(stdout, header).map(([, size]) => bytesIn(size)[0]);
      const total = sizes.reduce((a, b) => a + b);
      // Each cell is rounded to a tenth of a KiB.
      expect(Math.abs(total - installed)).toBeLessThan(52 * sizes.length);
    }
  });

  test('families come by size, and spills with VGPRs first', async () => {
    const { stdout } = await explain({ 'a.so': BLAS });
    expect(table(stdout, /^Family +Kernels/)).toEqual([
      ['gemm<…>', '2', '100.0 KiB', '82%'],
      ['axpy', '1', '20.0 KiB', '16%'],
      ['fill', '1', '2.0 KiB', '2%'],
    ]);
    expect(stdout).toContain('2 kernels spill registers, 1 of them VGPRs');
    expect(table(stdout, /^Family +Worst on/).map(([name, , ...rest]) => [name, ...rest.slice(0, 3)])).toEqual([
      ['gemm<…>', '1', '76', '0'],
      ['axpy', '1', '0', '900'],
    ]);
  });

  test('--target keeps what that GPU loads, in any mode or as generic code', async () => {
    const tree = { 'a.so': library([unit(['gfx90a:xnack+', 'gfx90a:xnack-', 'gfx11-generic'], KERNELS)]) };
    const codeFor = async (target) => table((await explain(tree, '--target', target)).stdout, /^Family +K/)[0][2];
    expect(await codeFor('MI250')).toBe('100.0 KiB');
    expect(await codeFor('gfx90a:xnack+')).toBe('50.0 KiB');
    expect(await codeFor('gfx1101')).toBe('50.0 KiB');
  });

  test.each(['gemm<32>', '_Z4gemmILi32'])('--kernel %s shows that instance alone', async (pattern) => {
    const { exit, stdout } = await explain({ 'a.so': BLAS }, '--kernel', pattern);
    expect(exit).toBe(0);
    expect(stdout).toMatch(/^void gemm<32>\(float\*\)\n {2}60.0 KiB; .*76 VGPR spills, 304 B of scratch/m);
    expect(stdout).not.toMatch(/gemm<16>|axpy/);
  });

  test('--kernel leaves out a long list of parameters, and keeps the template arguments', async () => {
    const tree = { 'a.so': library([unit(TWO, [`_Z4gemmILi32EEvPFvfE${'PKf'.repeat(12)}`])]) };
    expect((await explain(tree, '--kernel', 'gemm')).stdout).toContain('\nvoid gemm<32>(…)\n');
  });

  test('--kernel keeps the largest of many, and the one that spills', async () => {
    const kernels = Array.from({ length: 30 }, (_, i) => ({ name: `k${i}`, size: 64 + 4 * i, vgprSpills: +(i === 3) }));
    const { stdout } = await explain({ 'a.so': library([unit(TWO, kernels)]) }, '--kernel', '^k');
    expect(stdout.match(/^k\d+$/gm).join(' ')).toBe('k29 k28 k27 k26 k25 k24 k23 k22 k21 k20 k3');
  });

  test('a saved report, --exclude, --config, --jobs and --output change nothing else', async () => {
    const tree = { 'a.so': BLAS, 'b.so': GOOD };
    const { stdout } = await explain({ 'a.so': BLAS });
    const saved = JSON.stringify(await scan(tree));
    const folder = folderWith({ ...tree, saved, 'c.yml': 'exclude: [b.so]\nkernels: false' });
    expect((await run(folder, ['explain', 'saved', '--exclude', 'b.so'])).stdout).toBe(stdout);
    const flags = ['--config', 'c.yml', '--jobs', '1', '--output', 'out.txt'];
    expect(await run(folder, ['explain', 'a.so', 'b.so', ...flags])).toMatchObject({ exit: 0, stdout: '' });
    expect(readFileSync(join(folder, 'out.txt'), 'utf8')).toBe(stdout);
  });

  test('names cannot become workflow commands or terminal escapes', async () => {
    const name = '::error::a\n::error::b\x1b[2J##[error]c';
    const tree = { [`${name}.so`]: library([unit(TWO, [{ name, size: 9000, vgprSpills: 1 }])]), 'b.so': BLAS };
    for (const flags of [[], ['--kernel', 'error']]) {
      const { stdout } = await explain(tree, ...flags);
      expect(stdout).toContain('error::b');
      expect(stdout).not.toMatch(/^\s*::|##\[/m);
      expect(stdout).not.toContain('\x1b');
    }
  });
});

describe('what would save space', () => {
  const built = (name) => ({ 'lib.so.xz': fixture(`savings/${name}.so.xz`) });
  const sizeOf = async (name) => (await scanInProcess(built(name))).files.find(({ kind }) => kind === 'linked').size;
  const saidOf = async (name, step) => {
    const { stdout } = await explain(built(name));
    const line = stdout.split('\n').find((each) => each.includes(step));
    expect(line, stdout).toBeDefined();
    return line.trim().split('  ')[0];
  };

  test.each([
    ['Compress 1 bundle', 'plain', 'packed'],
    ['Build gfx11-generic for gfx1100, gfx1101 and gfx1102', 'plain', 'plain-generic'],
    ['Drop gfx1102', 'plain', 'plain-fewer'],
    ['Leave out GPU debug info', 'plain-debug', 'plain-host-debug'],
    ["Strip the host code's debug info", 'plain-host-debug', 'plain-stripped'],
  ])('"%s" in %s is within 15 percent of what Clang makes of it', async (step, before, after) => {
    const figures = bytesIn(await saidOf(before, step));
    expect(figures).toHaveLength(1);
    expect(Math.abs(figures[0] / ((await sizeOf(before)) - (await sizeOf(after))) - 1)).toBeLessThan(0.15);
  });

  test.each([
    ['Build gfx11-generic', 'packed', 'packed-generic'],
    ['Drop gfx1102', 'packed', 'packed-fewer'],
    ['Leave out GPU debug info', 'packed-debug', 'packed-host-debug'],
  ])('"%s" in %s is a range that holds what Clang makes of it', async (step, before, after) => {
    const said = await saidOf(before, step);
    const [least, most] = said.startsWith('up to') ? [0, ...bytesIn(said)] : bytesIn(said);
    const saved = (await sizeOf(before)) - (await sizeOf(after));
    expect(saved).toBeGreaterThanOrEqual(least);
    expect(saved).toBeLessThanOrEqual(most);
  });

  test('what compressing saves on debug info is told apart, and the two figures add up to the saving', async () => {
    const { stdout } = await explain(built('plain-debug'));
    const [code, debug] = bytesIn(/.*Compress 1 bundle\n.*\n.*debug info stays.*/.exec(stdout)[0]);
    const saved = (await sizeOf('plain-debug')) - (await sizeOf('packed-debug'));
    expect(Math.abs((code + debug) / saved - 1)).toBeLessThan(0.15);
  });

  test('a build that is compressed and generic already is not told to be', async () => {
    expect((await explain(built('packed-generic'))).stdout).not.toMatch(/Compress |Build gfx|debug/);
  });

  test('a Tensile folder gets no generic target, and its stray files are named', async () => {
    const stray = `${shardName('Z', 'gfx1100')}.co`;
    const folder = { ...lazy(RDNA3), [stray]: codeObject('gfx1100', [{ name: 'Cijk_old', size: 9000 }]) };
    const { stdout } = await explain(under('library', folder));
    expect(stdout).not.toContain('generic');
    expect(stdout).toContain(`${(folder[stray].length / 1024).toFixed(1)} KiB  Leave out 1 file that no index reaches`);
    expect(stdout).toContain(stray);
  });

  test('gfx906 keeps its own code', async () => {
    const { stdout } = await explain({ 'a.so': library([unit(['gfx900', 'gfx906', 'gfx908'], KERNELS)]) });
    expect(stdout).toContain('Drop gfx');
    expect(stdout).not.toContain('generic');
  });

  test.each([
    ['6.1', [/Not with min-rocm 6.1: Compress/, /Not with min-rocm 6.1: Build gfx11-generic/], /`--offload-compress/],
    ['6.2', [/`--offload-compress`.*FORMAT_VERSION=2/, /Not with min-rocm 6.2: Build/], /--offload-arch=gfx11/],
    ['7.0', [/`--offload-compress`/, /--offload-arch=gfx11-generic/], /Not with|FORMAT_VERSION/],
  ])('--min-rocm %s gets only steps that it loads', async (release, said, unsaid) => {
    const { stdout } = await explain({ 'a.so': library([unit(RDNA3, KERNELS)]) }, '--min-rocm', release);
    for (const pattern of said) expect(stdout).toMatch(pattern);
    expect(stdout).not.toMatch(unsaid);
  });
});

describe('what cannot be explained', () => {
  const damaged = library([flip(ccob(unit(['gfx90a'])), 24)]);

  test.each([
    [['--kernel', 'gemm('], /"gemm\(" is not a regular expression/],
    [['--kernel', 'gemm', '--no-kernels'], /--no-kernels/],
    [['--target', 'gfx90a'], /no code for gfx90a. It has gfx942 and gfx1100/],
    [['--target', 'gxf942'], /gxf942/],
    [['--format', 'json'], /--format is not an option/],
  ])('%j is refused', async (flags, words) => {
    expectRefusal(await explain({ 'a.so': BLAS }, ...flags), words);
  });

  test.each([
    ['damage', { 'a.so': BLAS, 'b.so': damaged }, [], 1, /gemm[^]*Not everything was read[^]*corrupt-bundle/],
    ['damage under --fail-on never', { 'b.so': damaged }, ['--fail-on', 'never'], 0, /corrupt-bundle/],
    ['damage that may hide the target', { 'b.so': damaged }, ['--target', 'gfx90a'], 1, /corrupt-bundle/],
    ['no GPU code', { 'a.so': fixture('libs/host-only.so') }, [], 1, /^error \[no-device-code/],
    ['code in absent archives', { 'a.so': fixture('kpack/lib/libdemo.so') }, [], 0, /external-code/],
    ['no kernel that matches', { 'a.so': BLAS }, ['--kernel', 'conv'], 1, /No kernel matches \/conv\//],
  ])('%s is said', async (_, tree, flags, exit, words) => {
    expect(await explain(tree, ...flags)).toMatchObject({ exit, stdout: expect.stringMatching(words) });
  });

  test('a report without kernels says so, and does not say that nothing spills', async () => {
    const folder = folderWith({ saved: JSON.stringify(await scan({ 'a.so': BLAS }, '--no-kernels')) });
    const { exit, stdout } = await run(folder, ['explain', 'saved']);
    expect(exit).toBe(0);
    expect(stdout).toMatch(/GPU code and data[^]*--offload-compress[^]*no kernel detail for a.so/);
    expect(stdout).not.toContain('spill');
  });
});
