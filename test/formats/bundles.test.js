import { deflateSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  alignUp,
  bitcode,
  bundle,
  BUNDLE_MAGIC,
  ccob,
  codeObject,
  concat,
  entryId,
  flip,
  library,
  noise,
  offsetsOf,
  overwrite,
  patch,
  skippableFrame,
  spirv,
  unit,
  zeros,
  zstd,
} from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, imagesOf, rulesOf, targetsOf } from '../support/report.js';
import { TWO } from '../support/samples.js';

const PLAIN = unit(TWO, ['gemm']);
const STREAM = zstd(PLAIN);
const BOTH = TWO.toSorted();
const RECORD = PLAIN.indexOf('hipv4-') - 24;
const NEIGHBOUR = ccob(unit(TWO, ['axpy']));
const between = (middle, options) => ({ 'libdemo.so': library([NEIGHBOUR, middle, unit(TWO, ['softmax'])], options) });

describe('valid bundles pass', () => {
  const halves = [PLAIN.subarray(0, 100), PLAIN.subarray(100)];
  const entries = TWO.map((target) => [entryId(target), codeObject(target)]);
  const magics = { sections: [{ name: '.data', data: `CCOB\x03\0\x01\0${BUNDLE_MAGIC}` }] };
  test.each([
    ['unaligned images', bundle(entries, { align: 1 })],
    ['images on pages of their own', bundle(entries, { align: 4096 })],
    ['no host entry', bundle(entries, { host: false })],
    ['both magics inside an image', unit(TWO, ['gemm'], magics)],
    ['CCOB v2 with zstd', ccob(PLAIN, { version: 2 })],
    ['CCOB v2 with zlib', ccob(PLAIN, { version: 2, method: 'zlib' })],
    ['CCOB v3 with zlib', ccob(PLAIN, { method: 'zlib' })],
    ['a frame with no content size', ccob(PLAIN, { stream: zstd(PLAIN, { contentSize: null }) })],
    ['a skippable frame ahead of the data', ccob(PLAIN, { stream: concat(skippableFrame('note'), STREAM) })],
    ['a skippable frame after the data', ccob(PLAIN, { stream: concat(STREAM, skippableFrame('note')) })],
    ['data in two frames', ccob(PLAIN, { stream: concat(halves.map((half) => zstd(half))) })],
  ])('%s', async (_, middle) => {
    const report = await scanInProcess({
      ...between(middle),
      'tight.so': between(middle, { align: 1 })['libdemo.so'],
      loose: middle,
    });
    expect(report.findings).toEqual([]);
    expect(targetsOf(report)).toEqual(Array(7).fill(BOTH));
    expect([1, 3, 5].map((i) => bundlesOf(report)[i].storedSize)).toEqual(Array(3).fill(middle.length));
  });

  test('a loose file may hold several, with padding', async () => {
    const report = await scan({
      'dump.bin': concat(ccob(PLAIN), zeros(100), PLAIN, ccob(PLAIN, { version: 2 }), zeros(9)),
    });
    expect({ findings: report.findings, targets: targetsOf(report) }).toEqual({
      findings: [],
      targets: [BOTH, BOTH, BOTH],
    });
  });

  test.each([
    ['hip-amdgcn-amd-amdhsa--gfx1100', 'gfx1100'],
    ['hip-amdgcn-amd-amdhsa-gfx90a', 'gfx90a'],
    ['hip-amdgcn-amd-amdhsa-gfx90a:xnack-', 'gfx90a:xnack-'],
    ['hipv4-amdgcn-amd-amdhsa-unknown-gfx942', 'gfx942'],
    ['hipv4-amdgcn-amd-amdhsa--gfx942:xnack-:sramecc+', 'gfx942:sramecc+:xnack-'],
    ['hipv4-amdgcn-amd-amdhsa--gfx9-4-generic:xnack-', 'gfx9-4-generic:xnack-'],
    ['hipv4-amdgcn-amd-amdhsa--gfx1250-strict', 'gfx1250-strict'],
    ['hipv4-amdgcn-amd-amdhsa--gfx1400-', 'gfx1400'],
    ['hipv4-amdgcn-amd-amdhsa--gfx942\0\0', 'gfx942'],
    ['hipv4-amdgcn-hsa-amdhsa--gfx942', 'gfx942'],
    ['hipv4-amdgpu9.42-amd-amdhsa--gfx942', 'gfx942'],
    ['hcc-amdgcn-amd-amdhsa--gfx900', 'gfx900'],
    ['openmp-amdgcn-amd-amdhsa--gfx942', 'gfx942'],
    ['hip-spirv64-amd-amdhsa-unknown-amdgcnspirv', 'amdgcnspirv'],
  ])('the entry ID %j is for %s', async (id, target) => {
    const report = await scan({ k: bundle([[id, target === 'amdgcnspirv' ? spirv() : codeObject(target)]]) });
    expect(targetsOf(report)).toEqual([[target]]);
    expect(report.findings.filter(({ cause }) => cause !== 'entry-id')).toEqual([]);
  });
});

