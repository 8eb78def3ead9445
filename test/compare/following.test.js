// One answer per GPU, whatever the files are called and however they are packed.
import { describe, expect, test } from 'vitest';
import { aks2 } from '../support/build/aotriton.js';
import {
  bundle,
  ccob,
  codeObject,
  concat,
  cudaLibrary,
  cudaUnit,
  entryId,
  flip,
  hostOnly,
  library,
  splitLibrary,
  tar,
  unit,
  zeros,
  zip,
} from '../support/build/index.js';
import { diff, folderWith, reportOf, run, sides } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { checkInProcess } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';
import { alarmsOf } from '../support/report.js';
import { codeObjects, GOOD, libraryOf, tensileFiles, TWO } from '../support/samples.js';

const CDNA = ['gfx942'];
const WHOLE = { 'liba.so': libraryOf({ gemm: TWO, attend: TWO }) };
const split = (targets) => ({ 'liba.so': GOOD, 'libb.so': libraryOf({ attend: targets }) });
const gravesOf = ({ findings }) => findings.map(({ severity, rule, path }) => `${severity} ${rule} ${path}`);
const textOf = async (base, head, ...flags) =>
  (await run(sides(base, head), ['diff', 'base', 'head', ...flags])).stdout;

describe('a kernel that moves', () => {
  test('to a library for fewer GPUs is lost, and the message names both places', async () => {
    const { findings } = await diff(WHOLE, split(CDNA));
    expect(findings).toMatchObject([
      { rule: 'lost-target', path: 'libb.so', target: 'gfx1100', message: expect.stringMatching(/liba\.so/) },
    ]);
  });

  test.each(['liba.so', 'libb.so'])('is waived by the path %s', async (path) => {
    const report = await checkInProcess(split(CDNA), { waivers: [{ rule: 'lost-target', path, reason: 'r' }] }, WHOLE);
    expect(report.passed).toBe(true);
  });

  test('with its GPUs is no finding, no added or removed kernel, and no changed code', async () => {
    const { findings, comparison } = await diff(WHOLE, split(TWO));
    expect({ findings, ...comparison }).toMatchObject({ findings: [], kernels: [], changedTargets: [] });
  });

  test('may leave a library with no GPU code behind', async () => {
    expect((await diff({ 'liba.so': GOOD }, { 'liba.so': hostOnly(), 'libgpu.so': GOOD })).findings).toEqual([]);
  });
});

test.each([
  ['a deleted source file', WHOLE, { 'liba.so': GOOD }, []],
  ['a library that is left out', split(TWO), { 'liba.so': GOOD }, ['error removed-file libb.so']],
  [
    'one Python of two',
    { 'cp311/_C.so': GOOD, 'cp312/_C.so': GOOD },
    { 'cp312/_C.so': GOOD },
    ['warning removed-file cp311/_C.so'],
  ],
  ['a new library for fewer GPUs', { 'liba.so': GOOD }, split(CDNA), ['warning uneven-targets libb.so']],
  [
    "a loss beside last week's wheel",
    { 'p-1.0.whl': zip({ 'a.so': GOOD }) },
    { 'p-1.0.whl': zip({ 'a.so': GOOD }), 'p-1.1.whl': zip({ 'a.so': libraryOf({ gemm: CDNA }) }) },
    ['error lost-target p-1.1.whl!/a.so'],
  ],
  [
    'a kernel that moves and gains a parameter',
    { 'liba.so': libraryOf({ gemm: TWO, _Z4normPf: TWO }) },
    { 'liba.so': GOOD, 'libb.so': libraryOf({ _Z4normPfi: CDNA }) },
    ['error lost-target libb.so'],
  ],
  [
    'a loss under a branch name',
    { 'p-main.whl': zip({ 'a.so': GOOD }), 'keep.so': libraryOf({ other: TWO }) },
    { 'p-fix-typo.whl': zip({ 'a.so': libraryOf({ gemm: CDNA }) }), 'keep.so': libraryOf({ other: TWO }) },
    ['error lost-target p-fix-typo.whl!/a.so'],
  ],
  [
    'the last of two members with one path',
    { 'p.tar': tar({ 'a.so': GOOD }) },
    {
      'p.tar': tar([
        ['a.so', GOOD],
        ['a.so', libraryOf({ gemm: CDNA })],
      ]),
    },
    ['error lost-target p.tar!/a.so'],
  ],
])('%s', async (_, base, head, expected) => {
  expect(gravesOf(await diff(base, head))).toEqual(expected);
});

