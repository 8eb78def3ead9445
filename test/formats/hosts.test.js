import { describe, expect, test } from 'vitest';
import {
  ar,
  bitcode,
  ccob,
  concat,
  dll,
  entryId,
  ET,
  findSection,
  flip,
  hostOnly,
  library,
  noise,
  object,
  overwrite,
  patch,
  pe,
  rdcObject,
  unit,
  zeros,
} from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, findingsOf, imagesOf, pathsWithCode, rulesOf, targetsOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const BOTH = TWO.toSorted();
const UNITS = [ccob(unit(TWO, ['gemm'])), unit(TWO, ['axpy']), ccob(unit(TWO, ['softmax']))];
const LIBRARY = library(UNITS);
const HOSTS = [
  ['a library', (units) => library(units)],
  ['an executable', (units) => library(units, { type: ET.EXEC })],
  ['addresses in relocation addends', (units) => library(units, { pointers: 'addend' })],
  ['addresses in dynamic symbols', (units) => library(units, { pointers: 'symbol' })],
  ['AArch64 with addends', (units) => library(units, { machine: 183, pointers: 'addend' })],
  ['AArch64 with symbols', (units) => library(units, { machine: 183, pointers: 'symbol' })],
  ['a big-endian host', (units) => library(units, { machine: 21, bigEndian: true })],
  ['extended section counts', (units) => library(units, { extendedCounts: true })],
  ['a DLL', (units) => dll(units)],
];

describe.each(HOSTS)('%s', (_, host) => {
  test('is read', async () => {
    const bytes = host(UNITS);
    const report = await scan({ file: bytes });
    expect(report).toMatchObject({ findings: [], files: [{ path: 'file', size: bytes.length, kind: 'linked' }] });
    expect(bundlesOf(report).map(({ offset }) => offset)).toEqual(UNITS.map((bundle) => bytes.indexOf(bundle)));
    expect(targetsOf(report)).toEqual([BOTH, BOTH, BOTH]);
  });

  test('shows by its wrappers that a bundle was wiped', async () => {
    const report = await scanInProcess({ file: host(UNITS.with(1, zeros(100))) });
    expect({ rules: rulesOf(report), targets: targetsOf(report) }).toEqual({
      rules: ['corrupt-bundle'],
      targets: [BOTH, [], BOTH],
    });
  });
});

test.each([
  'libs/packed.so',
  'hosts/lld-relr.so',
  'hosts/executable',
  'hosts/aarch64.so',
  'hosts/powerpc64.so',
  'hosts/rdc.so',
  'hosts/object.o',
  'hosts/windows.dll',
  'hosts/windows.obj',
])('a wiped bundle in %s is found', async (name) => {
  const [first, ...rest] = bundlesOf(await scanInProcess({ file: fixture(name) }));
  const report = await scanInProcess({ file: overwrite(fixture(name), first.offset, zeros(first.storedSize)) });
  expect(rulesOf(report)).toEqual(['corrupt-bundle']);
  expect(bundlesOf(report).slice(1)).toEqual(rest);
});

test('70,000 sections are read', async () => {
  const before = Array.from({ length: 70_000 }, (_, i) => ({ name: `.text.${i}` }));
  expect(targetsOf(await scan({ file: library(UNITS, { before }) }))).toEqual([BOTH, BOTH, BOTH]);
});

describe('wrappers', () => {
  test.each([
    ['two may share a bundle', (offsets) => [...offsets, offsets[0]]],
    ['their order does not matter', (offsets) => offsets.toReversed()],
    ['a bundle needs none', (offsets) => offsets.slice(0, 1)],
    ['a file needs none', () => []],
  ])('%s', async (_, wrappers) => {
    const report = await scan({ file: library(UNITS, { wrappers }) });
    expect({ findings: report.findings, targets: targetsOf(report) }).toEqual({
      findings: [],
      targets: [BOTH, BOTH, BOTH],
    });
  });

  test.each([
    ['into a compressed bundle', (offsets) => offsets.with(0, 100)],
    ['into a plain bundle', (offsets) => offsets.with(1, offsets[1] + 1000)],
    ['into padding', (offsets) => offsets.with(1, offsets[1] - 8)],
  ])('one that points %s is one finding, and every image is listed', async (_, wrappers) => {
    const report = await scan({ file: library(UNITS, { wrappers }) });
    expect(rulesOf(report)).toEqual(['corrupt-bundle']);
    expect(imagesOf(report)).toHaveLength(6);
  });
});