describe('valid bundles that break loaders get a warning', () => {
  test.each([
    ['version 1 with zstd', ccob(PLAIN, { version: 1 })],
    ['version 1 with zlib', ccob(PLAIN, { version: 1, method: 'zlib' })],
    ['CCOB in the compressed data', ccob(PLAIN, { stream: concat(skippableFrame('CCOB\x03\0\x01\0'), STREAM) })],
  ])('%s', async (_, middle) => {
    const report = await scan(between(middle, { align: 1 }));
    expect(report.findings).toMatchObject([{ rule: 'runtime-hazard', severity: 'warning', path: 'libdemo.so' }]);
    expect(targetsOf(report)).toEqual([BOTH, BOTH, BOTH]);
  });

  test('CCOB is found wherever the reads are cut', async () => {
    const files = [2 ** 16, 2 ** 20].flatMap((edge) =>
      [edge - 34, edge - 2].map((at) => [
        `k${at}`,
        ccob(PLAIN, { stream: concat(skippableFrame(concat(noise(at - 8), 'CCOB')), STREAM) }),
      ]),
    );
    const report = await scan(Object.fromEntries(files));
    expect(bundlesOf(report).map(({ magicInStream }) => magicInStream)).toEqual([true, true, true, true]);
  });
});

describe('a wrong totalSize is one finding with both numbers, and every image is still listed', () => {
  test.each([
    ['one byte short', { totalSize: (n) => n - 1 }],
    ['one byte long', { totalSize: (n) => n + 1 }],
    ['zero', { totalSize: 0 }],
    ['the header alone', { totalSize: 32 }],
    ['without the header', { totalSize: (n) => n - 32 }],
    ['with the padding', { totalSize: 8192 }],
    ['over the next bundle', { totalSize: 8192 + PLAIN.length }],
    ['right in its lower half only', { totalSize: (n) => n + 2 ** 32 }],
    ['too large for a double', { totalSize: 2n ** 64n - 1n }],
    ['short in version 2', { version: 2, totalSize: (n) => n - 16 }],
    ['short with zlib', { method: 'zlib', totalSize: (n) => n - 4 }],
    ['long with zlib', { method: 'zlib', totalSize: (n) => n + 4 }],
  ])('%s', async (_, fields) => {
    const middle = ccob(PLAIN, fields);
    const tree = between(middle);
    const report = await scanInProcess(tree, TWO);
    const declared = fields.version === 2 ? middle.readUInt32LE(8) : middle.readBigUInt64LE(8);
    expect(report.findings).toMatchObject([
      {
        rule: 'total-size',
        severity: 'error',
        path: 'libdemo.so',
        offset: tree['libdemo.so'].indexOf(middle),
        declared: String(declared),
        measured: String(middle.length),
      },
    ]);
    expect(report.findings[0].message.replaceAll(',', '')).toMatch(
      new RegExp(`${declared}.*${middle.length}|${middle.length}.*${declared}`),
    );
    expect(targetsOf(report)).toEqual([BOTH, BOTH, BOTH]);
  });

  test.each([
    ['with no wrappers and no padding', (middle) => between(middle, { align: 1, wrappers: () => [] })],
    ['in a loose file', (middle) => ({ k: concat(NEIGHBOUR, middle, PLAIN) })],
  ])('%s', async (_, place) => {
    const report = await scan(place(ccob(PLAIN, { totalSize: (n) => n + 40 })));
    expect({ rules: rulesOf(report), targets: targetsOf(report) }).toEqual({
      rules: ['total-size'],
      targets: [BOTH, BOTH, BOTH],
    });
  });
});

