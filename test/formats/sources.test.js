import { describe, expect, test } from 'vitest';
import { ccob, codeObject, cudaLibrary, cudaUnit, flip, library, noise, patch, unit } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf } from '../support/report.js';

const TWO = ['gfx942', 'gfx1100'];
const withDwarf = (sources, dwarf) => unit(TWO, ['k'], { sources, dwarf });

async function sourcesOf(bytes) {
  const report = await scanInProcess({ file: bytes });
  expect(report.files.flatMap(({ faults }) => faults ?? [])).toEqual([]);
  return bundlesOf(report).map(({ sources }) => sources);
}

test.each([
  ['libs/packed.so', [['gemm.hip'], ['axpy.hip'], ['softmax.hip']]],
  ['libs/new-driver.so', [['axpy.hip']]],
  ['hosts/lld-relr.so', [['gemm.hip'], ['axpy.hip']]],
  ['hosts/powerpc64.so', [['gemm.hip'], ['axpy.hip']]],
  ['hosts/object.o', [['gemm.hip']]],
  ['hosts/rdc.o', [['gemm.hip']]],
  ['hosts/rdc.so', [['axpy.hip', 'gemm.hip']]],
  ['hosts/windows.dll', [undefined, undefined]],
  ['facts/dwarf.so', [['v4.hip'], ['v5.hip'], ['axpy.hip']]],
  ['facts/device-linked.so', [['axpy.hip', 'gemm.hip', 'table.hip']]],
  ['facts/frame.fatbin', [['attention.cu']]],
])('the source files of %s', async (file, expected) => {
  expect(await sourcesOf(fixture(file))).toEqual(expected);
});

test("the host's symbols win over DWARF, which names the units that they leave out", async () => {
  const bytes = library([withDwarf(['dwarf.hip']), ccob(withDwarf(['b.hip']))], { sources: ['a.hip', 'ld-temp.o'] });
  expect(await sourcesOf(bytes)).toEqual([['a.hip'], ['b.hip']]);
});

test.each([
  ['/build/x/src/gemv.hip', ['gemv.hip']],
  ['C:\\build\\gemv.hip', ['gemv.hip']],
  ['größe.cpp', ['größe.cpp']],
  ['<stdin>', undefined],
  ['two\nlines.hip', undefined],
  [`${'x'.repeat(300)}.hip`, undefined],
])('only a plain base name is kept (%#)', async (path, expected) => {
  expect(await sourcesOf(withDwarf([path]))).toEqual([expected]);
});

test('an NVIDIA entry may name several files', async () => {
  const bytes = cudaLibrary([cudaUnit(['sm_80', 'sm_90'], ['k'], { source: '/my src/b.cu /my src/a.cu ' })]);
  expect(await sourcesOf(bytes)).toEqual([['a.cu', 'b.cu']]);
});

describe.each([
  { version: 4, compressed: false },
  { version: 5, compressed: false },
  { version: 5, compressed: true },
])('DWARF $version, compressed: $compressed', (dwarf) => {
  const edited = (section, change) =>
    codeObject('gfx942', ['k'], {
      sources: ['a.hip'],
      dwarf: { ...dwarf, edit: (name, bytes) => (name === section ? change(bytes) : bytes) },
    });

  test('names every unit once', async () => {
    expect(await sourcesOf(withDwarf(['x/b.hip', 'a.hip', 'y/b.hip'], dwarf))).toEqual([['a.hip', 'b.hip']]);
  });

  test('of over 1,000 units names none', async () => {
    const paths = Array.from({ length: 1001 }, (_, i) => `kernel${i}.s`);
    expect(await sourcesOf(withDwarf(paths, dwarf))).toEqual([undefined]);
  });

  test.each([
    ['.debug_info', 'is noise', () => noise(200)],
    ['.debug_info', 'is cut', (bytes) => bytes.subarray(0, 9)],
    ['.debug_info', 'has a later version', (bytes) => patch(bytes, 4, 2, 6)],
    ['.debug_abbrev', 'lacks the code', (bytes) => flip(bytes, 0, 2)],
    ['.debug_abbrev', 'has an unknown form', (bytes) => patch(bytes, 4, 1, 0x7f)],
    ['.debug_str', 'has no end', (bytes) => bytes.subarray(0, -1)],
  ])('gives no name and no fault where %s %s', async (section, _, change) => {
    expect(await sourcesOf(edited(section, change))).toEqual([undefined]);
  });
});
