import { encode } from '@msgpack/msgpack';
import { describe, expect, test } from 'vitest';
import {
  bundle,
  codeObject,
  concat,
  entryId,
  findSection,
  hex,
  hostOnly,
  noise,
  note,
  patch,
  u16,
  u32,
  unit,
} from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, imagesOf, kernelsOf, rulesOf } from '../support/report.js';

const inBundle = (image, target = 'gfx942') => ({ k: bundle([[entryId(target), image]]) });

async function read(image, ...flags) {
  const report = await scan({ k: image }, ...flags);
  const [bundle] = bundlesOf(report);
  return { rules: rulesOf(report), image: bundle.images[0], kernels: kernelsOf(bundle, bundle.images[0]) };
}

test.each([
  ['gfx90a', 4],
  ['gfx90a:sramecc-:xnack+', 5],
  ['gfx942:sramecc+', 6],
  ['gfx9-4-generic:xnack-', 6],
  ['gfx906:sramecc+:xnack+', 3],
  ['gfx803', 3],
])('a bare code object for %s, version %i, is known by its header', async (target, version) => {
  expect(await read(codeObject(target, ['k'], { version }))).toMatchObject({
    rules: [],
    image: { target, codeObjectVersion: version, fileType: 'elf', kernelCount: 1 },
  });
});

test('a version 2 code object is known by its ISA note', async () => {
  const isa = concat(u16(4), u16(7), [8, 0, 3].map(u32), 'AMD\0AMDGPU\0');
  const { rules, image } = await read(codeObject('gfx803', [], { version: 2, flags: 0, notes: note('AMD', 3, isa) }));
  expect({ rules, ...image }).toMatchObject({ rules: [], target: 'gfx803', codeObjectVersion: 2 });
});

test('a processor number newer than the tables is no fault', async () => {
  const report = await scan(
    { ...inBundle(codeObject('gfx1400'), 'gfx1400'), 'bare/k': codeObject('gfx1400') },
    '--targets',
    'gfx1400',
  );
  expect(report.findings).toEqual([]);
});

describe('kernels', () => {
  test('come from every metadata note, once each', async () => {
    const { image, kernels } = await read(codeObject('gfx942', ['a', 'b', 'c'], { notePerKernel: true }));
    expect(image.kernelCount).toBe(3);
    expect(kernels.map(({ name }) => name).sort()).toEqual(['a', 'b', 'c']);
  });

  test('carry their resources, and one left out is unknown rather than zero', async () => {
    const full = {
      name: 'a',
      size: 300,
      sgprs: 20,
      vgprs: 300,
      sgprSpills: 1,
      vgprSpills: 70_000,
      scratch: 8,
      lds: 65_536,
    };
    const { kernels } = await read(codeObject('gfx942', [full, { name: 'b', vgprSpills: null }]));
    expect(kernels).toMatchObject([full, { name: 'b', vgprSpills: null }]);
  });

  test('written in assembly, with a symbol size of 0, are measured to the next symbol', async () => {
    const { kernels } = await read(
      codeObject(
        'gfx942',
        ['a', 'b'].map((name) => ({ name, size: 512, symbolSize: 0 })),
      ),
    );
    expect(kernels.map(({ size }) => size)).toEqual([512, 512]);
  });

  test('keep their sizes in a stripped code object', async () => {
    expect((await read(codeObject('gfx942', [{ name: 'a', size: 700 }], { stripped: true }))).kernels).toMatchObject([
      { size: 700 },
    ]);
  });

  test('may be none', async () => {
    expect(await read(codeObject('gfx942', []))).toMatchObject({ rules: [], image: { kernelCount: 0 } });
  });

  test('may have any name', async () => {
    const names = ['__proto__', 'constructor', 'größe', 'x'.repeat(70_000)];
    expect((await read(codeObject('gfx942', names))).kernels.map(({ name }) => name).sort()).toEqual(names.sort());
  });

  test('are found past notes of other owners and metadata of every MessagePack type', async () => {
    const extras = {
      nil: null,
      real: 1.5,
      negative: -70_000,
      large: 2 ** 40,
      bytes: noise(300),
      date: new Date(0),
      deep: [[{ a: [true] }]],
    };
    const metadata = {
      ...extras,
      'amdhsa.kernels': [{ ...extras, '.name': 'a', '.symbol': 'a.kd', '.vgpr_count': 9 }],
    };
    const notes = [note('GNU', 32, noise(21)), note('AMDGPU', 32, encode(metadata))];
    expect(await read(codeObject('gfx942', ['a'], { notes }))).toMatchObject({
      rules: [],
      kernels: [{ name: 'a', vgprs: 9 }],
    });
  });

  test('keep their own sizes and resources, however their names and arguments recur from image to image', async () => {
    // Names that start alike, and more argument lists than are remembered, of equal length and with equal ends.
    const listOf = (n) => (n % 3 === 0 ? ['x'.repeat(9000)] : [{ '.offset': n % 50, '.size': n % 7 }, 'global_buffer']);
    const all = Array.from({ length: 150 }, (_, n) => ({ name: 'k'.repeat(n + 1), size: 8 + 4 * n, args: listOf(n) }));
    const orders = { gfx1100: all, gfx1101: all, gfx90a: all.toReversed(), gfx942: all.filter((_, n) => n % 4 !== 1) };
    const expected = Object.entries(orders).map(([target, kernels], image) => [
      target,
      kernels.map((kernel) => ({ ...kernel, vgprs: kernel.name.length + 100 * image })),
    ]);
    const entries = expected.map(([target, kernels]) => [entryId(target), codeObject(target, kernels)]);
    const [{ images, kernelNames }] = bundlesOf(await scanInProcess({ file: bundle(entries) }));
    expect(
      images.map(({ kernels }) =>
        kernels.name.map((at, row) => [kernelNames[at], kernels.size[row], kernels.vgprs[row]]),
      ),
    ).toEqual(
      expected.map(([, kernels]) =>
        kernels.toSorted((a, b) => a.size - b.size).map(({ name, size, vgprs }) => [name, size, vgprs]),
      ),
    );
  });

  test('are left out with --no-kernels', async () => {
    const report = await scan({ k: unit(['gfx942'], ['secret_name']) }, '--no-kernels');
    expect(JSON.stringify(report)).not.toContain('secret_name');
    const [{ parts, size }] = imagesOf(report);
    expect(Object.values(parts).reduce((a, b) => a + b)).toBe(size);
  });
});

