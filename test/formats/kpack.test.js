import { describe, expect, test } from 'vitest';
import {
  ccob,
  codeObject,
  flip,
  gzip,
  kpack,
  library,
  noise,
  patch,
  splitLibrary,
  tar,
  unit,
  zip,
} from '../support/build/index.js';
import { diff, scan } from '../support/cli.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, findingsOf, imagesOf, rulesOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const LIST = ['--targets', TWO.join()];
const HOST = { 'lib/libdemo.so': splitLibrary([0, 1]) };

function archive(target, { indexes = [0, 1], library, ...options } = {}) {
  const entries = indexes.map((index) => ({ library, index, target, image: codeObject(target, [`kernel${index}`]) }));
  return { [`.kpack/demo_lib_${target}.kpack`]: kpack(entries, options) };
}

const ARCHIVES = { ...archive('gfx942'), ...archive('gfx1100') };

test.each([
  ['zstd archives', { ...HOST, ...ARCHIVES }],
  [
    'uncompressed archives',
    { ...HOST, ...archive('gfx942', { scheme: 'none' }), ...archive('gfx1100', { scheme: 'none' }) },
  ],
  ['a DLL', { 'bin/demo.dll': splitLibrary([0, 1], { format: 'pe' }), ...ARCHIVES }],
  [
    'a library with a bundle left over',
    { 'lib/libdemo.so': splitLibrary([0, 1], { leftover: ccob(unit(['gfx906'])) }), ...ARCHIVES },
  ],
  [
    'a DLL with bytes left over',
    { 'bin/demo.dll': splitLibrary([0, 1], { format: 'pe', leftover: noise(600) }), ...ARCHIVES },
  ],
  ['archives alone', ARCHIVES],
  [
    'a package for the host and one per target',
    { 'host.tar.gz': gzip(tar(HOST)), 'a.whl': zip(archive('gfx942')), 'b.whl': zip(archive('gfx1100')) },
  ],
  [
    'one archive for both targets',
    {
      ...HOST,
      '.kpack/demo_lib_gfx942.kpack': kpack(
        TWO.flatMap((target) => [0, 1].map((index) => ({ index, target, image: codeObject(target) }))),
      ),
    },
  ],
])('%s serve both targets', async (_, tree) => {
  const report = await scanInProcess(tree, TWO);
  expect(report.findings).toEqual([]);
  expect(
    imagesOf(report)
      .map(({ target }) => target)
      .sort(),
  ).toEqual(['gfx1100', 'gfx1100', 'gfx942', 'gfx942']);
});

test('archives for the two xnack modes add up', async () => {
  const tree = { ...HOST, ...archive('gfx90a:xnack+'), ...archive('gfx90a:xnack-') };
  expect((await scan(tree, '--targets', 'gfx90a gfx90a:xnack+')).findings).toEqual([]);
});

test.each([
  ['an absent archive', archive('gfx942'), { gfx1100: 2 }],
  [
    'an index that one archive lacks',
    { ...archive('gfx942'), ...archive('gfx1100', { indexes: [0] }) },
    { gfx1100: 1 },
  ],
  [
    'an index that all archives lack',
    { ...archive('gfx942', { indexes: [1] }), ...archive('gfx1100', { indexes: [1] }) },
    { gfx1100: 1, gfx942: 1 },
  ],
  [
    'an archive with code for another library only',
    { ...archive('gfx942'), '.kpack/demo_lib_gfx1100.kpack': kpack([]) },
    { gfx1100: 2 },
  ],
])('%s is a missing target of the library', async (_, archives, missing) => {
  const { findings } = await scan({ ...HOST, ...archives }, ...LIST);
  expect(findings.map(({ rule, path }) => `${rule} ${path}`)).toEqual(
    Object.keys(missing).map(() => 'missing-target lib/libdemo.so'),
  );
  expect(Object.fromEntries(findings.map(({ target, units }) => [target, units]))).toEqual(missing);
});

test('an index that all archives lack is reported with no list too', async () => {
  const report = await scan({ ...HOST, ...archive('gfx942', { indexes: [0] }) });
  expect(report.findings).toMatchObject([{ path: 'lib/libdemo.so', severity: expect.stringMatching(/error|warning/) }]);
});

test('an archive that the marker does not name is no help', async () => {
  const [bytes] = Object.values(archive('gfx1100'));
  const report = await scan({ ...HOST, ...archive('gfx942'), '.kpack/other_gfx1100.kpack': bytes }, ...LIST);
  expect(findingsOf(report)).toContain('missing-target lib/libdemo.so gfx1100');
});

test('libraries that share archives are judged apart', async () => {
  const entry = (library, target) => ({ library, target, image: codeObject(target) });
  const tree = {
    'lib/liba.so': splitLibrary([0], { library: 'lib/liba.so' }),
    'lib/libb.so': splitLibrary([0], { library: 'lib/libb.so' }),
    '.kpack/demo_lib_gfx942.kpack': kpack([entry('lib/liba.so', 'gfx942'), entry('lib/libb.so', 'gfx942')]),
    '.kpack/demo_lib_gfx1100.kpack': kpack([entry('lib/liba.so', 'gfx1100')]),
  };
  expect(findingsOf(await scan(tree, ...LIST))).toEqual(['missing-target lib/libb.so gfx1100']);
});

