// The limits of the readers of bundles and images. test/scan/scale.test.js holds them to a bound on memory.
import zlib from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  bitcode,
  bundle,
  ccob,
  codeObject,
  concat,
  entryId,
  fatbin,
  findSection,
  GiB,
  kpack,
  library,
  MiB,
  noise,
  offloadBinary,
  patch,
  tar,
  u32,
  unit,
  zeros,
  zstd,
} from '../support/build/index.js';
import { folderWith, reportOf, run } from '../support/cli.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, kernelsOf } from '../support/report.js';

const UNIT = unit(['gfx942']);
const TINY = bundle([[entryId('gfx942'), bitcode(8)]], { host: false });
const recordOf = async (bytes) => (await scanInProcess({ file: bytes })).files[0];

/** A code object whose functions all have one name of a megabyte. */
function sharingOneName(count) {
  const names = ['k'.repeat(MiB), ...Array.from({ length: count }, (_, i) => `k${i}`)];
  const bytes = codeObject('gfx942', names);
  const { offset, size } = findSection(bytes, '.symtab');
  for (let at = offset + 24; at < offset + size; at += 24) bytes.writeUInt32LE(1, at);
  return bytes;
}

function kpackOfFrames(count) {
  const empty = kpack([], { editToc: (toc) => (toc.zstd_size = 4 + 4 * count) });
  return patch(concat(empty.subarray(0, 64), u32(count), zeros(4 * count), empty.subarray(68)), 8, 8, 68 + 4 * count);
}

test.each([
  ['bundles', 'bundles in a row', () => Buffer.concat(Array(250_001).fill(bundle([], { host: false })))],
  [
    'entries',
    'entries of an OffloadBinary',
    () => offloadBinary(Array(4097).fill({ arch: 'gfx942', image: bitcode(8) }), { version: 2 }),
  ],
  [
    'entries',
    'targets of a kpack unit',
    () =>
      kpack([], {
        editToc: ({ toc }) => (toc['a#0'] = Object.fromEntries(Array.from({ length: 4097 }, (_, i) => [`t${i}`, 0]))),
      }),
  ],
  ['members', 'frames of a kpack archive', () => kpackOfFrames(1_000_001)],
  [
    'bundle',
    'bytes of a zstd fatbin entry',
    () => fatbin([{ target: 'sm_80', image: zeros(17 * GiB), compression: 'zstd' }]),
  ],
  [
    'table',
    'bytes of an LZ4 fatbin entry',
    () => fatbin([{ target: 'sm_80', image: zeros(600 * MiB), compression: 'lz4', stream: noise(3 * MiB) }]),
  ],
  ['table', 'bytes in names that symbols share', () => sharingOneName(520)],
  ['window', 'bytes in a zstd window', () => ccob(UNIT, { stream: zstd(UNIT, { windowLog: 32 }) })],
])('the "%s" limit refuses too many %s', async (limit, _, build) => {
  const { faults, bundles } = await recordOf(build());
  expect(faults).toMatchObject([{ rule: 'limit-exceeded', message: expect.stringContaining(`"${limit}" limit`) }]);
  expect(bundles.flatMap(({ images }) => images)).toEqual([]);
});

test('the "bundles" limit counts those in all members of a package', async () => {
  const member = Buffer.concat(Array(1000).fill(bundle([], { host: false })));
  const members = Array.from({ length: 300 }, (_, i) => [`${i}.hipfb`, member]);
  const { files } = await scanInProcess({ file: tar(members) });
  expect(files[0].faults).toMatchObject([{ rule: 'limit-exceeded', message: expect.stringContaining('"bundles"') }]);
  expect(files.length).toBeLessThan(270);
});

test('bundles past the first thousand are decoded, in order', async () => {
  const { bundles, faults } = await recordOf(
    library([...Array(1100).fill(TINY), ccob(UNIT, { hash: zeros(8) })], { align: 8 }),
  );
  expect(bundles.map(({ images }) => images.length)).toEqual([...Array(1100).fill(1), 0]);
  expect(faults).toMatchObject([{ rule: 'corrupt-bundle', offset: bundles.at(-1).offset }]);
});

test('a zlib CCOB whose size is false and past the limit is damaged', async () => {
  // What follows it leaves room for a stream of that size.
  const bytes = concat(ccob(UNIT, { method: 'zlib', uncompressedSize: 17 * GiB }), zeros(20 * MiB));
  const { faults } = await recordOf(bytes);
  expect(faults).toMatchObject([{ rule: 'corrupt-bundle', declared: String(17 * GiB), measured: String(UNIT.length) }]);
});

describe.runIf(process.platform === 'linux')('a zstd frame that declares a 2 GiB window, with 1 GB of memory', () => {
  const command = ['sh', '-c', 'ulimit -d 1000000; exec "$0" "$@"', process.execPath];
  const piped = (bytes) => zstd(bytes, { windowLog: 31, contentSize: null });
  const scanCapped = (bytes) => reportOf(folderWith({ file: bytes }), ['scan', '.'], { command });

  test.each([
    ['a CCOB', ccob(UNIT, { stream: piped(UNIT) })],
    ['a package', piped(tar({ 'a.co': UNIT }))],
  ])('is read in %s that is too small to fill it', async (_, bytes) => {
    const report = await scanCapped(bytes);
    expect(report.findings).toEqual([]);
    expect(bundlesOf(report)).toHaveLength(1);
  });

  const filling = (size) => ccob(zeros(size), { stream: piped(zeros(size)), hash: zeros(8) });

  test('gets a finding if what it can fill is past the limit', async () => {
    const { findings } = await scanCapped(filling(2 * GiB));
    expect(findings).toMatchObject([{ rule: 'limit-exceeded', message: expect.stringContaining('"window" limit') }]);
  });

  test.runIf('createZstdDecompress' in zlib)('stops the scan if what it can fill does not fit', async () => {
    const { exit, stderr } = await run(folderWith({ file: filling(900 * MiB) }), ['scan', '.'], { command });
    expect([exit, stderr]).toEqual([2, expect.stringMatching(/file: .*not enough memory/)]);
  });
});

test('kernels whose names hash alike stay apart', async () => {
  const names = ['a', 'b', 'ab', 'ba', 'abc', 'acb'];
  const kernels = names.map((name, i) => ({ name, size: 4 * (i + 1) }));
  const [found] = (await recordOf(unit(['gfx942', 'gfx1100'], kernels))).bundles;
  const expected = kernels.toSorted((a, b) => (a.name < b.name ? -1 : 1));
  for (const image of found.images) expect(kernelsOf(found, image)).toMatchObject(expected);
});
