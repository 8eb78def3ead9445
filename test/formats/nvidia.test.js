import { describe, expect, test } from 'vitest';
import {
  bitcode,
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
  u8,
  u16,
  zeros,
  zstd,
} from '../support/build/index.js';
import { diff, folderWith, run, scan } from '../support/cli.js';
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

test('LZ4 matches of every short distance and length unpack to the right bytes', async () => {
  const lengths = [4, 5, 6, 7, 8, 18, 19, 20, 273, 274, 275, 529];
  const image = [...bitcode(16)];
  const stream = [lz4(bitcode(16)), u16(16)];
  const copy = (distance, length) => Array.from({ length }, () => image.push(image.at(-distance)));
  copy(16, 4);
  for (let distance = 1; distance <= 9; distance++) {
    for (const length of lengths) {
      const literals = noise(distance, length);
      const more = length < 19 ? [] : [Buffer.alloc(Math.floor((length - 19) / 255), 255), u8((length - 19) % 255)];
      stream.push(u8((distance << 4) | Math.min(15, length - 4)), literals, u16(distance), more);
      image.push(...literals);
      copy(distance, length);
    }
  }
  const entry = { target: 'sm_80', image: Buffer.from(image), compression: 'zstd' };
  const packed = { ...entry, compression: 'lz4', stream: concat(stream) };
  const [first, second] = imagesOf(await scan({ file: cudaLibrary([fatbin([entry]), fatbin([packed])]) }));
  expect(first).toMatchObject({ size: image.length, digests: [expect.any(Number)] });
  expect(second).toMatchObject({ size: image.length, digests: first.digests });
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

test('a loose cubin keeps its suffix', async () => {
  const tree = { 'a.cubin': fixture('loading/90a.cubin'), 'b.cubin': fixture('loading/100f.cubin') };
  expect(targetsOf(await scan(tree))).toEqual([['sm_90a'], ['sm_100f']]);
});

test('a unit is named by its source file', async () => {
  expect(bundlesOf(await scan({ file: fixture('loading/cuda-here.so') }))[0].sources).toEqual(['mat-mul']);
});

test.each([
  ['a stub', { a: cudaLibrary([cudaUnit(['sm_80'], [])]) }],
  ['a stub in a folder', { 'a.cubin': cubin('sm_80', []), 'b.cubin': cubin('sm_90') }],
  [
    'Tile IR',
    {
      a: cudaLibrary([
        fatbin([{ target: 'sm_80', kind: 0x80, image: concat('\x7fTileIR\0', noise(64)) }]),
        cudaUnit(['sm_90']),
      ]),
    },
  ],
])('%s covers nothing', async (_, tree) => {
  expect(rulesOf(await scan(tree, '--targets', 'sm_80'))).toContain('missing-target');
});

test.each([
  [
    '_ZN43_GLOBAL__N__ff8b80ea_10_onerank_cu_fdf479906reduceEv',
    '_ZN43_GLOBAL__N__0a1b2c3d_10_onerank_cu_123456786reduceEv',
  ],
  ['_ZN3cub21CUB_200802_SM_800_9004sortEv', '_ZN3cub17CUB_300001_SM_8004sortEv'],
])('%s is the same kernel under another hash or version', async (before, after) => {
  const side = (name, code, targets) => ({
    a: cudaLibrary([cudaUnit(targets, [{ name, code }]), cudaUnit(['sm_80', 'sm_90'])]),
  });
  const report = await diff(side(before, 'a', ['sm_80', 'sm_90']), side(after, 'b', ['sm_80']));
  expect(findingsOf(report)).toEqual(['lost-target a sm_90']);
  expect(report.comparison.kernels).toMatchObject([{ added: 0, removed: 0, edited: 1 }]);
});

describe('sizes', () => {
  const entry = (target, size, compression) => ({
    target,
    compression,
    image: target.startsWith('sm_')
      ? cubin(target, [{ name: 'k', size }])
      : ptx(target, ['k'], { prelude: '// same\n'.repeat(size) }),
  });
  const explained = async (bytes) => (await run(folderWith({ a: bytes }), ['explain', 'a'])).stdout;

  test('a target that is added weighs what its entry and its leftover do', async () => {
    const [old, added] = [[entry('compute_80', 9000, 'zstd')], entry('sm_90', 30_000)];
    const side = (entries) => ({
      a: cudaLibrary([fatbin(entries)], { sections: [{ name: '__nv_relfatbin', align: 8, data: fatbin(entries) }] }),
    });
    const { causes } = (await diff(side(old), side([...old, added]))).comparison;
    expect(causes[0]).toEqual({ label: 'sm_90 added', bytes: 2 * (fatbin([added]).length - 16) });
  });

  test('explain names the GPUs that a step loses, and keeps the only PTX', async () => {
    const text = await explained(
      cudaLibrary([fatbin([entry('compute_90', 20_000), entry('sm_80', 30_000), entry('sm_89', 9000)])]),
    );
    expect(text).toMatch(/Drop sm_80.*\n.*That loses sm_80 \(A100\) and sm_86/);
    expect(text).not.toContain('Drop compute');
  });
});
