// Verdicts that turn on copies, templates, splits, second packages and lists.
import { describe, expect, test } from 'vitest';
import { cudaLibrary, cudaUnit, hostOnly, zeros, zip } from '../support/build/index.js';
import { diff, reportOf, run, sides } from '../support/cli.js';
import { alarmsOf } from '../support/report.js';
import { libraryOf, TWO } from '../support/samples.js';

const CDNA = ['gfx942'];
const RDNA = ['gfx1100'];
const THREE = [...TWO, 'gfx1201'];
const CORE = { 'libcore.so': libraryOf({ 'gemm empty': TWO, 'rope empty': TWO }) };
const cuda = (...targets) => ({ 'libfa.so': cudaLibrary([cudaUnit(targets, ['attend'])]) });
const gravesOf = ({ findings }) =>
  findings.flatMap(({ severity, rule, cause, target }) =>
    severity === 'notice' ? [] : [severity, cause ?? rule, target].filter(Boolean).join(' '),
  );

test.each([
  [
    'a library is left out, and only its template has a copy',
    { ...CORE, 'libsort.so': libraryOf({ 'sort topk empty': TWO }) },
    CORE,
    ['error removed-file'],
  ],
  [
    'a library is left out, and all its kernels have a copy',
    { ...CORE, 'libcopy.so': libraryOf({ 'gemm empty': TWO }) },
    CORE,
    ['warning removed-file'],
  ],
  [
    'a library loses all GPU code, though its kernels have a copy',
    { ...CORE, 'libcopy.so': CORE['libcore.so'] },
    { ...CORE, 'libcopy.so': hostOnly() },
    ['error lost-target gfx942', 'error lost-target gfx1100'],
  ],
  [
    'a library is split by GPU',
    CORE,
    {
      'libcore_cdna.so': libraryOf({ 'gemm empty': CDNA, 'rope empty': CDNA }),
      'libcore_rdna.so': libraryOf({ 'gemm empty': RDNA, 'rope empty': RDNA }),
    },
    [],
  ],
  ['sm_90a becomes sm_90', cuda('sm_80', 'sm_90a'), cuda('sm_80', 'sm_90'), ['warning arch-specific sm_90a']],
  [
    "GPU code moves from a Python's wheel to one for any Python",
    { 'p-1+rocm7.0-cp312-linux.whl': zip({ ...CORE, 'libx.so': libraryOf({ x: TWO }) }) },
    {
      'p-2+rocm7.0-cp312-linux.whl': zip({ 'libx.so': libraryOf({ x: TWO }) }),
      'kernels-2+rocm7.0-py3-none.whl': zip({ 'libk.so': libraryOf({ 'gemm rope empty': TWO }) }),
    },
    [],
  ],
])('%s', async (_, base, head, expected) => {
  expect(gravesOf(await diff(base, head))).toEqual(expected);
});

test('a listed sm_90a still needs the suffix', async () => {
  const report = await diff(cuda('sm_90a'), cuda('sm_90'), '--targets', 'sm_90a');
  expect(alarmsOf(report)).toContain('missing-target libfa.so sm_90a');
});

test('the other files of a package that gains its first GPU code are not new', async () => {
  const tool = { 'bin/tool': hostOnly(), 'share/data.bin': zeros(200_000) };
  const { comparison } = await diff({ 'p-1.whl': zip(tool) }, { 'p-2.whl': zip({ ...tool, ...CORE }) });
  expect(comparison.installed.head - comparison.installed.base).toBe(CORE['libcore.so'].length);
});

describe('with a list', () => {
  const libraries = (a, b) => ({ 'liba.so': libraryOf({ a }), 'libb.so': libraryOf({ b }) });
  /** Checks against a report that was stored with `baseList`. */
  async function against(base, baseList, head, config) {
    const cwd = sides(base, head, { 'c.yml': config });
    await run(cwd, ['scan', 'base', '--targets', baseList.join(), '--format', 'json', '--output', 'base.json']);
    const args = ['scan', 'head', '--base', 'base.json', '--config', 'c.yml'];
    const { stdout } = await run(cwd, [...args, '--format', 'markdown']);
    return {
      graves: gravesOf(await reportOf(cwd, args)),
      rowOf: (gpu) => stdout.split('\n').find((line) => line.startsWith(`| ${gpu}`)),
    };
  }

  test('a GPU that was never listed is still guarded', async () => {
    const { graves, rowOf } = await against(
      libraries(THREE, THREE),
      TWO,
      libraries(THREE, TWO),
      `targets: ${TWO.join()}`,
    );
    expect(graves).toEqual(['error lost-target gfx1201']);
    expect(rowOf('gfx1201')).toContain('❌');
  });

  test('a GPU that leaves the list is given up, with its PTX', async () => {
    const { graves } = await against(
      cuda('sm_90', 'sm_100', 'compute_100'),
      ['sm_90', 'sm_100'],
      cuda('sm_90'),
      'targets: sm_90',
    );
    expect(graves).toEqual([]);
  });

  test('a GPU that an override gives up has no tick', async () => {
    const config = `targets: ${TWO.join()}\noverrides: [{ path: '**/libb.so', targets: gfx942 }]`;
    const { graves, rowOf } = await against(libraries(TWO, TWO), TWO, libraries(TWO, CDNA), config);
    expect(graves).toEqual([]);
    expect(rowOf('gfx1100')).toContain('| dropped in part |');
  });

  test('a generic target that one library lost has no tick', async () => {
    const generic = ['gfx11-generic'];
    const base = { 'liba.so': libraryOf({ a: generic, b: generic }) };
    const { rowOf } = await against(base, RDNA, { 'liba.so': libraryOf({ a: generic, b: RDNA }) }, 'targets: gfx1100');
    expect(rowOf('gfx11-generic')).toContain('❌');
  });
});
