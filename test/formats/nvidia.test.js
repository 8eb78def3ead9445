import { describe, expect, test } from 'vitest';
import {
  concat,
  cubin,
  cudaLibrary,
  cudaUnit,
  dll,
  fatbin,
  flip,
  hex,
  lz4,
  noise,
  patch,
  ptx,
  zeros,
  zstd,
} from '../support/build/index.js';
import { diff, scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, findingsOf, imagesOf, kernelsOf, rulesOf, targetsOf } from '../support/report.js';
import { GOOD } from '../support/samples.js';

const libraryFor = (...units) => cudaLibrary(units.map((targets, i) => cudaUnit(targets, [`k${i}`])));

test.each([undefined, 'lz4', 'zstd'])('entries with compression %s are read', async (compression) => {
  const report = await scan({ file: cudaLibrary([cudaUnit(['sm_90a', 'compute_100f'], ['a', 'b'], { compression })]) });
  expect(report.findings).toEqual([]);
  expect(imagesOf(report).toSorted((a, b) => (a.target < b.target ? -1 : 1))).toMatchObject([
    { target: 'compute_100f', fileType: 'ptx', kernelCount: 2 },
    { target: 'sm_90a', fileType: 'cubin', kernelCount: 2, size: cubin('sm_90a', ['a', 'b']).length },
  ]);
});

test("a DLL's fatbins and an older toolkit's cubin are read", async () => {
  const report = await scan({
    'a.dll': dll([cudaUnit(['sm_80']), cudaUnit(['sm_80'])], { name: '.nv_fatb' }),
    'b/k.cubin': cubin('sm_86', ['k'], { oldToolkit: true }),
  });
  expect({ findings: report.findings, targets: targetsOf(report) }).toEqual({
    findings: [],
    targets: [['sm_80'], ['sm_80'], ['sm_86']],
  });
});

test('the kernels that nvcc wrote are named, without their helper', async () => {
  const [bundle] = bundlesOf(await scan({ file: fixture('nvidia/loose.fatbin') }));
  const names = bundle.images.map((image) =>
    kernelsOf(bundle, image)
      .map(({ name }) => name)
      .sort(),
  );
  expect(names).toEqual(Array(3).fill(['_Z5scalePd', '_Z5scalePf']));
});

test('PTX is split into entries and what they share, and a declaration is no definition', async () => {
  const helper = `.func (.param .b32 r) helper(\n\t.param .b32 x\n)\n{\n\t{ // a scope }\n${'\tmov.u32 %r1, 1;\n'.repeat(50)}\t}\n\tret;\n}\n`;
  const global = `.global .align 4 .b8 table[400] = {${'1, '.repeat(399)}1};\n`;
  const declarations =
    '.func (.param .b32 r) helper(\n\t.param .b32 x\n)\n;\n.visible .entry a(\n\t.param .u64 y\n)\n;\n';
  const prelude = `${declarations}.extern .entry other();\n// .entry commented() { }\n${global}${helper}`;
  const [bundle] = bundlesOf(
    await scan({ file: fatbin([{ target: 'compute_90', image: ptx('compute_90', ['a', 'b'], { prelude }) }]) }),
  );
  const [{ kernelCount, parts, size }] = bundle.images;
  expect(kernelsOf(bundle, bundle.images[0]).map(({ name }) => name)).toEqual(['a', 'b']);
  expect(kernelCount).toBe(2);
  expect(parts.kernels).toBeLessThan(200);
  expect(parts.shared).toBeGreaterThanOrEqual(helper.length + global.length - 2);
  expect(Object.values(parts).reduce((a, b) => a + b)).toBe(size);
});

test.each([
  ['sm_80', 'sm_80 sm_86 sm_89', 'sm_75 sm_90 compute_80'],
  ['sm_86', 'sm_86 sm_89', 'sm_80 sm_90'],
  ['compute_80', 'sm_80 sm_90 sm_120 compute_80 compute_90', 'sm_75 compute_75 sm_90a sm_100f'],
  ['sm_90', 'sm_90', 'sm_90a sm_100'],
  ['sm_90a', 'sm_90 sm_90a', 'sm_100'],
  ['compute_90a', 'sm_90', 'sm_100 compute_100'],
  ['sm_100a', 'sm_100 sm_100a', 'sm_103'],
  ['sm_100f', 'sm_100 sm_100f sm_103', 'sm_100a sm_120'],
  ['compute_100f', 'sm_100 sm_103', 'sm_120'],
  ['sm_100', 'sm_100 sm_103', 'sm_100f sm_110 sm_120'],
])('%s serves %s and not %s', async (entry, served, unserved) => {
  const { findings } = await scan({ file: libraryFor([entry]) }, '--targets', `${served} ${unserved}`);
  const missing = findings.filter(({ rule }) => rule === 'missing-target').map(({ target }) => target);
  expect(missing.sort()).toEqual(unserved.split(' ').sort());
});

