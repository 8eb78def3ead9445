// Layouts and changes as projects really have them, where a loss is easy to miss or to invent.
import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import {
  bundle,
  ccob,
  codeObject,
  cudaLibrary,
  cudaUnit,
  entryId,
  gzip,
  cubin,
  fatbin,
  hostOnly,
  overwrite,
  resealTar,
  kpack,
  splitLibrary,
  tar,
  zip,
} from './support/build/index.js';
import { diff, expectRefusal, folderWith, reportOf, run, scan, sides } from './support/cli.js';
import { findingsOf, alarmsOf } from './support/report.js';
import { GOOD, libraryOf, tensileFiles, TWO, UNEVEN } from './support/samples.js';

const CDNA = ['gfx942'];
const LIST = ['--targets', TWO.join()];
const cuda = (...targets) => cudaLibrary([cudaUnit(targets, ['gemm'])]);
const archive = (target, ...libraries) =>
  kpack(libraries.map((library) => ({ library, target, image: codeObject(target, ['gemm']) })));

describe('pairing', () => {
  test.each([
    [
      'members of renamed packages that differ only in a number',
      { 'old.tar': tar({ 'cuda_v12/a.so': GOOD, 'cuda_v13/a.so': GOOD }) },
      { 'new.tar': tar({ 'cuda_v12/a.so': libraryOf({ gemm: CDNA }), 'cuda_v13/a.so': GOOD }) },
      ['lost-target new.tar!/cuda_v12/a.so gfx1100'],
    ],
    [
      'a new sibling with a higher number',
      { 'hdim_64.so.1': GOOD },
      { 'hdim_64.so.2': libraryOf({ gemm: CDNA }), 'hdim_256.so.2': GOOD },
      ['lost-target hdim_64.so.2 gfx1100'],
    ],
    [
      'wheels for two Pythons that become manylinux',
      { 'p-1-cp311-linux_x86_64.whl': zip({ 'a.so': GOOD }), 'p-1-cp312-linux_x86_64.whl': zip({ 'a.so': GOOD }) },
      {
        'p-2-cp311-manylinux_2_28_x86_64.whl': zip({ 'a.so': libraryOf({ gemm: CDNA }) }),
        'p-2-cp312-manylinux_2_28_x86_64.whl': zip({ 'a.so': GOOD }),
      },
      ['lost-target p-2-cp311-manylinux_2_28_x86_64.whl!/a.so gfx1100'],
    ],
    [
      'Tensile folders under another top folder',
      {
        ...tensileFiles('out/rocblas/library', 'gfx942'),
        ...tensileFiles('out/rocblas/library', 'gfx1100'),
        ...tensileFiles('out/hipblaslt/library', 'gfx1100'),
      },
      { ...tensileFiles('rocblas/library', 'gfx942'), ...tensileFiles('hipblaslt/library', 'gfx1100') },
      ['lost-target rocblas/library gfx1100'],
    ],
    [
      'a single file that is now compressed',
      { 'a.so': libraryOf({ gemm: TWO, axpy: TWO }) },
      { 'c.so.gz': gzip(UNEVEN) },
      ['lost-target c.so.gz!/c.so gfx1100'],
    ],
    [
      'libraries for two data types',
      { 'keep.so': GOOD, 'libgemm_f16.so': libraryOf({ half: TWO }) },
      { 'keep.so': GOOD, 'libgemm_f32.so': libraryOf({ single: CDNA }) },
      ['removed-file libgemm_f16.so', 'uneven-targets libgemm_f32.so gfx1100'],
    ],
    [
      'unrelated files of one name',
      { 'keep.so': GOOD, 'foo/_C.so': GOOD },
      { 'keep.so': GOOD, 'bar/_C.so': libraryOf({ other: CDNA }) },
      ['removed-file foo/_C.so', 'uneven-targets bar/_C.so gfx1100'],
    ],
  ])('%s', async (_, base, head, expected) => {
    expect(alarmsOf(await diff(base, head))).toEqual(expected);
  });
});

test.each([
  [['sm_90', 'compute_90'], ['sm_90', 'sm_100', 'compute_100'], []],
  [
    ['sm_90', 'compute_90'],
    ['sm_90', 'sm_120', 'compute_120'],
    ['sm_100', 'sm_103', 'sm_107'],
  ],
  [['sm_90', 'compute_90'], ['sm_90'], ['compute_90']],
  [['sm_120'], ['sm_120a'], ['sm_121']],
])('going from %j to %j loses %j', async (before, after, lost) => {
  expect(alarmsOf(await diff({ 'a.so': cuda(...before) }, { 'a.so': cuda(...after) }))).toEqual(
    lost.map((target) => `lost-target a.so ${target}`),
  );
});