test.each([
  ['wiped', zeros(72)],
  ['with a wrong magic', 'x'],
])('wrapper records that are %s are one finding, and every image is listed', async (_, damage) => {
  const report = await scan({ file: overwrite(LIBRARY, findSection(LIBRARY, '.hipFatBinSegment').offset, damage) });
  expect(rulesOf(report)).toEqual(['corrupt-bundle']);
  expect(imagesOf(report)).toHaveLength(6);
});

describe('a damaged host file is one corrupt-file', () => {
  const fatbin = findSection(LIBRARY, '.hip_fatbin');
  const windows = fixture('hosts/windows.dll');
  test.each([
    ['cut in its header', LIBRARY.subarray(0, 40)],
    ['cut in its device code', LIBRARY.subarray(0, fatbin.offset + 9000)],
    ['cut by one byte', LIBRARY.subarray(0, -1)],
    ['with no device code, cut', hostOnly().subarray(0, -1)],
    ['a section table past the end', patch(LIBRARY, 40, 8, 2n ** 62n)],
    ['too many sections', patch(LIBRARY, 60, 2, 5000)],
    ['no such section for the names', patch(LIBRARY, 62, 2, 99)],
    ['section names past the end', patch(LIBRARY, findSection(LIBRARY, '.shstrtab').header + 24, 8, 2 ** 30)],
    ['a device section that starts past the end', patch(LIBRARY, fatbin.header + 24, 8, 2 ** 30)],
    ['a device section that ends past the end', patch(LIBRARY, fatbin.header + 32, 8, 2 ** 30)],
    ['a segment past the end', patch(LIBRARY, 64 + 32, 8, 2 ** 30)],
    ['a segment table past the end', patch(LIBRARY, 32, 8, 2 ** 30)],
    ['a DLL cut in its section table', windows.subarray(0, 450)],
    ['a DLL cut in its device code', windows.subarray(0, 9000)],
    ['a DLL cut in its last section', windows.subarray(0, -600)],
    ['a COFF object cut in its device code', fixture('hosts/windows.obj').subarray(0, 1500)],
    ['a COFF object cut in its names', fixture('hosts/windows.obj').subarray(0, -100)],
  ])('%s', async (_, bytes) => {
    expect(findingsOf(await scanInProcess({ 'libdemo.so': bytes }, TWO))).toEqual(['corrupt-file libdemo.so']);
  });

  test('a segment past the end does not hide the bundles', async () => {
    expect(targetsOf(await scan({ file: patch(LIBRARY, 64 + 32, 8, 2 ** 30) }))).toEqual([BOTH, BOTH, BOTH]);
  });
});

test.each([
  ['a library with no device code and a segment past its end', patch(hostOnly(), 64 + 32, 8, 2 ** 30)],
  ['a 32-bit ELF file', fixture('hosts/i386.so')],
  ['an import library', fixture('hosts/import.lib')],
  ['a DLL with no device code', pe([{ name: '.text', data: noise(99) }])],
  ['text that starts with MZ', 'MZ is how a Windows program starts. '.repeat(9)],
  ['text that starts with CCOB', 'CCOB is the magic of a compressed bundle.\n'],
  ['text that starts with KPAK', 'KPAK is the magic of a kpack archive. '.repeat(9)],
  ['text that starts with BZh', 'BZh is the magic of bzip2. '.repeat(9)],
  ['data that starts like a COFF object', concat(Buffer.of(0x64, 0x86), noise(500))],
  ['an empty file', ''],
  ['an empty archive', '!<arch>\n'],
])('%s raises no alarm', async (_, bytes) => {
  const report = await scanInProcess({ 'libdemo.so': GOOD, other: bytes });
  expect({ findings: report.findings, paths: pathsWithCode(report) }).toEqual({ findings: [], paths: ['libdemo.so'] });
});