test('LTO-IR does not stand in for a cubin', async () => {
  const entries = [
    { target: 'sm_80', image: cubin('sm_80') },
    { target: 'sm_90', kind: 8, image: noise(99) },
  ];
  expect(findingsOf(await scan({ file: cudaLibrary([fatbin(entries)]) }, '--targets', 'sm_80 sm_90'))).toEqual([
    'missing-target file sm_90',
  ]);
});

test.each([
  ["each vendor's targets are asked only of its own code", { amd: GOOD, nv: libraryFor(['sm_80']) }, []],
  ['a listed NVIDIA target with no NVIDIA code anywhere is missing', { amd: GOOD }, ['sm_80']],
  ['a listed AMD target with no AMD code anywhere is missing', { nv: libraryFor(['sm_80']) }, ['gfx1100', 'gfx942']],
])('%s', async (_, tree, missing) => {
  const { findings } = await scan(tree, '--targets', 'gfx942 gfx1100 sm_80');
  expect(findings.map(({ rule, target }) => `${rule} ${target}`).sort()).toEqual(
    missing.map((target) => `missing-target ${target}`),
  );
});

test.each([
  ['a cubin is dropped', ['sm_80', 'sm_90'], ['sm_80'], ['lost-target']],
  ['PTX is dropped', ['sm_80', 'compute_80'], ['sm_80'], ['lost-target']],
  ['an older cubin takes over', ['sm_80', 'sm_86'], ['sm_80'], []],
  ['PTX takes over', ['sm_80', 'sm_90'], ['sm_80', 'compute_80'], ['runtime-hazard']],
])('against a base: %s', async (_, base, head, rules) => {
  expect(rulesOf(await diff({ file: libraryFor(base) }, { file: libraryFor(head) }))).toEqual(rules);
});

describe('a damaged fatbin is one finding, and hides no neighbour', () => {
  const image = cubin('sm_80');
  const good = cudaUnit(['sm_80']);
  const packed = (compression, stream) => fatbin([{ target: 'sm_80', image, compression, stream }]);
  const SIZE = 'total-size|corrupt-bundle';
  test.each([
    ['version 2', 'unsupported-format', patch(good, 4, 2, 2)],
    ['a damaged magic', 'corrupt-bundle', flip(good, 1)],
    ['nothing but zeros', 'corrupt-bundle', zeros(good.length)],
    ['a header size of zero', 'corrupt-bundle', patch(good, 6, 2, 0)],
    ['a size of zero', SIZE, patch(good, 8, 8, 0)],
    ['a size that is short', SIZE, patch(good, 8, 8, (n) => n - 8)],
    ['a size that is long', SIZE, patch(good, 8, 8, (n) => n + 8)],
    ['a size that covers the next fatbin', SIZE, patch(good, 8, 8, (n) => n + good.length)],
    ['a size past the section', SIZE, patch(good, 8, 8, -1)],
    ['an entry with no header and no payload', 'corrupt-bundle', patch(patch(good, 20, 4, 0), 24, 8, 0)],
    ['an entry past the end', SIZE, patch(good, 24, 8, 2 ** 40)],
    ['a compressed size past the entry', 'corrupt-bundle', patch(packed('zstd'), 32, 4, 2 ** 20)],
    ['a wrong unpacked size with zstd', 'corrupt-bundle', patch(packed('zstd'), 72, 8, (n) => n + 1)],
    ['a wrong unpacked size with LZ4', 'corrupt-bundle', patch(packed('lz4'), 72, 8, (n) => n - 1)],
    ['an unpacked size that LZ4 cannot reach', 'corrupt-bundle', patch(packed('lz4'), 72, 8, 2 ** 45)],
    ['a cut zstd frame', 'corrupt-bundle', packed('zstd', zstd(image).subarray(0, -9))],
    ['a cut LZ4 block', 'corrupt-bundle', packed('lz4', lz4(image).subarray(0, -9))],
    ['an LZ4 match before the start', 'corrupt-bundle', packed('lz4', concat(hex('1041ffff'), lz4(image.subarray(5))))],
    ['a cubin of no known kind', 'corrupt-image', fatbin([{ target: 'sm_80', image: noise(200) }])],
    ['a cubin cut short', 'corrupt-image', fatbin([{ target: 'sm_80', image: image.subarray(0, -64) }])],
    ['PTX that is no text', 'corrupt-image', fatbin([{ target: 'compute_80', image: noise(200) }])],
  ])('%s is %s', async (_, rules, middle) => {
    const report = await scanInProcess({ file: cudaLibrary([good, middle, good]) }, ['sm_80']);
    expect(rulesOf(report)).toEqual([expect.stringMatching(`^(${rules})$`)]);
    expect(targetsOf(report)).toEqual([['sm_80'], expect.any(Array), ['sm_80']]);
  });
});