test('losing the `a` of a listed GPU is a warning, and a first list says what it leaves out', async () => {
  const cuda = (...targets) => ({ 'a.so': cudaLibrary([cudaUnit(targets, ['gemm'])]) });
  const base = await checkInProcess(cuda('sm_80', 'sm_90a'));
  const report = fatcheck.check({ files: (await checkInProcess(cuda('sm_90'))).files }, { targets: ['sm_90'] }, base);
  expect(alarmsOf(report)).toEqual(['runtime-hazard a.so sm_90a']);
  expect(report.comparison.loosened).toEqual([expect.stringContaining('leaves out sm_80')]);
});

test('when a processor keeps one mode, the other is what is lost', async () => {
  const { findings } = await diff(
    { 'a.so': libraryOf({ k: ['gfx90a'] }) },
    { 'a.so': libraryOf({ k: ['gfx90a:xnack-'] }) },
  );
  expect(findings).toMatchObject([{ target: 'gfx90a:xnack+', message: expect.stringContaining('with xnack on') }]);
});

test('a kernel that only traps on one GPU is a warning at any size', async () => {
  const report = await diff({ 'a.so': fixture('loading/plain.so') }, { 'a.so': fixture('loading/traps.so') });
  expect(report.findings).toMatchObject([{ rule: 'missing-kernel', severity: 'warning', target: 'gfx1100' }]);
});

test.each([
  ['that has more kernels too', 'p-1.1+rocm6.whl', libraryOf({ 'gemm axpy dot': CDNA }), 1],
  ['that fell back to the CPU', 'p-1.1+rocm6.whl', hostOnly(), 2],
  ['that is meant for the CPU', 'p-1.0.whl', hostOnly(), 0],
  ['with a short hash', 'p-1.0+rocm6.gdef456.whl', libraryOf({ gemm: CDNA }), 1],
])('a second wheel %s', async (_, name, content, count) => {
  const old = { 'p-1.0+rocm6.whl': zip({ 'a.so': GOOD }) };
  const { findings } = await diff(old, { ...old, [name]: zip({ 'a.so': content }) });
  expect(findings).toMatchObject(Array(count).fill({ rule: 'lost-target', path: expect.stringContaining(name) }));
});

test('an empty kernel for gfx1250 is known by its prologue', async () => {
  const [base, head] = ['plain', 'traps'].map((name) => ({ 'a.so': fixture(`loading/${name}-gfx1250.so`) }));
  expect((await diff(base, head)).findings).toMatchObject([{ rule: 'missing-kernel', target: 'gfx1250' }]);
});

test("a new wheel is found beside last week's when base is the report of another folder", async () => {
  const old = { 'p-1.0.whl': zip({ 'a.so': GOOD }) };
  const folder = sides(old, { ...old, 'p-1.1.whl': zip({ 'a.so': libraryOf({ gemm: CDNA }) }) });
  await run(folder, ['scan', 'base', '--format', 'json', '--output', 'base.json']);
  expect(gravesOf(await reportOf(folder, ['scan', 'head', '--base', 'base.json']))).toEqual([
    'error lost-target head/p-1.1.whl!/a.so',
  ]);
});

test('a kernel that moves into a narrow unit is the one that is named, and its code is not called the same', async () => {
  const base = { 'a.so': libraryOf({ p: TWO, 'q tile': TWO, r: CDNA }) };
  const text = await textOf(base, { 'a.so': libraryOf({ p: TWO, q: TWO, 'r tile': CDNA }) });
  expect(text).toMatch(/lost gfx1100\. `tile` will not launch/);
  expect(text).not.toContain('is the same');
});

test('a second damaged bundle in a damaged file is new', async () => {
  const [a, b] = ['a', 'b'].map((name) => ccob(unit(TWO, [name])));
  const broken = (bytes) => flip(bytes, bytes.length - 20);
  const [one, two] = [
    [broken(a), b],
    [broken(a), broken(b)],
  ].map((bundles) => ({ 'a.so': library(bundles) }));
  expect((await diff(one, one, '--fail-on', 'new')).passed).toBe(true);
  expect((await diff(one, two, '--fail-on', 'new')).passed).toBe(false);
});

