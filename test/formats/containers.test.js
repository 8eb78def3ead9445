import { readdirSync } from 'node:fs';
import { deflateRawSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  ar,
  ccob,
  codeOf,
  concat,
  cpio,
  crc32,
  deb,
  flip,
  gzip,
  hex,
  hostOnly,
  library,
  MiB,
  noise,
  object,
  overwrite,
  padded,
  patch,
  rpm,
  skippableFrame,
  sparse,
  tar,
  unit,
  xz,
  zeros,
  zip,
  zstd,
} from '../support/build/index.js';
import { folderWith, reportOf, run, scan } from '../support/cli.js';
import { fixture, fixtures } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, findingsOf, pathsWithCode, rulesOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const PLAIN = library([unit(TWO)]);
const MEMBERS = { 'lib/a.so': PLAIN, README: 'Not a binary.\n', 'lib/b.so': GOOD };
const TAR = tar(MEMBERS);
const ZIP = zip(MEMBERS);
const SHEBANG = '#!/usr/bin/env python3\n';
const BZIP2 = fixture('packages/demo.tar.bz2');
const thirds = (bytes) => [bytes.subarray(0, 100), bytes.subarray(100, 9000), bytes.subarray(9000)];

describe('packages are known by content', () => {
  test.each([
    ['zip', zip(MEMBERS)],
    ['stored zip', zip(MEMBERS, { method: 0 })],
    ['zip64', zip(MEMBERS, { zip64: true })],
    ['zip with a comment', concat(patch(zip(MEMBERS), zip(MEMBERS).length - 2, 2, 5), 'hello')],
    ['zip with backslashes', zip({ 'lib\\a.so': PLAIN, 'lib\\b.so': GOOD })],
    ['zip padded with zeros', concat(ZIP, zeros(10_240))],
    ['zip padded to a MiB', padded(ZIP, MiB)],
    ['zip64 padded with one zero', concat(zip(MEMBERS, { zip64: true }), zeros(1))],
    ['zip with a signature behind it', concat(ZIP, noise(300))],
    ['zip behind a #! line', concat(SHEBANG, ZIP)],
    ['zip64 behind a #! line', concat(SHEBANG, zip(MEMBERS, { zip64: true }))],
    ['padded zip behind other data', concat(noise(5000), ZIP, zeros(5000))],
    ['zip behind a program', concat(hostOnly(), ZIP)],
    ['tar', TAR],
    ['tar with a global header', tar({ pax_global_header: { type: 'g', data: concat('12 comment=\n') }, ...MEMBERS })],
    ['tar with a volume label', tar({ label: { type: 'V' }, ...MEMBERS })],
    [
      'tar with a sparse file of a TiB, as lastlog is',
      tar({ lastlog: sparse(concat('last'), [2 ** 40, 4], 2 ** 40 + 4), ...MEMBERS }),
    ],
    ['tar with ./ and folders', tar({ './': '', './lib/': '', './lib/a.so': PLAIN, './lib/b.so': GOOD })],
    ['tar padded to a record', concat(TAR, zeros(10_240))],
    ['gzip', gzip(TAR)],
    ['gzip padded with zeros', concat(gzip(TAR), zeros(512))],
    ['three gzip streams', concat(thirds(TAR).map((part) => gzip(part)))],
    ['three xz streams', concat(thirds(TAR).map((part) => xz(part)))],
    ['xz with SHA-256 in several blocks', xz(TAR, { check: 'sha256', blockSize: 5000 })],
    ['an empty xz stream first', concat(xz(zeros(0)), xz(TAR))],
    ['three zstd frames', concat(thirds(TAR).map((part) => zstd(part)))],
    ['zstd with a skippable frame first, as pzstd writes', concat(skippableFrame('size'), zstd(TAR))],
    ['rpm', rpm(gzip(cpio({ './lib/a.so': PLAIN, './lib/b.so': GOOD, './lib/c.so': { link: 'a.so' } })))],
  ])('%s', async (_, bytes) => {
    const report = await scanInProcess({ pkg: bytes });
    expect({ findings: report.findings, paths: pathsWithCode(report) }).toEqual({
      findings: [],
      paths: ['pkg!/lib/a.so', 'pkg!/lib/b.so'],
    });
  });
});