describe('a damaged bundle is one finding, and hides neither itself nor its neighbours', () => {
  const deflated = deflateSync(PLAIN);
  const withImage = (image) =>
    bundle([
      [entryId('gfx942'), image],
      [entryId('gfx1100'), codeObject('gfx1100')],
    ]);
  const withId = (id) =>
    bundle([
      [id, codeObject('gfx942')],
      [entryId('gfx1100'), codeObject('gfx1100')],
    ]);
  const BLOCK = 14;
  test.each([
    ['a wrong hash', 'corrupt-bundle', flip(ccob(PLAIN), 24)],
    ['a wrong hash in version 2', 'corrupt-bundle', flip(ccob(PLAIN, { version: 2 }), 23)],
    ['an unpacked size one too large', 'corrupt-bundle', ccob(PLAIN, { uncompressedSize: (n) => n + 1 })],
    ['an unpacked size one too small', 'corrupt-bundle', ccob(PLAIN, { uncompressedSize: (n) => n - 1 })],
    ['an unpacked size of zero', 'corrupt-bundle', ccob(PLAIN, { uncompressedSize: 0 })],
    ['an unpacked size that the frame contradicts', 'corrupt-bundle', ccob(PLAIN, { uncompressedSize: 2 ** 50 })],
    [
      'an unpacked size that zlib cannot reach',
      'corrupt-bundle',
      ccob(PLAIN, { method: 'zlib', uncompressedSize: 2 ** 50 }),
    ],
    ['an unpacked size too large for a double', 'corrupt-bundle', ccob(PLAIN, { uncompressedSize: -1 })],
    [
      'a frame whose content size is wrong',
      'corrupt-bundle',
      ccob(PLAIN, { stream: zstd(PLAIN, { contentSize: PLAIN.length + 1 }) }),
    ],
    ['a changed byte of code', 'corrupt-bundle', ccob(PLAIN, { stream: flip(STREAM, STREAM.indexOf(noise(64))) })],
    [
      "a changed byte in an image's header",
      'corrupt-bundle',
      ccob(PLAIN, { stream: flip(STREAM, STREAM.indexOf('\x7fELF')) }),
    ],
    [
      'a changed byte in an entry ID',
      'corrupt-bundle',
      ccob(PLAIN, { stream: flip(STREAM, STREAM.indexOf('gfx942') + 5, 2) }),
    ],
    ['no zstd magic', 'corrupt-bundle', ccob(PLAIN, { stream: flip(STREAM, 0) })],
    ['a reserved block type', 'corrupt-bundle', ccob(PLAIN, { stream: flip(STREAM, BLOCK, 6) })],
    ['a block that is not the last', 'corrupt-bundle', ccob(PLAIN, { stream: flip(STREAM, BLOCK) })],
    [
      'a block that runs into the next bundle',
      'corrupt-bundle',
      ccob(PLAIN, { stream: patch(STREAM, BLOCK, 3, (n) => n + 8 * 4000) }),
    ],
    [
      'a block that ends early',
      'corrupt-bundle',
      ccob(PLAIN, { stream: patch(STREAM, BLOCK, 3, (n) => n - 8 * 1000) }),
    ],
    ['an empty stream', 'corrupt-bundle', ccob(PLAIN, { stream: zeros(0) })],
    ['a wrong Adler-32', 'corrupt-bundle', ccob(PLAIN, { method: 'zlib', stream: flip(deflated, -1) })],
    ['a cut zlib stream', 'corrupt-bundle', ccob(PLAIN, { method: 'zlib', stream: deflated.subarray(0, -40) })],
    ['zstd data declared as zlib', 'corrupt-bundle', ccob(PLAIN, { method: 'zlib', stream: STREAM })],
    ['compressed data that is no bundle', 'corrupt-bundle', ccob(noise(500))],
    ['a compressed bundle with an entry past its end', 'corrupt-bundle', ccob(PLAIN.subarray(0, -1))],
    ['version 0', 'unsupported-format', ccob(PLAIN, { version: 0 })],
    ['version 4', 'unsupported-format', ccob(PLAIN, { version: 4 })],
    ['method 2', 'unsupported-format', ccob(PLAIN, { method: 2 })],
    ['a damaged plain magic', 'corrupt-bundle', flip(PLAIN, 3)],
    ['a damaged CCOB magic', 'corrupt-bundle', flip(ccob(PLAIN), 0)],
    ['nothing but zeros', 'corrupt-bundle', zeros(PLAIN.length)],
    ['2^60 entries', 'corrupt-bundle', patch(PLAIN, 24, 8, 2n ** 60n)],
    ['one entry too many', 'corrupt-bundle', patch(PLAIN, 24, 8, 4)],
    ['one entry too few', 'corrupt-bundle', patch(PLAIN, 24, 8, 2)],
    ['an entry count of zero', 'corrupt-bundle', patch(PLAIN, 24, 8, 0)],
    ['an entry that starts past the end', 'corrupt-bundle', patch(PLAIN, RECORD, 8, 2 ** 40)],
    ['an entry that ends past the end', 'corrupt-bundle', patch(PLAIN, RECORD + 8, 8, 2 ** 30)],
    ['an entry whose end wraps around', 'corrupt-bundle', patch(PLAIN, RECORD + 8, 8, -1)],
    ['an entry that reaches into the next bundle', 'corrupt-bundle', patch(PLAIN, RECORD + 8, 8, 9000)],
    ['an ID longer than the file', 'corrupt-bundle', patch(PLAIN, RECORD + 16, 8, 2 ** 31)],
    ['an ID with no processor', 'corrupt-bundle', withId('hip-amdgcn-amd-amdhsa--')],
    ['an empty ID', 'corrupt-bundle', withId('')],
    ['an image of no known kind', 'corrupt-image', withImage(noise(500))],
    ['a compressed image of no known kind', 'corrupt-image', ccob(withImage(noise(500)))],
    ['an empty image', 'corrupt-image', withImage(zeros(0))],
    ['an image cut short', 'corrupt-image', withImage(codeObject('gfx942').subarray(0, -1))],
    ['an image for another processor', 'target-mismatch', withImage(codeObject('gfx90a'))],
  ])('%s is %s', async (_, rule, middle) => {
    const tree = between(middle);
    const report = await scanInProcess(tree, TWO);
    expect(report.findings).toMatchObject([{ rule, severity: 'error', path: 'libdemo.so' }]);
    expect(targetsOf(report)).toEqual([BOTH, expect.any(Array), BOTH]);
    if (rule === 'target-mismatch') return;
    const start = tree['libdemo.so'].indexOf(NEIGHBOUR) + alignUp(NEIGHBOUR.length, 4096);
    expect(report.findings[0].offset).toBeGreaterThanOrEqual(start);
    expect(report.findings[0].offset).toBeLessThanOrEqual(start + middle.length);
  });

  test('a wrong hash gives both hashes', async () => {
    const hashOf = (bytes) => bytes.subarray(24, 32).toString('hex');
    const [right, wrong] = [ccob(PLAIN), flip(ccob(PLAIN), 24)];
    const { findings } = await scan({ k: wrong });
    expect(findings).toMatchObject([{ declared: hashOf(wrong), measured: hashOf(right) }]);
  });

  test('with no wrappers, the walk resumes at the declared end', async () => {
    const report = await scan(between(ccob(PLAIN, { stream: flip(STREAM, 0) }), { wrappers: () => [] }));
    expect({ rules: rulesOf(report), targets: targetsOf(report) }).toEqual({
      rules: ['corrupt-bundle'],
      targets: [BOTH, [], BOTH],
    });
  });

  test('each of several faults is found', async () => {
    const bundles = [
      ccob(PLAIN, { totalSize: 0 }),
      flip(PLAIN, 0),
      ccob(PLAIN, { version: 9 }),
      flip(ccob(PLAIN), 24),
      PLAIN,
    ];
    const report = await scan({ 'libdemo.so': library(bundles) });
    expect(rulesOf(report)).toEqual(['corrupt-bundle', 'corrupt-bundle', 'total-size', 'unsupported-format']);
    expect(bundlesOf(report)).toHaveLength(5);
  });

  test('a wrong totalSize does not hide a fault inside the bundle', async () => {
    const report = await scan({ k: ccob(PLAIN.subarray(0, -1), { totalSize: (n) => n + 1 }) });
    expect(rulesOf(report)).toEqual(['corrupt-bundle', 'total-size']);
  });

  test('a damaged bundle does not hide a gap in its neighbour', async () => {
    const report = await scan({ 'libdemo.so': library([flip(PLAIN, 0), unit(['gfx942'])]) }, '--targets', TWO.join());
    expect(report.findings).toMatchObject([
      { rule: 'corrupt-bundle' },
      { rule: 'missing-target', target: 'gfx1100', units: 1 },
    ]);
  });
});