test('fail-on new does not take a fresh gap for the old one that was removed', async () => {
  const [base, head] = [libraryOf({ old: CDNA, gemm: TWO }), libraryOf({ gemm: CDNA, axpy: TWO })];
  expect((await diff({ 'a.so': base }, { 'a.so': head }, ...LIST, '--fail-on', 'new')).passed).toBe(false);
});

test('a spill is seen when a processor is split into its modes', async () => {
  const spilling = (target, vgprSpills) => codeObject(target, [{ name: 'gemm', vgprSpills }]);
  const report = await diff(
    { 'a.hsaco': spilling('gfx942', 0) },
    { 'a.hsaco': spilling('gfx942:xnack-', 90) },
    '--targets',
    'gfx942',
  );
  expect(findingsOf(report)).toEqual(['lost-target ./ gfx942:xnack+', 'register-spill ./ gfx942:xnack-']);
});

describe('split and per-GPU packages', () => {
  const HOST = { 'lib/libdemo.so': splitLibrary([0]) };
  const ARCHIVE = { '.kpack/demo_lib_gfx942.kpack': archive('gfx942', 'lib/libdemo.so') };

  test('Tensile folders in device wheels are judged together, and in other wheels apart', async () => {
    const wheels = (nameOf) =>
      Object.fromEntries(TWO.map((target, index) => [nameOf(target, index), zip(tensileFiles('library', target))]));
    expect(
      alarmsOf(
        await scan(
          wheels((target) => `device_${target}-7.0.whl`),
          ...LIST,
        ),
      ),
    ).toEqual([]);
    expect(
      alarmsOf(
        await scan(
          wheels((_, index) => `p-cp31${index}.whl`),
          ...LIST,
        ),
      ),
    ).toHaveLength(2);
  });

  test("excluding a split binary excludes its entries in others' archives", async () => {
    const tree = {
      ...HOST,
      'test/bench': splitLibrary([0], { library: 'test/bench' }),
      '.kpack/demo_lib_gfx942.kpack': archive('gfx942', 'lib/libdemo.so', 'test/bench'),
      '.kpack/demo_lib_gfx1100.kpack': archive('gfx1100', 'lib/libdemo.so'),
    };
    expect(alarmsOf(await scan(tree, ...LIST))).toEqual(['missing-target test/bench gfx1100']);
    expect(alarmsOf(await scan(tree, ...LIST, '--exclude', '**/test/**'))).toEqual([]);
  });

  test('archives do not stand in for a library that is gone or has no GPU code', async () => {
    const base = { ...HOST, ...ARCHIVE };
    expect(alarmsOf(await diff(base, { ...ARCHIVE, 'other.so': hostOnly() }))).toEqual(['removed-file lib/libdemo.so']);
    expect(alarmsOf(await diff(base, { ...ARCHIVE, 'lib/libdemo.so': hostOnly() }))).toEqual([
      'lost-target lib/libdemo.so gfx942',
    ]);
  });

  test('a damaged archive hides no gap for another target', async () => {
    const cut = archive('gfx950', 'lib/libdemo.so').subarray(0, -20);
    const report = await scan(
      { ...HOST, ...ARCHIVE, '.kpack/demo_lib_gfx950.kpack': cut },
      '--targets',
      'gfx942,gfx950,gfx1100',
    );
    expect(alarmsOf(report)).toEqual([
      'corrupt-file .kpack/demo_lib_gfx950.kpack',
      'missing-target lib/libdemo.so gfx1100',
    ]);
  });

  test("external AMD code does not hide the loss of NVIDIA's", async () => {
    expect(
      alarmsOf(await diff({ ...HOST, 'a.so': GOOD, 'cu.so': cuda('sm_90') }, { ...HOST, 'a.so': GOOD })),
    ).toContain('lost-target . sm_90');
  });
});

test('a wrong entry ID in a Tensile file is one finding', async () => {
  const file = ccob(bundle([[entryId('gfx1100'), codeObject('gfx942')]]));
  expect(alarmsOf(await scan({ 'T_gfx942.co': file }, '--targets', 'gfx942'))).toEqual([
    'target-mismatch T_gfx942.co gfx1100',
  ]);
});

test('a cubin for another SM than its entry names is a mismatch', async () => {
  const report = await scan({ 'a.fatbin': fatbin([{ target: 'sm_90', image: cubin('sm_80') }]) });
  expect(alarmsOf(report)).toEqual(['target-mismatch a.fatbin sm_90']);
});

test('a cubin without a section table is damaged', async () => {
  const report = await scan({ 'a.cubin': overwrite(cubin('sm_80'), 40, Buffer.alloc(8)) });
  expect(alarmsOf(report)).toEqual(['corrupt-image a.cubin']);
});

test('a folder in a tar may declare a size', async () => {
  const archive = resealTar(overwrite(tar({ 'lib/': '', 'lib/a.so': GOOD }), 124, '00000000377'));
  const report = await scan({ 'p.tar': archive }, ...LIST);
  expect(report).toMatchObject({ findings: [], files: [{ path: 'p.tar' }, { path: 'p.tar!/lib/a.so' }] });
});