test("a host file with a cubin's machine number is no cubin", async () => {
  expect(rulesOf(await scan({ 'libdemo.so': patch(LIBRARY, 18, 2, 190) }))).toEqual(['corrupt-image']);
});

test('section names that are not where the header says are damage', async () => {
  const shifted = patch(LIBRARY, findSection(LIBRARY, '.shstrtab').header + 24, 8, (offset) => offset + 2);
  expect(rulesOf(await scan({ 'libdemo.so': shifted, 'other.so': GOOD }))).toEqual(['corrupt-file']);
});

test('a file stripped of its section table is not passed over in silence', async () => {
  const stripped = overwrite(patch(LIBRARY, 40, 8, 0), 60, zeros(4));
  expect(rulesOf(await scan({ 'libdemo.so': GOOD, 'libstripped.so': stripped }))).toEqual(['not-inspected']);
});

describe('static archives', () => {
  const members = {
    'gemm.o': object(UNITS[0]),
    'notes.txt': 'odd',
    'a name that is long, with spaces.o': object(UNITS[1]),
  };

  test.each(['gnu', 'bsd'])('%s names are read', async (style) => {
    const report = await scan({ 'libdemo.a': ar(members, { style }) });
    expect(pathsWithCode(report)).toEqual(['libdemo.a!/a name that is long, with spaces.o', 'libdemo.a!/gemm.o']);
    expect(report.findings).toEqual([]);
  });

  test('members that share a name are all read, and the archive is the component', async () => {
    const bytes = ar([
      ['k.o', object(UNITS[0])],
      ['k.o', object(unit(['gfx942']))],
      ['k.o', object(UNITS[1])],
    ]);
    const report = await scan({ 'libdemo.a': bytes }, '--targets', TWO.join());
    expect(report.findings).toMatchObject([{ rule: 'missing-target', path: 'libdemo.a', units: 1 }]);
    expect(bundlesOf(report)).toHaveLength(3);
  });

  test('a damaged member is named', async () => {
    const bytes = ar({ 'bad.o': object(flip(UNITS[0], 24)), 'good.o': object(UNITS[1]) });
    expect(findingsOf(await scan({ 'libdemo.a': bytes }))).toEqual(['corrupt-bundle libdemo.a!/bad.o']);
  });

  const whole = ar(members);
  const last = whole.lastIndexOf('\x7fELF\x02\x01\x01\0') - 60;
  test.each([
    ['cut in a member', whole.subarray(0, -500)],
    ['cut in a header', whole.subarray(0, last + 30)],
    ['a size that is no number', overwrite(whole, last + 48, 'x')],
    ['a negative size', overwrite(whole, last + 48, '-60       ')],
    ['a header with no end mark', overwrite(whole, last + 58, '  ')],
  ])('%s is one corrupt-file, and what came before is listed', async (_, bytes) => {
    const report = await scan({ 'libdemo.a': bytes });
    expect(rulesOf(report)).toEqual(['corrupt-file']);
    expect(pathsWithCode(report)).toContain('libdemo.a!/gemm.o');
  });
});

describe('rdc objects', () => {
  test('their sections are one bundle', async () => {
    const report = await scan(
      { 'k.o': rdcObject(TWO.map((target) => [entryId(target), bitcode()])) },
      '--targets',
      TWO.join(),
    );
    expect({ findings: report.findings, targets: targetsOf(report) }).toEqual({ findings: [], targets: [BOTH] });
  });

  test('a section that holds no image is corrupt-image', async () => {
    expect(rulesOf(await scan({ 'k.o': rdcObject([[entryId('gfx942'), noise(99)]]) }))).toEqual(['corrupt-image']);
  });
});