test.each([
  ['a deb with a plain tar', deb(TAR, 'data.tar'), 2],
  ['a deb with bzip2', deb(BZIP2, 'data.tar.bz2'), 3],
  ['an rpm with bzip2', rpm(fixture('forms/links.cpio.bz2'), 'bzip2'), 3],
  ['bzip2 padded with zeros', concat(BZIP2, zeros(512)), 3],
  ['a zip behind a long script, in a stream', gzip(tar({ app: concat(SHEBANG, '#'.repeat(999), ZIP) })), 2],
  ['a zip behind a program with device code', concat(GOOD, ZIP), 3],
  ['a library that is only compressed', gzip(PLAIN), 1],
  ['a library compressed with xz', xz(PLAIN), 1],
  ['a library compressed with zstd', zstd(PLAIN), 1],
  ['xz inside xz', xz(tar({ 'inner.tar.xz': xz(TAR), 'c.so': GOOD })), 3],
  ['a zip inside a compressed tar', gzip(tar({ 'inner.whl': zip(MEMBERS) })), 2],
  ['a static archive inside a wheel', zip({ 'lib.a': ar({ 'k.o': object(unit(TWO)) }), 'c.so': GOOD }), 2],
  ['an object beside a library in a package', zip({ 'k.o': object(unit(TWO)), 'c.so': GOOD }), 2],
  [
    'members that share a name in a zip',
    zip([
      ['a.so', PLAIN],
      ['a.so', GOOD],
    ]),
    1,
  ],
  [
    'members that share a name in a tar',
    tar([
      ['a.so', PLAIN],
      ['a.so', GOOD],
    ]),
    1,
  ],
  ['a tar with bytes after its end', concat(TAR, tar({ 'c.so': GOOD })), 2],
  ['a cpio member with a damaged mode', overwrite(cpio(MEMBERS), 18, '0'), 2],
  ['links in a tar', tar({ 'a.so': GOOD, 'b.so': { link: 'a.so' }, 'c.so': { hardLink: 'a.so' } }), 1],
  ['a link in a zip', zip({ 'a.so': GOOD, 'b.dll': { link: 'a.so' } }), 1],
  [
    'a member too large to keep in memory',
    zstd(tar({ 'a.so': library([unit(TWO)], { before: [{ name: '.data', data: zeros(100 * MiB) }] }) })),
    1,
  ],
  [
    'packages nested 8 deep',
    Array.from({ length: 8 }).reduce((inner, _, i) => (i % 2 ? zip({ inner }) : gzip(tar({ inner }))), GOOD),
    1,
  ],
])('%s: every bundle is found once', async (_, bytes, count) => {
  const report = await scanInProcess({ pkg: bytes });
  expect(report.findings).toEqual([]);
  expect(bundlesOf(report)).toHaveLength(count);
  expect(new Set(pathsWithCode(report)).size).toBe(pathsWithCode(report).length);
});

test.each(['gnu', 'pax'])('long names in a %s tar are kept', async (style) => {
  const name = `${'längé/'.repeat(30)}a.so`;
  expect(pathsWithCode(await scan({ pkg: tar({ [name]: GOOD }, { style }) }))).toEqual([`pkg!/${name}`]);
});

