import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { dockerSave, ociLayout } from '../support/build/image.js';
import {
  ar,
  ccob,
  concat,
  flip,
  gzip,
  hex,
  hostOnly,
  library,
  noise,
  object,
  tar,
  unit,
  zip,
  zstd,
} from '../support/build/index.js';
import { folderWith } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { diffInProcess, scanInProcess } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';
import { findingsOf, pathsWithCode, targetsOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';
import { under } from '../support/tree.js';

const SHORT = library([unit(['gfx942'])]);
const BAD = library([flip(ccob(unit(TWO)), 24)]);
const inspect = (tree, options) => fatcheck.inspect(['.'], { root: folderWith(tree), ...options });
const imageOf = (...layers) => ({ i: tar(ociLayout({ layers })) });
const faultsOf = ({ files }) => files.flatMap(({ path, faults = [] }) => faults.map(({ rule }) => `${rule} ${path}`));

describe('an image is its final file system', () => {
  const image = {
    layers: [
      { 'opt/a.so': SHORT, 'opt/old.so': BAD, 'etc/motd': 'old' },
      {},
      { 'opt/a.so': GOOD, 'opt/.wh.old.so': '', 'etc/motd': 'newer' },
      {},
    ],
  };
  const [oci, saved] = [ociLayout(image), dockerSave(image)];
  const blobs = Object.keys(oci).filter((path) => oci[path][0] === 0x1f);
  const both = { ...oci, 'manifest.json': JSON.stringify([{ Layers: [blobs[0], blobs[2]] }]) };

  test.each([
    ['an OCI tar', { i: tar(oci) }, 'i'],
    ['an OCI tar with ./', { i: tar(under('.', oci)) }, 'i'],
    ['an OCI folder', under('out/i', oci), 'out/i'],
    ['an OCI folder that is the root', oci, '.'],
    ['an OCI folder in a zip', { p: zip(under('i', oci)) }, 'p!/i'],
    ['zstd layers', { i: tar(ociLayout({ layers: image.layers.map((layer) => zstd(tar(layer))) })) }, 'i'],
    ['docker save', { i: tar(saved) }, 'i'],
    ['docker save through gzip', { i: gzip(tar(saved)) }, 'i'],
    ['docker save, unpacked', under('i', saved), 'i'],
    ['docker save with both forms', { i: tar(both) }, 'i'],
  ])('%s', async (_, tree, path) => {
    const report = await scanInProcess(tree, TWO);
    expect(report.findings).toEqual([]);
    expect(report.files.filter((file) => file.path !== 'p')).toMatchObject([
      { path, kind: 'package', form: 'image', otherMembers: [['etc/motd', 5]] },
      { path: `${path}!/opt/a.so`, size: GOOD.length },
    ]);
    expect([report.links, report.otherFiles]).toEqual([undefined, undefined]);
  });

  test.each(['umoci.tar.gz', 'skopeo.tar.gz'])('%s', async (name) => {
    const report = await scanInProcess({ i: fixture(`forms/${name}`) }, TWO);
    expect([report.findings, pathsWithCode(report)]).toEqual([[], ['i!/opt/lib/libdemo.so']]);
  });

  test('what lies beside a layout is read too', async () => {
    expect(pathsWithCode(await inspect({ ...oci, 'dist/b.so': GOOD }))).toEqual(['.!/opt/a.so', 'dist/b.so']);
  });
});

test.each([
  ['a whiteout deletes a folder', [{ 'a/b/c.so': GOOD, 'ab.so': GOOD }, { '.wh.a': '' }], ['ab.so']],
  ['a whiteout spares its own layer', [{ 'a.so': BAD }, { 'a.so': GOOD, '.wh.a.so': '' }], ['a.so']],
  [
    'an opaque marker that comes last',
    [{ 'a/old.so': GOOD }, { 'a/new.so': GOOD, 'a/.wh..wh..opq': '' }],
    ['a/new.so'],
  ],
  ['an opaque root', [{ 'old.so': GOOD }, { '.wh..wh..opq': '', 'new.so': GOOD }], ['new.so']],
  ['a file comes back', [{ 'a.so': BAD }, { '.wh.a.so': '' }, { 'a.so': GOOD }], ['a.so']],
  [
    'folders merge',
    [
      { 'a/': '', 'a/b.so': GOOD },
      { 'a/': '', 'a/c.so': GOOD },
    ],
    ['a/b.so', 'a/c.so'],
  ],
  ['a file replaces a folder', [{ 'a/b.so': BAD }, { a: GOOD }], ['a']],
  ['a folder replaces a file', [{ a: BAD, b: GOOD }, { 'a/': '' }], ['b']],
  ['a link replaces a file', [{ a: BAD, b: GOOD }, { a: { link: 'b' } }], ['b']],
  [
    'a name that repeats in a layer',
    [
      [
        ['a.so', BAD],
        ['a.so', GOOD],
      ],
    ],
    ['a.so'],
  ],
  [
    'a file goes through a linked folder',
    [{ 'usr/lib/a.so': BAD, lib: { link: '/usr/lib' } }, { 'lib/a.so': GOOD }],
    ['usr/lib/a.so'],
  ],
  [
    'an opaque folder replaces a link',
    [
      { 'usr/lib/a.so': GOOD, lib: { link: 'usr/lib' } },
      { 'lib/': '', 'lib/.wh..wh..opq': '' },
    ],
    ['usr/lib/a.so'],
  ],
  ['a hard link outlives its target', [{ a: GOOD }, { b: { hardLink: 'a' } }, { '.wh.a': '' }], ['b']],
  ['a hard link keeps its content', [{ a: GOOD, b: { hardLink: 'a' } }, { a: 'text' }], ['b']],
  [
    'a layout in a layer',
    [under('inner', ociLayout({ layers: [{ 'a.so': BAD }, { 'a.so': GOOD }] }))],
    ['inner!/a.so'],
  ],
  ['a package in a layer', [{ 'p.whl': zip({ 'a.so': GOOD }) }], ['p.whl!/a.so']],
  ['a layer with no end blocks', [tar({ 'a.so': GOOD }).subarray(0, 512 + GOOD.length)], ['a.so']],
])('%s', async (_, layers, paths) => {
  const report = await scanInProcess(imageOf(...layers), TWO);
  expect([report.findings, pathsWithCode(report)]).toEqual([[], paths.map((path) => `i!/${path}`)]);
});

test('links lead across layers, and to nothing where the file is gone', async () => {
  const { links } = await inspect(
    imageOf(
      { 'opt/rocm-7/a.so': GOOD, 'opt/rocm-7/b.so': GOOD, 'b.so': { link: '/opt/rocm/b.so' } },
      { 'opt/rocm': { link: '../../opt/rocm-7' }, 'a.so': { link: 'opt/rocm/a.so' }, 'opt/rocm-7/.wh.b.so': '' },
      { 'hard.so': { hardLink: 'opt/rocm-7/a.so' } },
    ),
  );
  expect(links).toEqual([
    { path: 'i!/a.so', to: 'i!/opt/rocm-7/a.so' },
    { path: 'i!/b.so' },
    { path: 'i!/hard.so', to: 'i!/opt/rocm-7/a.so' },
    { path: 'i!/opt/rocm', to: 'i!/opt/rocm-7' },
  ]);
});

describe('several images', () => {
  const shared = { 'a.so': GOOD };
  const [one, two] = [{ layers: [shared] }, { layers: [shared, { 'a.so': SHORT }] }];
  test.each([
    ['tags', dockerSave({ ...one, tag: 'amd/app:1' }, { ...two, tag: 'amd/app:2' }), ['amd_app:1', 'amd_app:2']],
    [
      'platforms',
      ociLayout({ ...one, tag: 'v1' }, { ...two, tag: 'v1', platform: 'linux/arm64' }),
      ['linux-amd64', 'linux-arm64'],
    ],
    ['neither', ociLayout(one, two), ['linux-amd64', 'linux-amd64#2']],
  ])('are told apart by %s', async (_, tree, folders) => {
    const inventory = await inspect({ i: tar(tree) });
    expect(pathsWithCode(inventory).sort()).toEqual(folders.map((folder) => `i!/${folder}/a.so`).sort());
    expect(targetsOf(inventory).map(({ length }) => length)).toEqual(expect.arrayContaining([1, 2]));
  });

  const without = (tree, start) => Object.fromEntries(Object.entries(tree).filter(([, bytes]) => bytes !== start));
  const absent = gzip(tar({ 'b.so': GOOD }));
  test.each([
    [
      'one image under two tags',
      dockerSave({ ...one, tag: 'a' }),
      (tree) => ({ ...tree, 'manifest.json': tree['manifest.json'].replace(/^\[(.*)\]$/, '[$1,$1]') }),
    ],
    ['an attestation', ociLayout(one, { layers: [concat('{}')], layerType: 'application/vnd.in-toto+json' })],
    ['a platform that was not pulled', ociLayout(one, { layers: [absent] }), (tree) => without(tree, absent)],
    ['a blob that nothing names', { ...ociLayout({ layers: [{ 'b.so': BAD }] }), ...ociLayout(one) }],
  ])('%s is no second image', async (_, tree, change = (same) => same) => {
    const report = await scanInProcess({ i: tar(change(tree)) });
    expect([report.findings, pathsWithCode(report)]).toEqual([[], ['i!/a.so']]);
  });
});

test.each([
  ['an OCI artifact', ociLayout({ layers: [zip({ 'a.so': GOOD })], layerType: 'application/zip' })],
  ['a manifest.json of another kind', { 'manifest.json': '[{"Layers":["background"]}]', 'a.so': GOOD }],
])('%s is an ordinary package', async (_, tree) => {
  const inventory = await inspect({ p: tar(tree) });
  expect([inventory.files[0].form, faultsOf(inventory), targetsOf(inventory).length]).toEqual([undefined, [], 1]);
});

describe('a damaged image is one corrupt-file', () => {
  const layer = tar({ 'a.so': GOOD, notes: 'some text' });
  const oci = ociLayout({ layers: [{ 'b.so': GOOD }, layer] });
  const saved = dockerSave({ layers: [layer] });
  const pathOf = (text) => Object.keys(oci).find((path) => oci[path].includes(text));
  const [blob, manifest] = [pathOf('some text'), pathOf('"config"')];
  const without = (gone) => Object.fromEntries(Object.entries(oci).filter(([path]) => path !== gone));

  test.each([
    ['an absent layer', without(blob), /layer .* is missing/],
    ['an absent manifest', without(manifest), /is missing/],
    ['an absent index', without('index.json'), /index\.json. is missing/],
    ['a cut index', { ...oci, 'index.json': oci['index.json'].slice(0, -9) }, /no valid image manifest/],
    [
      'a cut manifest.json',
      { ...saved, 'manifest.json': saved['manifest.json'].slice(0, -3) },
      /no valid image manifest/,
    ],
    ['a changed manifest', { ...oci, [manifest]: concat(oci[manifest], ' ') }, /fails its digest/],
    ['a changed byte in a layer', { ...oci, [blob]: flip(layer, layer.indexOf('some text')) }, /fails its digest/],
    ['a layer cut between members', { ...oci, [blob]: layer.subarray(0, -2048) }, /fails its digest/],
    ['a layer of noise', { ...oci, [blob]: noise(999) }, /no tar archive/],
    [
      'a layer that was cut before it was saved',
      dockerSave({ layers: [layer.subarray(0, 999)] }),
      /layer .* cut short/,
    ],
  ])('%s', async (_, tree, message) => {
    for (const files of [{ i: tar(tree) }, under('i', tree)])
      expect((await scanInProcess(files, TWO)).findings).toMatchObject([
        { rule: 'corrupt-file', path: 'i', message: expect.stringMatching(message) },
      ]);
  });
});

test('a layer that is encrypted is unsupported, and one that is kept elsewhere is not read', async () => {
  const layer = noise(999);
  const layoutOf = (type) => ociLayout({ layers: [layer], layerType: `application/vnd.oci.image.layer.${type}` });
  expect(faultsOf(await inspect({ i: tar(layoutOf('v1.tar+encrypted')) }))).toEqual(['unsupported-format i']);
  const foreign = Object.entries(layoutOf('nondistributable.v1.tar')).filter(([, bytes]) => bytes !== layer);
  const inventory = await inspect({ i: tar(foreign) });
  expect([faultsOf(inventory), inventory.files[0].unread]).toEqual([[], expect.stringMatching(/kept elsewhere/)]);
});

describe('the other files of an image', () => {
  const SEVEN = concat(hex('377abcaf271c0004'), noise(99));
  const cutTar = gzip(tar({ a: noise(9999) })).subarray(0, 5000);

  test.each([
    ['a cut archive', 'a.tgz', cutTar, /damaged archive/],
    ['a form that is not read', 'a.7z', SEVEN, /unsupported form/],
    ['an encrypted zip', 'a.zip', fixture('packages/encrypted.zip'), /unsupported form/],
    ['an archive past a limit', 'a.tar', tar({ ['a'.repeat(5000)]: '' }), /past a limit/],
    ['a cut program among test data', 'go/testdata/a', hostOnly().subarray(0, 200), /test data/],
  ])('%s is not read, and no fault', async (_, name, bytes, unread) => {
    const inventory = await inspect(imageOf({ 'a.so': GOOD, [name]: bytes }));
    expect(faultsOf(inventory)).toEqual([]);
    expect(inventory.files.flatMap((file) => file.unread ?? [])).toContainEqual(expect.stringMatching(unread));
    expect(faultsOf(await inspect({ p: tar({ [name]: bytes }) }))).not.toEqual([]);
  });

  test('many broken archives are one notice, and one that had device code on base fails', async () => {
    const broken = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`data/${i}.tgz`, cutTar]));
    const head = imageOf({ 'a.so': GOOD, ...broken });
    expect((await scanInProcess(head)).findings).toMatchObject([{ rule: 'not-inspected', severity: 'notice' }]);
    const base = imageOf({ 'a.so': GOOD, ...broken, 'data/7.tgz': gzip(tar({ 'b.so': SHORT })) });
    const errors = (await diffInProcess(base, head)).findings.filter(({ severity }) => severity === 'error');
    expect(errors).toMatchObject([{ path: expect.stringContaining('i!/data/7.tgz') }]);
  });

  test.each([
    ['a cut library', 'a.so', GOOD.subarray(0, -100)],
    [
      'a cut archive that shows device code',
      'a.a',
      ar({ 'k.o': object(unit(TWO)), 'l.o': noise(999) }).subarray(0, -9),
    ],
  ])('%s is still a fault', async (_, name, bytes) => {
    expect(findingsOf(await scanInProcess(imageOf({ [name]: bytes })))).toEqual([`corrupt-file i!/${name}`]);
  });
});