test("one install tree does not borrow another's archives", async () => {
  const tree = { 'full.tar': tar({ ...HOST, ...ARCHIVES }), 'short.tar': tar({ ...HOST, ...archive('gfx942') }) };
  expect(findingsOf(await scan(tree, ...LIST))).toEqual(['missing-target short.tar!/lib/libdemo.so gfx1100']);
});

test('a damaged host library is not also external code or a missing target', async () => {
  const report = await scan({ 'lib/libdemo.so': HOST['lib/libdemo.so'].subarray(0, -1), ...ARCHIVES }, ...LIST);
  expect(findingsOf(report)).toEqual(['corrupt-file lib/libdemo.so']);
});

test('an archive that is the only one and damaged is not also external code', async () => {
  const report = await scan(
    { ...HOST, '.kpack/demo_lib_gfx942.kpack': kpack([]).subarray(0, -1) },
    '--targets',
    'gfx942',
  );
  expect(rulesOf(report)).toEqual(['corrupt-file']);
});

test('archives do not excuse an NVIDIA target that no file has', async () => {
  expect(findingsOf(await scan({ ...HOST, ...ARCHIVES }, '--targets', 'gfx942 gfx1100 sm_80'))).toEqual([
    'missing-target . sm_80',
  ]);
});

describe('external-code', () => {
  test.each([
    ['a notice for a host package alone', () => scan(HOST), 'notice'],
    ['the only error when targets are listed', () => scan(HOST, ...LIST), 'error'],
    ['a notice when base had no archives either', () => diff(HOST, HOST), 'notice'],
    ['the only error when base had the archives', () => diff({ ...HOST, ...ARCHIVES }, HOST), 'error'],
  ])('is %s', async (_, judge, severity) => {
    const report = await judge();
    expect(report.findings).toMatchObject([{ rule: 'external-code', severity, path: 'lib/libdemo.so' }]);
    expect(bundlesOf(report)).toEqual([]);
  });
});

test.each([
  [
    'an archive is gone',
    { ...HOST, ...ARCHIVES },
    { ...HOST, ...archive('gfx942') },
    ['lost-target lib/libdemo.so gfx1100'],
  ],
  ['the library was split', { 'lib/libdemo.so': GOOD }, { ...HOST, ...ARCHIVES }, []],
  [
    'the library was joined again',
    { ...HOST, ...ARCHIVES },
    { 'lib/libdemo.so': library([ccob(unit(TWO, ['gemm']), { version: 2 })]) },
    [],
  ],
])('against a base: %s', async (_, base, head, findings) => {
  expect(findingsOf(await diff(base, head))).toEqual(findings);
});

describe('a damaged archive is one finding, and is not blamed for its targets', () => {
  const bytesOf = (options) => Object.values(archive('gfx1100', options))[0];
  const good = bytesOf();
  const edited = (editToc, scheme) => bytesOf({ editToc, scheme });
  const first = (table) => table.toc['lib/libdemo.so#0'].gfx1100;
  const holding = (image) =>
    kpack(
      [image, codeObject('gfx1100', ['kernel1'])].map((each, index) => ({ index, target: 'gfx1100', image: each })),
    );
  const CORRUPT = 'corrupt-bundle|corrupt-file';
  test.each([
    ['version 2', 'unsupported-format', bytesOf({ version: 2 })],
    ['an unknown scheme', 'unsupported-format', bytesOf({ scheme: 'brotli' })],
    ['cut in its header', CORRUPT, good.subarray(0, 12)],
    ['cut in its data', CORRUPT, good.subarray(0, 1000)],
    ['cut in its table', CORRUPT, good.subarray(0, -5)],
    ['a table that is no map', CORRUPT, patch(good, 8, 8, 16)],
    ['no table of contents', CORRUPT, edited((table) => delete table.toc)],
    ['an ordinal with no frame', CORRUPT, edited((table) => (first(table).ordinal = 9))],
    ['an ordinal that is text', CORRUPT, edited((table) => (first(table).ordinal = 'length'))],
    ['a wrong unpacked size', CORRUPT, edited((table) => first(table).original_size++)],
    ['a wrong size with no compression', CORRUPT, edited((table) => first(table).original_size++, 'none')],
    ['a blob past the end', CORRUPT, edited((table) => (table.blobs[0].offset = 2 ** 30), 'none')],
    ['four billion frames', CORRUPT, patch(good, 64, 4, -1)],
    ['a frame past the end', CORRUPT, patch(good, 68, 4, 2 ** 30)],
    ['a frame with no magic', CORRUPT, flip(good, 72)],
    ['an image of no known kind', 'corrupt-image', holding(noise(200))],
    ['an image for another processor', 'target-mismatch', holding(codeObject('gfx1101', ['kernel0']))],
  ])('%s', async (_, rules, bytes) => {
    const report = await scanInProcess({ ...HOST, ...ARCHIVES, '.kpack/demo_lib_gfx1100.kpack': bytes }, TWO);
    expect(rulesOf(report)).toEqual([expect.stringMatching(`^(${rules})$`)]);
  });

  test('a marker that cannot be read fails', async () => {
    const report = await scan({ 'lib/libdemo.so': splitLibrary([0], { marker: noise(30) }), 'lib/other.so': GOOD });
    expect(report.findings).toMatchObject([{ severity: 'error', path: 'lib/libdemo.so' }]);
  });
});