describe('stray bytes', () => {
  const good = library([ccob(PLAIN), PLAIN]);
  const [first, second] = [good.indexOf('CCOB'), offsetsOf(good, BUNDLE_MAGIC).at(-1)];
  test.each([
    ['right after a bundle', overwrite(good, first + ccob(PLAIN).length, 'x')],
    ['in the padding', overwrite(good, second - 100, 'stray\0\0\0\0bytes')],
    ['right before a bundle', overwrite(good, second - 1, 'x')],
    ['after the last bundle', library([ccob(PLAIN), concat(PLAIN, 'x')])],
    ['before the first bundle', library([noise(9), ccob(PLAIN), PLAIN], { wrappers: (offsets) => offsets.slice(1) })],
  ])('%s are one finding', async (_, bytes) => {
    const report = await scan({ 'libdemo.so': bytes }, '--targets', TWO.join());
    expect(rulesOf(report)).toEqual(['corrupt-bundle']);
    expect(imagesOf(report)).toHaveLength(4);
  });
});

describe('a loose bundle that is cut short fails once', () => {
  test.each([
    ['a CCOB header', ccob(PLAIN).subarray(0, 20)],
    ['a zstd stream', ccob(PLAIN).subarray(0, -1)],
    ['a zlib stream', ccob(PLAIN, { method: 'zlib' }).subarray(0, -1)],
    ['a plain magic alone', concat(BUNDLE_MAGIC)],
    ['an entry table', PLAIN.subarray(0, 70)],
    ['a last image', PLAIN.subarray(0, -1)],
  ])('%s', async (_, bytes) => {
    const report = await scan({ k: bytes }, '--targets', TWO.join());
    expect(rulesOf(report)).toEqual([expect.stringMatching(/^corrupt-(bundle|file)$/)]);
    expect(bundlesOf(report)).toHaveLength(1);
  });
});

test('a bundle with nothing but a host entry is no device code', async () => {
  expect((await scan({ 'libdemo.so': library([bundle([])]) })).passed).toBe(false);
});

test('bitcode has a size and no kernel count', async () => {
  const [image] = imagesOf(await scan({ k: bundle([[entryId('gfx942'), bitcode(400)]]) }));
  expect(image).toMatchObject({ target: 'gfx942', size: 400, fileType: 'bitcode' });
  expect(image).not.toHaveProperty('kernelCount');
});