test("a member's name decides nothing on disk, and does not hide it", async () => {
  const names = ['../escaped.so', '/escaped.so', 'a/../../escaped2.so', 'C:\\escaped.so'];
  const members = Object.fromEntries(names.map((name) => [name, GOOD]));
  const folder = folderWith({ 'in/a.zip': zip(members), 'in/b.tar': tar(members), 'temp/keep': '' });
  const before = readdirSync(folder, { recursive: true });
  const report = await reportOf(`${folder}/in`, ['scan', '.'], { env: { TMPDIR: `${folder}/temp` } });
  expect(bundlesOf(report)).toHaveLength(8);
  for (const path of pathsWithCode(report)) expect(path).toMatch(/^(a\.zip|b\.tar)!\//);
  expect(readdirSync(folder, { recursive: true })).toEqual(before);
});

test.each([
  ['an empty zip', zip({})],
  ['an empty tar', gzip(tar({}))],
  ['compressed text', gzip('A manual page.\n')],
  ['compressed nothing', zstd(zeros(0))],
  ['a compressed data file in a wheel', zip({ 'sample.csv.bz2': fixture('forms/sample.csv.bz2') })],
  ['empty bzip2', hex('425a683917724538509000000000')],
  ['a package of host code', zip({ 'a.so': hostOnly() })],
  ['a wrong checksum on a member with no device code', zip({ notes: { data: concat('text'), crc: 1 } })],
])('%s raises no alarm', async (_, bytes) => {
  expect((await scan({ 'libdemo.so': GOOD, pkg: bytes })).findings).toEqual([]);
});

describe('a damaged package is one corrupt-file', () => {
  const code = (bytes) => bytes.indexOf(codeOf('kernel', 64));
  const stored = zip(MEMBERS, { method: 0 });
  const directory = stored.indexOf('PK\x01\x02');
  const [sha256, crc] = [xz(TAR, { check: 'sha256' }), xz(TAR)];
  const second = TAR.indexOf('README');
  const outer = zip({ 'inner.zip': ZIP }, { method: 0 });
  const zstdFixture = fixture('packages/demo.tar.zst');
  test.each([
    ['a zip with no directory', stored.subarray(0, directory)],
    ['a zip cut by one byte', stored.subarray(0, -1)],
    ['a zip with a damaged directory entry', flip(stored, directory)],
    ['a zip whose directory counts too few entries', overwrite(stored, -14, hex('01000100'))],
    ['a zip with a damaged local header', flip(stored, stored.lastIndexOf('PK\x03\x04'))],
    ['a zip member that starts past the end', patch(stored, directory + 42, 4, 2 ** 30)],
    ['a changed byte in a stored member', flip(stored, code(stored))],
    ['a changed byte that also breaks a bundle', flip(stored, stored.indexOf('CCOB') + 24)],
    ['a wrong CRC on a deflated member', zip({ 'a.so': { data: PLAIN, crc: crc32(PLAIN) + 1 } })],
    ['a member longer than declared', zip({ 'a.so': { data: PLAIN, size: PLAIN.length - 1 } })],
    ['a member shorter than declared', zip({ 'a.so': { data: PLAIN, size: PLAIN.length + 1 } })],
    ['a member size that deflate cannot reach', zip({ 'a.so': { data: PLAIN, size: 2 ** 50 } }, { zip64: true })],
    ['a cut deflate stream', zip({ 'a.so': { data: PLAIN, stream: deflateRawSync(PLAIN).subarray(0, -20) } })],
    ['a member that is no deflate stream', zip({ 'a.so': { data: PLAIN, stream: Buffer.alloc(99, 0xff) } })],
    ['a zip cut just after a zip that is stored in it', outer.subarray(0, outer.lastIndexOf('PK\x01\x02'))],
    ['a cut zip behind a #! line', concat(SHEBANG, ZIP).subarray(0, -30)],
    ['a cut zip behind a whole one', concat(ZIP, ZIP.subarray(0, 200))],
    ['a sparse map that is out of order', tar({ a: sparse(noise(8), [8, 4, 0, 4], 12) })],
    ['a sparse map that leaves the file', tar({ a: sparse(noise(8), [8, 8], 12) })],
    ['a sparse map that misses stored bytes', tar({ a: sparse(noise(8), [0, 4], 12) })],
    ['a pax record of the wrong length', tar({ x: { type: 'x', data: concat('99 path=a\n') }, ...MEMBERS })],
    ['bzip2 cut in a block', BZIP2.subarray(0, 900)],
    ['bzip2 cut before its end mark', BZIP2.subarray(0, -10)],
    ['bzip2 with a changed byte', flip(BZIP2, 900)],
    ['bzip2 with a wrong stream CRC', flip(BZIP2, -3)],
    ['bzip2 with a damaged second stream', concat(BZIP2, flip(BZIP2, 0))],
    ['a tar cut just after the header of a library', TAR.subarray(0, 512)],
    ['a tar cut in the magic of a library', gzip(TAR.subarray(0, 514))],
    ['a tar cut in a library', TAR.subarray(0, 3000)],
    ['a tar cut in text', TAR.subarray(0, second + 515)],
    ['a tar cut in a header', TAR.subarray(0, second + 100)],
    ['a tar cut between members', TAR.subarray(0, second)],
    ['a tar with a damaged header', flip(TAR, second)],
    ['a tar with a damaged first header', flip(TAR, 0)],
    ['a cut tar in a whole gzip stream', gzip(TAR.subarray(0, 3000))],
    ['gzip cut early', gzip(TAR).subarray(0, 20)],
    ['gzip cut in the middle', gzip(TAR).subarray(0, 700)],
    ['gzip cut in its trailer', gzip(TAR).subarray(0, -1)],
    ['gzip with a wrong CRC', flip(gzip(TAR), -8)],
    ['a cut gzip of one library', gzip(PLAIN).subarray(0, -30)],
    ['zstd cut in the middle', zstd(TAR).subarray(0, 9000)],
    ['zstd cut by one byte', zstd(TAR).subarray(0, -1)],
    ['zstd cut in its checksum', zstdFixture.subarray(0, -1)],
    ['zstd with a wrong checksum', flip(zstdFixture, -1)],
    ['zstd with a damaged second frame', concat(zstd(TAR.subarray(0, second)), flip(zstd(TAR.subarray(second)), 0))],
    ['xz cut in the middle', crc.subarray(0, 9000)],
    ['xz cut by one byte', crc.subarray(0, -1)],
    ['xz with a wrong CRC32', flip(crc, code(crc))],
    ['xz with a wrong SHA-256', flip(sha256, code(sha256))],
    ['xz with a wrong CRC64', flip(fixture('packages/crc64.tar.xz'), -25)],
    ['xz with a damaged index', flip(crc, -14)],
    ['a deb cut short', deb(gzip(TAR)).subarray(0, -200)],
    ['a deb with no data', deb(gzip(TAR)).subarray(0, deb(gzip(TAR)).indexOf('data.tar'))],
    ['an rpm cut in its header', fixture('packages/xz.rpm').subarray(0, 1000)],
    ['an rpm cut in its payload', fixture('packages/xz.rpm').subarray(0, -1000)],
    ['an rpm with no payload', rpm('')],
    ['an rpm whose cpio has no trailer', rpm(gzip(cpio(MEMBERS).subarray(0, -124)))],
    ['an rpm whose cpio has a damaged header', rpm(gzip(overwrite(cpio(MEMBERS), 54, 'zz')))],
    ['a cut package inside a whole one', zip({ 'inner.tar.gz': gzip(TAR).subarray(0, 700) })],
  ])('%s', async (_, bytes) => {
    const report = await scanInProcess({ pkg: bytes }, TWO);
    expect(report.findings).toMatchObject([
      { rule: 'corrupt-file', severity: 'error', path: expect.stringMatching(/^pkg/) },
    ]);
  });

  test.each([
    ['zip', flip(stored, code(stored)), 'pkg!/lib/b.so'],
    ['tar', TAR.subarray(0, -3000), 'pkg!/lib/a.so'],
    ['nested package', tar({ 'bad.tar.gz': gzip(TAR).subarray(0, 20), 'b.so': GOOD }), 'pkg!/b.so'],
  ])('the rest of a damaged %s is listed', async (_, bytes, path) => {
    expect(pathsWithCode(await scan({ pkg: bytes }))).toContain(path);
  });

  test('a damaged bundle in a whole package is blamed on its member', async () => {
    const bytes = zip({ 'demo/a.so': library([ccob(unit(TWO), { totalSize: 1 })]) });
    expect(findingsOf(await scan({ 'demo.whl': bytes }))).toEqual(['total-size demo.whl!/demo/a.so']);
  });
});

test.each([
  ['a zip member compressed with LZMA', zip({ 'a.so': { data: PLAIN, method: 14 } })],
  ['a deb with raw LZMA', deb(concat(hex('5d00008000ffffffffffffffff00'), noise(99)), 'data.tar.lzma')],
  ['an rpm with raw LZMA', rpm(concat(hex('5d00008000ffffffffffffffff00'), noise(99)), 'lzma')],
  ['7z', concat(hex('377abcaf271c0004'), noise(99))],
])('%s is unsupported-format, never skipped', async (_, bytes) => {
  expect(rulesOf(await scan({ 'libdemo.so': GOOD, pkg: bytes }))).toEqual(['unsupported-format']);
});

test.each([
  ['a tar', 'demo.tar.gz', flip(gzip(overwrite(TAR, 0, noise(512))), -8)],
  ['a library', 'libdemo.so.gz', flip(gzip(flip(PLAIN, 0)), -8)],
])('damage that makes %s unrecognisable inside gzip shows in the checksum', async (_, name, bytes) => {
  expect(rulesOf(await scan({ 'a.so': GOOD, [name]: bytes }))).toEqual(['corrupt-file']);
});

test('a changed byte in the payload of an rpm is found, though its zstd frame has no checksum', async () => {
  expect(rulesOf(await scan({ pkg: flip(fixture('packages/zstd.rpm'), -3000) }))).toEqual(['corrupt-file']);
});

test('a deb whose data has a damaged magic fails', async () => {
  expect(rulesOf(await scan({ 'a.so': GOOD, 'b.deb': deb(flip(gzip(TAR), 0)) }))).toEqual(['corrupt-file']);
});

describe('what real tools write holds the bytes of the library', () => {
  const library = fixture('libs/packed.so');
  const expected = async () => bundlesOf(await scanInProcess({ library }));

  test.each([
    ...['gnu', 'oldgnu', '0.0', '0.1', '1.0', 'bsdtar'].map((form) => [`sparse-${form}.tar.gz`, 30 * 65_536 + 5]),
    ...['streams.tar.bz2', 'padded.zip', 'app.pyz', 'links.cpio.bz2'].map((name) => [name, library.length]),
  ])('%s', async (name, size) => {
    const report = await scanInProcess({ pkg: fixture(`forms/${name}`) });
    expect(report.findings).toEqual([]);
    expect(report.files.at(-1)).toMatchObject({ path: 'pkg!/lib/libdemo.so', size, bundles: await expected() });
  });

  test('a hole in the middle of a library reads as zeros', async () => {
    const hole = PLAIN.indexOf(zeros(1024));
    const stored = concat(PLAIN.subarray(0, hole), PLAIN.subarray(hole + 1024));
    const map = [0, hole, hole + 1024, stored.length - hole];
    const report = await scanInProcess({ pkg: tar({ 'a.so': sparse(stored, map, PLAIN.length), 'b.so': PLAIN }) });
    expect({ ...report.files[1], path: '' }).toEqual({ ...report.files[2], path: '' });
  });

  test('reading bzip2 prints no warning', async () => {
    expect(await run(fixtures, ['scan', 'packages/demo.tar.bz2'])).toMatchObject({ exit: 0, stderr: '' });
  });
});

test('a prefixed zip says so, and a script that is none has no record', async () => {
  const scripts = { 'run.sh': SHEBANG, 'run.sh.gz': gzip(SHEBANG) };
  const { files } = await scanInProcess({ 'app.pyz': concat(SHEBANG, zip(scripts)), ...scripts });
  expect(files).toMatchObject([
    { path: 'app.pyz', kind: 'package', form: 'prefixed-zip', otherMembers: { length: 2 } },
  ]);
});