test("a tar that is cut after a long name's record is cut short", async () => {
  const whole = tar({ 'a.so': GOOD, [`${'long/'.repeat(25)}b.so`]: GOOD });
  const cut = whole.subarray(0, whole.indexOf('././@LongLink') + 1024);
  expect(alarmsOf(await scan({ 'p.tar': cut }))).toEqual(['corrupt-file p.tar']);
});

test('a waived unreadable file does not let a CPU build pass', async () => {
  const config = 'waivers: [{ rule: unsupported-format, reason: only text }]';
  const report = await scan({ 'a.so': hostOnly(), 'notes.lz': 'LZIP\x01', '.github/fatcheck.yml': config });
  expect(report.passed).toBe(false);
  expect(alarmsOf(report)).toContain('no-device-code .');
});

describe('overrides', () => {
  test('a new order that asks less is shown', async () => {
    const overrides = ['{ path: "**", coverage: any-bundle }', '{ path: a.so, coverage: every-bundle }'];
    const config = (list) => `targets: ${TWO.join()}\noverrides: [${list.join(', ')}]`;
    const folder = folderWith({
      'a.so': UNEVEN,
      'old.yml': config(overrides),
      'new.yml': config(overrides.toReversed()),
    });
    await run(folder, ['scan', 'a.so', '--config', 'old.yml', '--format', 'json', '--output', 'base.json']);
    const { comparison } = await reportOf(folder, ['scan', 'a.so', '--config', 'new.yml', '--base', 'base.json']);
    expect(comparison.loosened).toEqual([expect.stringContaining('`a.so`')]);
  });

  test('a member narrows its generic, and a path that matches nothing is pointed out', async () => {
    const config = 'targets: gfx11-generic\noverrides: [{ path: a.so, targets: gfx1100 }, { path: typo, max-size: 1 }]';
    const report = await scan({ 'a.so': libraryOf({ gemm: CDNA }), '.github/fatcheck.yml': config });
    expect(alarmsOf(report)).toEqual(['missing-target a.so gfx1100']);
    expect(report.notes).toEqual([expect.stringContaining('`typo`')]);
  });
});

describe('what the user reads', () => {
  const markdown = async (tree, ...flags) =>
    (await run(folderWith(tree), ['scan', '.', '--format', 'markdown', ...flags])).stdout;

  test('gaps in different units each name their own kernel', async () => {
    const comment = await markdown({ 'a.so': libraryOf({ gemm: CDNA, axpy: ['gfx1100'], dot: TWO }) }, ...LIST);
    expect(comment).toMatch(/no code for gfx942\.\*\* `axpy/);
    expect(comment).toMatch(/no code for gfx1100\.\*\* `gemm/);
  });

  test('the config to paste asks each file for what it has', async () => {
    const tree = { 'a.so': libraryOf({ gemm: ['gfx11-generic'] }), ...tensileFiles('library', 'gfx1100') };
    expect(await markdown(tree)).toMatch(
      /^targets: gfx1100;gfx1101;.*\noverrides:\n {2}- path: '\*\*\/library'\n {4}targets: gfx1100$/m,
    );
  });

  test('a base without GPU code checks no coverage', async () => {
    const { stdout } = await run(sides({ 'a.so': hostOnly() }, { 'a.so': GOOD }), [
      'diff',
      'base',
      'head',
      '--format',
      'markdown',
    ]);
    expect(stdout).toMatch(/^### ⚠️.*coverage not checked/);
  });

  test('the page holds no workflow command', async () => {
    const { stdout } = await run(folderWith({ '##[error]a.so': GOOD }), ['scan', '.', '--format', 'html']);
    expect(stdout).toContain('[error]a.so');
    expect(stdout).not.toContain('##[');
  });

  test('a family that is not known is not corrected to one GPU', async () => {
    const result = await run(folderWith({ 'a.so': GOOD }), ['scan', '.', '--targets', 'gfx11xx']);
    expectRefusal(result, 'gfx11xx');
    expect(result.stderr).not.toContain('"gfx1100"');
  });

  test('colour comes only when it is asked for, and changes no word', async () => {
    const folder = folderWith({ 'a.so': UNEVEN });
    const text = async (env) => (await run(folder, ['scan', '.', ...LIST], { env })).stdout;
    const [plain, coloured] = [await text({}), await text({ FORCE_COLOR: '1' })];
    expect(coloured).toContain('\x1b[31merror');
    expect(stripVTControlCharacters(coloured)).toBe(plain);
    expect(await text({ FORCE_COLOR: '1', NO_COLOR: '1' })).toBe(plain);
  });

  test('a folder given as --base points to diff', async () => {
    expectRefusal(await run(folderWith({ 'a.so': GOOD }), ['scan', '.', '--base', '.']), 'fatcheck diff');
  });
});
