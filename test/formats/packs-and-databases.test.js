import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { aks2, aotritonImages } from '../support/build/aotriton.js';
import {
  bitcode,
  codeObject,
  concat,
  flip,
  gzip,
  hostOnly,
  MiB,
  noise,
  overwrite,
  tar,
  u32,
  zip,
} from '../support/build/index.js';
import { folderWith, run } from '../support/cli.js';
import { fixture, fixtures } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';

const LFS = 'version https://git-lfs.github.com/spec/v1\noid sha256:0\n';
const CODE = codeObject('gfx942', ['attn_fwd']);
const ONE = { 'k--Arch_gfx942': CODE };
const KERNEL_ZIP = 'amd-gfx942/flash/attn_fwd.zip';

const row = (target, images = 1, code = codeObject(target, ['attn_fwd'])) => ({
  target,
  images,
  size: images * code.length,
});
const packsOf = ({ files }) => files.filter(({ pack }) => pack);
const packOf = async (bytes) => packsOf(await scanInProcess({ 'a.aks2': bytes }))[0];

describe('AOTriton packs', () => {
  const PACKS = { gfx11xx: ['gfx1100', 'gfx1151'], gfx942: ['gfx942'] };

  test.each([
    ['as files', aotritonImages(PACKS)],
    ['in stored zips', aotritonImages(PACKS, { zipped: true })],
    ['in a wheel', { 'p.whl': zip(aotritonImages(PACKS)) }],
    ['in a zip of their folder', { 'p.zip': zip(aotritonImages(PACKS)) }],
    ['in stored zips in a wheel', { 'p.whl': zip(aotritonImages(PACKS, { zipped: true })) }],
    ['in stored zips in a tar stream', { 'p.tgz': gzip(tar(aotritonImages(PACKS, { zipped: true }))) }],
  ])('cover what their entries name, %s', async (_, tree) => {
    const facts = {
      path: expect.any(String),
      size: expect.any(Number),
      kind: 'device',
      bundles: [],
      digest: expect.any(Number),
    };
    expect(packsOf(await scanInProcess(tree))).toEqual([
      { ...facts, pack: [row('gfx1100'), row('gfx1151')] },
      { ...facts, pack: [row('gfx942')] },
    ]);
  });

  test("what Python's lzma and zipfile wrote is read as its script says", async () => {
    const inventory = await fatcheck.inspect(['.'], { root: join(fixtures, 'stores/aotriton') });
    const found = Object.fromEntries(packsOf(inventory).map(({ path, pack, faults }) => [path, faults ?? pack]));
    expect(found).toEqual(JSON.parse(fixture('stores/aotriton.json')));
  });

  const generic = codeObject('gfx11-generic');
  const assembly = codeObject('gfx950:sramecc+');
  test.each([
    ['several images of a target add up', { ...ONE, 'l;;arch=gfx942': CODE }, [row('gfx942', 2)]],
    ['a target with only empty images covers nothing', { ...ONE, 'k--Arch_gfx950': '' }, [row('gfx942')]],
    ['an assembly entry has the processor of its code', { 'fmha_fwd.co': assembly }, [row('gfx950', 1, assembly)]],
    [
      'generic code covers only the processor that is named',
      { 'k--Arch_gfx1100': generic },
      [row('gfx1100', 1, generic)],
    ],
  ])('%s', async (_, images, expected) => {
    const { pack, faults } = await packOf(aks2(images));
    expect({ pack, faults }).toEqual({ pack: expected });
  });

  const withField = (offset, value) => aks2(ONE, { content: (bytes) => overwrite(bytes, offset, u32(value)) });
  test.each([
    ['empty', '', /is empty/],
    ['a pointer', LFS, /Git LFS/],
    ['another magic', flip(aks2(ONE), 0), /does not start with AKS2/],
    ['a cut header', aks2(ONE).subarray(0, 10), /its header would end/],
    ['a header alone', aks2(ONE).subarray(0, 16), /unpacks to 0 bytes/],
    ['a cut stream', aks2(ONE).subarray(0, -40), /xz data is cut short/],
    ['a changed byte', flip(aks2(ONE), 500), /checksum/],
    ['too small a size', aks2(ONE, { unpackedSize: (size) => size - 1 }), /unpacks to more/],
    ['too large a size', aks2(ONE, { unpackedSize: () => 2 ** 32 - 1 }), /unpacked size is 4294967295/],
    ['a directory larger than all', aks2(ONE, { directorySize: () => 1e6 }), /directory has 1000000 bytes/],
    ['more entries than fit', aks2(ONE, { entryCount: () => 2 ** 32 - 1 }), /do not fit/],
    ['entries that leave a gap', aks2(ONE, { entryCount: () => 0 }), /entries fill 0 bytes/],
    ['an image out of range', withField(8, 1), /the image of entry 1 would end/],
    ['a name out of range', withField(16, 99), /the name of entry 1 would end/],
    ['a name without its NUL', withField(16, 3), /has no end/],
  ])('%s is damage', async (_, bytes, words) => {
    expect(await packOf(bytes)).toMatchObject({
      pack: [],
      faults: [{ rule: 'corrupt-file', message: expect.stringMatching(words) }],
    });
  });

  test.each([
    ['noise', noise(99), /no ELF code object/],
    ['a cut code object', codeObject('gfx950').subarray(0, 300), /would end/],
    ['bitcode', bitcode(), /no AMDGPU code object/],
    ['host code', hostOnly(), /no AMDGPU code object/],
    ['code for another processor', CODE, /compiled for gfx942, not gfx950/],
  ])('an image that is %s is named, and hides no other', async (_, image, words) => {
    const { pack, faults } = await packOf(aks2({ 'k--Arch_gfx950': image, ...ONE }));
    expect(pack).toEqual([row('gfx942')]);
    expect(faults).toMatchObject([{ rule: 'corrupt-file', message: expect.stringMatching(words) }]);
    expect(faults[0].message).toContain('`k--Arch_gfx950`');
  });

  test.each([
    ['deflated', zip({ 'Q=1': aks2(ONE) }), /only stored members/],
    ['without its magic', zip({ 'Q=1': flip(aks2(ONE), 0) }, { method: 0 }), /does not start with AKS2/],
  ])('a member of a kernel zip that is %s is damage', async (_, bytes, words) => {
    expect(packsOf(await scanInProcess({ [KERNEL_ZIP]: bytes }))).toMatchObject([
      { path: `${KERNEL_ZIP}!/Q=1`, faults: [{ rule: 'corrupt-file', message: expect.stringMatching(words) }] },
    ]);
  });

  test('too many entries are refused from the header', async () => {
    const { faults } = await packOf(concat('AKS2', [2e6, 65_537, 2e6].map(u32)));
    expect(faults).toMatchObject([{ rule: 'limit-exceeded', message: expect.stringContaining('"pack-entries"') }]);
  });

  test('workers give what one thread gives', async () => {
    const large = codeObject('gfx942', ['attn_fwd'], { shared: 2 * MiB });
    const pack = aks2({ 'k--Arch_gfx942': large });
    const root = folderWith(Object.fromEntries(Array.from({ length: 16 }, (_, i) => [`${i}.aks2`, pack])));
    const { files } = await fatcheck.inspect(['.'], { root, jobs: 3 });
    expect(files.map((file) => file.pack)).toEqual(Array(16).fill([row('gfx942', 1, large)]));
  });

  test('extract writes the images of a target', async () => {
    const folder = folderWith(aotritonImages(PACKS, { zipped: true }));
    await run(folder, ['extract', '.', '--out', 'out', '--target', 'gfx1151']);
    const written = readdirSync(join(folder, 'out')).map((name) => readFileSync(join(folder, 'out', name)));
    expect(written).toEqual([codeObject('gfx1151', ['attn_fwd'])]);
  });
});

describe('databases are weighed', () => {
  const SQLITE = concat('SQLite format 3\0', noise(2000));

  test.each([
    ['db/gfx90a68.kdb', SQLITE, { database: 'miopen' }],
    ['db/gfx942.kdb.bz2', concat('BZh91AY&SY', noise(99)), { database: 'miopen' }],
    ['db/gfx942.kdb', '', { database: 'miopen', placeholder: 'empty' }],
    ['db/gfx942.kdb.bz2', LFS, { database: 'miopen', placeholder: 'lfs' }],
    ['rocfft/rocfft_kernel_cache.db', SQLITE, { database: 'rocfft' }],
  ])('%s: %#', async (path, bytes, facts) => {
    const { files } = await scanInProcess({ [path]: bytes, 'p.tgz': gzip(tar({ [path]: bytes })), 'other.db': SQLITE });
    const record = { size: bytes.length, kind: 'other', bundles: [], digest: expect.any(Number), ...facts };
    expect(files.filter(({ kind }) => kind !== 'package')).toEqual(
      [path, `p.tgz!/${path}`].sort().map((each) => ({ path: each, ...record })),
    );
  });
});