test('every byte has a label', async () => {
  const bytes = codeObject(
    'gfx942',
    [
      { name: 'a', size: 1024 },
      { name: 'b', size: 2048 },
    ],
    { shared: 5000, debug: 7000 },
  );
  const { parts } = (await read(bytes)).image;
  const sizeOf = (...names) => names.reduce((total, name) => total + findSection(bytes, name).size, 0);
  expect(parts).toMatchObject({ kernels: 3072, debug: 7000 });
  expect(parts.shared).toBeGreaterThanOrEqual(5000);
  expect(parts.metadata).toBeGreaterThanOrEqual(sizeOf('.note'));
  expect(parts.symbols).toBeGreaterThanOrEqual(sizeOf('.symtab', '.strtab', '.dynsym', '.dynstr'));
  expect(Object.values(parts).reduce((a, b) => a + b)).toBe(bytes.length);
});

describe('a damaged code object is one corrupt-image', () => {
  const good = codeObject('gfx942');
  const header = (name) => findSection(good, name).header;
  const withMetadata = (data) => codeObject('gfx942', ['a'], { notes: note('AMDGPU', 32, data) });
  test.each([
    ['cut in its header', good.subarray(0, 30)],
    ['a section table past the end', patch(good, 40, 8, 2 ** 20)],
    ['a segment table past the end', patch(good, 32, 8, 2 ** 20)],
    ['a segment past the end', patch(good, 64 + 32, 8, 2 ** 20)],
    ['code past the end', patch(good, header('.text') + 32, 8, 2 ** 20)],
    ['notes past the end', patch(good, header('.note') + 24, 8, -1)],
    ['a note longer than its section', patch(good, findSection(good, '.note').offset + 4, 4, -1)],
    ['metadata cut short', withMetadata(encode({ 'amdhsa.kernels': [{ '.name': 'a' }] }).subarray(0, -1))],
    ['four billion kernels in no bytes', withMetadata(concat(hex('81'), encode('amdhsa.kernels'), hex('ddffffffff')))],
    ['metadata nested without end', withMetadata(concat(hex('81a161'), Buffer.alloc(100_000, 0x91)))],
    ['a host file in its place', hostOnly()],
  ])('%s', async (_, image) => {
    expect(rulesOf(await scanInProcess(inBundle(image), ['gfx942']))).toEqual(['corrupt-image']);
  });

  test('a bare one that is cut short fails once, and is listed', async () => {
    const report = await scan({ 'k.co': good.subarray(0, -1) }, '--targets', 'gfx942');
    expect(rulesOf(report)).toEqual([expect.stringMatching(/^corrupt-(image|file)$/)]);
    expect(bundlesOf(report)).toHaveLength(1);
  });
});

describe('target-mismatch', () => {
  test.each([
    ['gfx942', 'gfx90a'],
    ['gfx1100', 'gfx11-generic'],
  ])('names both %s and %s', async (label, actual) => {
    const { findings } = await scan(inBundle(codeObject(actual), label));
    expect(findings).toMatchObject([{ rule: 'target-mismatch', severity: 'error', path: 'k' }]);
    for (const name of [label, actual]) expect(findings[0].message).toContain(name);
  });

  test('is about the processor: Tensile labels any mode with the bare name', async () => {
    expect((await scan(inBundle(codeObject('gfx90a:xnack-'), 'gfx90a'))).findings).toEqual([]);
  });
});