describe('exclude works on final paths', () => {
  const image = { layers: [{ 'opt/a.so': GOOD, 'opt/test/t.so': BAD, 'old.so': BAD }, { '.wh.old.so': '' }] };
  const globs = ['**/*.json', '**/*.tar', '**/.*'];
  test.each([
    ['a tar', { i: tar(ociLayout(image)) }, [...globs, '**/blobs/**']],
    ['docker save', { i: gzip(tar(dockerSave(image))) }, globs],
    ['a folder', under('i', ociLayout(image)), globs],
  ])('in %s', async (_, tree, unrelated) => {
    const { files } = await inspect(tree, { exclude: ['i!/opt/test', ...unrelated] });
    expect(files.map(({ path }) => path)).toEqual(['i', 'i!/opt/a.so']);
  });
});

test('extract writes only what survives, under its final path', async () => {
  const shared = { 'opt/a.so': SHORT, 'old.so': GOOD };
  const layers = (last) => [shared, { '.wh.old.so': '', [last]: 'text' }];
  const root = folderWith({ i: tar(ociLayout({ layers: layers('x'), tag: 'x' }, { layers: layers('y'), tag: 'y' })) });
  const { written } = await fatcheck.extract(['i'], { root, out: 'out' });
  expect(written).toEqual(['i_x_opt_a.so.0.gfx942.hsaco', 'i_y_opt_a.so.0.gfx942.hsaco']);
  expect(readdirSync(join(root, 'out'))).toEqual(written);
});