describe('rocBLAS and its Tensile folder', () => {
  const host = {
    'lib/librocblas.so.4': library([unit(CDNA, ['axpy'])], {
      before: [{ name: '.rodata', data: 'ROCBLAS_TENSILE_LIBPATH\0' }],
    }),
  };
  const beside = { ...host, ...tensileFiles('lib/rocblas/library', 'gfx942') };

  test('without it, the code is elsewhere', async () => {
    expect(gravesOf(await checkInProcess(host))).toEqual(['notice external-code lib/librocblas.so.4']);
    expect(gravesOf(await checkInProcess(host, { targets: CDNA }))).toEqual([
      'error external-code lib/librocblas.so.4',
    ]);
    expect((await diff(beside, host)).passed).toBe(false);
  });

  test('it may move under a version, and not away', async () => {
    expect(alarmsOf(await diff(beside, { ...host, ...tensileFiles('lib/rocblas/4.4.1/library', 'gfx942') }))).toEqual(
      [],
    );
    expect(alarmsOf(await diff(beside, { ...host, ...tensileFiles('share/rocblas/library', 'gfx942') }))).toEqual([
      'missing-file lib/librocblas.so.4',
    ]);
  });
});

test.each([
  ['k/gfx942/deep/gemm.co', ['target-mismatch k/gfx942/deep/gemm.co gfx942']],
  ['k/gfx942/gemm_gfx1100.co', []],
  ['k/gfx942/gfx1100/gemm.co', []],
])('gfx1100 code at %s', async (path, expected) => {
  expect(alarmsOf(await checkInProcess({ [path]: codeObject('gfx1100') }))).toEqual(expected);
});

test('two scanned folders of one name stay apart', async () => {
  const folder = folderWith({
    ...codeObjects('a/lib', 'gfx942'),
    ...codeObjects('b/lib', 'gfx1100'),
    'here/.keep': '',
  });
  const { findings } = await reportOf(`${folder}/here`, ['scan', '../a/lib', '../b/lib', '--targets', TWO.join()]);
  expect(findings.map(({ rule, target }) => `${rule} ${target}`).sort()).toEqual([
    'missing-target gfx1100',
    'missing-target gfx942',
  ]);
});

describe('optional kernels', () => {
  const packs = (name) =>
    Object.fromEntries(
      TWO.map((gpu) => [
        `aotriton.images/amd-${gpu}/flash/${name}/k.aks2`,
        aks2({ [`k--Arch_${gpu}`]: codeObject(gpu) }),
      ]),
    );

  test('a tree of only packs has no NVIDIA code', async () => {
    expect(alarmsOf(await checkInProcess(packs('fwd'), { targets: ['sm_90'] }))).toContain('missing-target . sm_90');
  });

  test('packs that vanish for every GPU at once are a warning', async () => {
    const { findings } = await diff({ ...packs('fwd'), ...packs('bwd') }, packs('fwd'));
    expect(new Set(findings.map(({ rule, severity }) => `${severity} ${rule}`))).toEqual(
      new Set(['warning removed-file']),
    );
  });
});

test('a split library without its archives is not said to have lost nothing', async () => {
  const tree = { 'lib/libdemo.so': splitLibrary([0]) };
  expect(await textOf(tree, tree)).toMatch(/^Passed: code in kpack archives not compared/m);
});

test.each([
  ['zeros', concat(zeros(5000))],
  ['an error page', '<!DOCTYPE html><title>404</title>'],
  ['nothing', ''],
])('a named library that holds %s is damaged', async (_, content) => {
  const folder = folderWith({ 'a.so': GOOD, 'b.so': content });
  expect(alarmsOf(await reportOf(folder, ['scan', 'a.so', 'b.so']))).toEqual(['corrupt-file b.so']);
  expect(alarmsOf(await reportOf(folder, ['scan', '.']))).toEqual(['not-inspected b.so']);
});

test('a kernel that only one image loses is missing, also after it has moved', async () => {
  const guarded = bundle([
    [entryId('gfx942'), codeObject('gfx942', ['attend', 'more'])],
    [entryId('gfx1100'), codeObject('gfx1100', ['more'])],
  ]);
  expect(gravesOf(await diff(WHOLE, { 'liba.so': GOOD, 'libb.so': library([guarded]) }))).toEqual([
    'error missing-kernel libb.so',
  ]);
});
