import { describe, expect, test } from 'vitest';
import {
  ccob,
  codeObject,
  cudaLibrary,
  cudaUnit,
  dll,
  elf,
  ET,
  findSection,
  flip,
  hostOnly,
  library,
  noise,
  object,
  patch,
  SHF,
  splitLibrary,
  STT,
  symbolSections,
  u64,
  unit,
} from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';

const UNIT = unit(['gfx942'], ['gemm']);
const recordOf = async (bytes) => (await scanInProcess({ file: bytes })).files[0];
const faultsOf = ({ faults = [] }) => faults.map(({ rule }) => rule);

describe('a file compiles at run time', () => {
  const defined = [{ name: 'hiprtcVersion', type: STT.FUNC, section: '.text' }];
  const importing = (library, names, delayed) => dll([UNIT], { imports: { library, names, delayed } });
  test.each([
    ['if it calls hipRTC', fixture('facts/variables.so'), true],
    ['if it calls NVRTC and has no device code', hostOnly({ imports: ['malloc', 'nvrtcCreateProgram'] }), true],
    ['if it is a DLL that calls hipRTC', importing('amdhip64.dll', ['hipMalloc', 'hiprtcVersion']), true],
    ['if it is a DLL that loads NVRTC late', importing('nvrtc64_130_0.dll', [], true), true],
    ['not if it is a DLL with other imports', importing('amdhip64.dll', ['hipMalloc']), undefined],
    ['not if a name only holds the word', library([UNIT], { imports: ['my_hiprtcVersion'] }), undefined],
    [
      'not if it is hipRTC itself',
      elf([{ name: '.text', flags: SHF.ALLOC, data: noise(8) }, ...symbolSections(defined, { dynamic: true })]),
      undefined,
    ],
  ])('%s', async (_, bytes, expected) => {
    expect((await recordOf(bytes)).compilesAtRunTime).toBe(expected);
  });
});

test.each([
  ['DWARF', library([UNIT], { hostDebug: 5000 }), 5000],
  ['DWARF and no device code', hostOnly({ hostDebug: 300 }), 300],
  ['only unwind data', elf([{ name: '.debug_frame', data: noise(64) }]), undefined],
  ['DWARF only in its images', fixture('facts/dwarf.so'), undefined],
])("the host's debug info in a file with %s", async (_, bytes, expected) => {
  expect((await recordOf(bytes)).hostDebug).toBe(expected);
});

describe('registered kernels that no image holds', () => {
  const entries = ['gemv', 'gemm', 'axpy'];
  const others = [
    { name: 'table', size: 16 },
    { name: 'texture', flags: 3 },
    { name: 'openmp', kind: 1 },
    { name: 'cuda', kind: 2 },
  ];
  test.each([
    ['a link without the device link', fixture('facts/unlinked.so'), ['_Z4axpyfPf', '_Z4gemmfPf', '_Z4gemvfPf']],
    ['the same objects, linked right', fixture('facts/device-linked.so'), undefined],
    ['a library that has some', library([UNIT], { entries }), ['axpy', 'gemv']],
    ['a library whose unit has no kernels', library([unit(['gfx942'], [])], { entries: ['gemm'] }), ['gemm']],
    ['entries that are no HIP kernels', hostOnly({ entries: others }), undefined],
    ['an object', hostOnly({ entries, type: ET.REL }), undefined],
    ['SPIR-V, which may hold them', library([UNIT, unit(['amdgcnspirv'])], { entries }), undefined],
    ['a damaged bundle, which may hold them', library([flip(ccob(UNIT), 24)], { entries }), undefined],
  ])('in %s', async (_, bytes, expected) => {
    expect((await recordOf(bytes)).unlinkedKernels).toEqual(expected);
  });

  test('are found in the shorter records of LLVM 19', async () => {
    const record = (addressOf, name, size) => [0, addressOf('.rodata') + name, size, 0].map(u64);
    const data = ({ addressOf }) => [record(addressOf, 0, 0), record(addressOf, 5, 16)];
    const bytes = elf([
      { name: '.rodata', flags: SHF.ALLOC, data: 'gemm\0table\0' },
      { name: 'hip_offloading_entries', flags: SHF.ALLOC, align: 8, data },
    ]);
    expect((await recordOf(bytes)).unlinkedKernels).toEqual(['gemm']);
  });

  test('are known with --no-kernels only if there is no image', async () => {
    const { files } = await scan({ a: hostOnly({ entries }), b: library([UNIT], { entries }) }, '--no-kernels');
    expect(files.map(({ unlinkedKernels }) => unlinkedKernels)).toEqual([['axpy', 'gemm', 'gemv'], undefined]);
  });
});

describe('a wrapper that points at a bare code object', () => {
  const image = codeObject('gfx1100');

  test('is valid between bundles', async () => {
    const record = await recordOf(library([UNIT, image, ccob(UNIT)]));
    expect(faultsOf(record)).toEqual([]);
    expect(record.bundles).toMatchObject([
      { format: 'plain' },
      { format: 'code-object', storedSize: image.length, images: [{ target: 'gfx1100', kernelCount: 1 }] },
      { format: 'ccob' },
    ]);
  });

  test('is valid in an object', async () => {
    expect(await recordOf(object(image))).toMatchObject({ bundles: [{ images: [{ target: 'gfx1100' }] }] });
  });

  test.each([
    ['is cut', library([image.subarray(0, -100), UNIT], { align: 8 })],
    ['is for a CPU', library([hostOnly(), UNIT])],
    ['has no wrapper', library([UNIT, image], { wrappers: ([first]) => [first] })],
  ])('is damage if that %s', async (_, bytes) => {
    const record = await recordOf(bytes);
    expect(faultsOf(record)).toEqual(['corrupt-bundle']);
    expect(record.bundles.flatMap(({ images }) => images)).toMatchObject([{ target: 'gfx942' }]);
  });
});

describe('an NVIDIA wrapper', () => {
  const fatbin = cudaUnit(['sm_80']);
  const pointingAt = (offset, data) =>
    cudaLibrary([fatbin], {
      sections: [{ name: '.rodata', flags: SHF.ALLOC, align: 8, data }],
      wrappers: () => [offset],
    });
  /** The section header no longer claims the bytes, which are still mapped. */
  const orphaned = (bytes) => patch(bytes, findSection(bytes, '.rodata').header + 32, 8, 0);

  test.each([
    ['at no data', pointingAt(2 ** 30, noise(64)), ['corrupt-bundle']],
    ['at other data', pointingAt(-64, noise(64)), ['corrupt-bundle']],
    ['at what patchelf overwrote', orphaned(pointingAt(-64, Buffer.alloc(64, 'X'))), ['corrupt-bundle']],
    ['at a fatbin in another section', pointingAt(-fatbin.length, fatbin), []],
    ['at a copy that patchelf left whole', orphaned(pointingAt(-fatbin.length, fatbin)), []],
  ])('that points %s', async (_, bytes, faults) => {
    const record = await recordOf(bytes);
    expect(faultsOf(record)).toEqual(faults);
    expect(record.bundles).toMatchObject([{ images: [{ target: 'sm_80' }] }]);
  });
});

test.each([
  [false, [0, 1, 2]],
  [true, [0]],
])('a split library with rdc: %s needs the kpack indexes %j', async (rdc, indexes) => {
  expect((await recordOf(splitLibrary([0, 1, 2], { rdc }))).kpack.indexes).toEqual(indexes);
});
