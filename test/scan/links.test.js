import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { concat, cpio, gzip, noise, rpm, tar, zip } from '../support/build/index.js';
import { folderWith } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { fatcheck } from '../support/library.js';
import { GOOD } from '../support/samples.js';

const inspect = (tree, inputs = ['.'], options = {}) =>
  fatcheck.inspect(inputs, { root: folderWith(tree), ...options });
const linksOf = ({ links = [] }) => Object.fromEntries(links.map(({ path, to }) => [path, to]));
const pathsOf = ({ files }) => files.map(({ path }) => path);

const TREE = {
  'lib/a.so.1.2': GOOD,
  'lib/a.so.1': { link: 'a.so.1.2' },
  'lib/a.so': { link: 'a.so.1' },
  lib64: { link: 'lib' },
  'bin/through': { link: '../lib64/a.so' },
  'lib/self': { link: 'self' },
  README: 'text',
  'README.md': { link: 'README' },
  'lib/table.dat': { link: '../README' },
};
const LINKS = {
  'bin/through': 'lib/a.so.1.2',
  'lib/a.so': 'lib/a.so.1.2',
  'lib/a.so.1': 'lib/a.so.1.2',
  'lib/self': undefined,
  'lib/table.dat': 'README',
  lib64: 'lib',
};

describe('on disk', () => {
  test('a link leads through chains and folders, and is left out if it leads to plain data', async () => {
    const tree = { ...TREE, 'lib/z.so': { hardLink: 'lib/a.so.1.2' }, gone: { link: 'nowhere' }, up: { link: '.' } };
    const expected = { ...LINKS, 'lib/z.so': 'lib/a.so.1.2', gone: undefined, up: '.' };
    expect(linksOf(await inspect(tree))).toStrictEqual(expected);
  });

  test('inputs that overlap list each link once, and no file as a link to itself', async () => {
    expect((await inspect(TREE, ['lib', '.', 'lib/a.so.1.2'])).links).toEqual((await inspect(TREE)).links);
  });

  test('a link out of the scan is the file, and a second one leads to it', async () => {
    const tree = { 'store/1': GOOD, 'out/a.so': { link: '../store/1' }, 'out/b.so': { link: '../store/1' } };
    expect(linksOf(await inspect(tree, ['out']))).toEqual({ 'out/b.so': 'out/a.so' });
  });

  test.each(['link', 'hardLink'])("a file in a content store is read under its %s's name", async (kind) => {
    const name = 'TensileLibrary_lazy_gfx942.dat';
    const inventory = await inspect({
      '0a1b': fixture(`stores/tensile/${name}`),
      '0other': { link: '0a1b' },
      [name]: { [kind]: '0a1b' },
    });
    expect(inventory.files).toMatchObject([{ path: name, kind: 'index' }]);
    expect(linksOf(inventory)).toEqual({ '0a1b': name, '0other': name });
  });

  test('an excluded link is left out, and a link to an excluded file still names it', async () => {
    const tree = { 'a.co': GOOD, 'b.co': { link: 'a.co' }, 'c.co': { link: 'a.co' } };
    const inventory = await inspect(tree, ['.'], { exclude: ['a.co', 'c.co'] });
    expect(inventory).toEqual({ files: [], links: [{ path: 'b.co', to: 'a.co' }] });
  });
});

describe('in a package', () => {
  const inside = (links) =>
    Object.fromEntries(Object.entries(links).map(([path, to]) => [`p!/${path}`, to && `p!/${to}`]));

  test.each([
    ['tar', tar],
    ['compressed tar', (members) => gzip(tar(members))],
    ['zip', zip],
    ['rpm', (members) => rpm(gzip(cpio(members)))],
  ])('%s', async (_, pack) => {
    const more = {
      'lib/abs.so': { link: '/lib64/a.so' },
      'lib/k.co': { link: '../share/k.co' },
      out: { link: '../x' },
    };
    expect(linksOf(await inspect({ p: pack({ ...TREE, ...more }) }))).toStrictEqual(
      inside({ ...LINKS, 'lib/abs.so': 'lib/a.so.1.2', 'lib/k.co': 'share/k.co', out: undefined }),
    );
  });

  const long = `${'long/'.repeat(30)}a.so`;
  test.each([
    ['a hard link in a tar', tar({ './lib/a.so': GOOD, './lib/b.so': { hardLink: './lib/a.so' } }), 'lib/a.so'],
    ['a cpio link before its data', cpio({ 'lib/b.so': { hardLink: 'lib/a.so' }, 'lib/a.so': GOOD }), 'lib/a.so'],
    ['a cpio link after its data', cpio({ 'lib/a.so': GOOD, 'lib/b.so': { hardLink: 'lib/a.so' } }), 'lib/a.so'],
    ['a long target in a GNU tar', tar({ [long]: GOOD, 'lib/b.so': { hardLink: long } }), long],
    ['a long target in a pax tar', tar({ [long]: GOOD, 'lib/b.so': { hardLink: long } }, { style: 'pax' }), long],
  ])('%s', async (_, p, to) => {
    const inventory = await inspect({ p });
    expect(pathsOf(inventory)).toEqual(['p', `p!/${to}`]);
    expect(linksOf(inventory)).toEqual(inside({ 'lib/b.so': to }));
  });

  test("GNU cpio's links", async () => {
    expect(linksOf(await inspect({ p: fixture('forms/links.cpio.bz2') }))).toEqual(
      inside({ 'lib/hard.so': 'lib/libdemo.so', 'lib/soft.so': 'lib/libdemo.so' }),
    );
  });
});

describe('what stands in for a binary', () => {
  const POINTER = 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n';
  const tree = { 'a.so': '', 'b.whl': POINTER, 'c.co': noise(99), server: POINTER, 'logo.png': POINTER, empty: '' };

  test.each([
    ['on disk', tree],
    ['in a zip', { p: zip(tree) }],
    ['in a stream', { p: gzip(tar(tree)) }],
    ['in an rpm', { p: rpm(gzip(cpio(tree))) }],
  ])('%s', async (_, files) => {
    const misnamed = (await inspect(files)).files.filter(({ skipped }) => skipped === 'misnamed');
    expect(misnamed.map(({ path, placeholder }) => [path.replace('p!/', ''), placeholder])).toEqual([
      ['a.so', 'empty'],
      ['b.whl', 'lfs'],
      ['c.co', undefined],
      ['server', 'lfs'],
    ]);
  });

  test('other files are listed if their names do not rule out a binary', async () => {
    const listed = ['a.bin', 'a.hipfb', 'a.node', 'a.out', 'app-1.2', 'lib.so', 'lib.so.gz', 'server'];
    const others = ['.git/HEAD', '.gitignore', 'a/.cache/b/c', 'main.cpp', 'notes.txt.gz'];
    const files = Object.fromEntries([...listed, ...others].map((name) => [`.build/${name}`, 'text']));
    const { otherFiles } = await inspect({ ...files, '.build/real': GOOD }, ['.build']);
    expect(otherFiles).toEqual(listed.map((name) => [`.build/${name}`, 4]));
  });
});

describe('a known form that is not read says so', () => {
  const PTX = '//\n// Generated by NVIDIA NVVM Compiler\n//\n\n.version 8.0\n.target sm_80\n.address_size 64\n';
  const ISO = fixture('forms/demo.iso.gz');

  test.each([
    ['loose PTX', { 'k.txt': PTX }],
    ['loose PTX', { p: gzip(tar({ 'k.ptx': PTX })) }],
    ['an ISO image', { disc: gunzipSync(ISO) }],
    ['an ISO image', { 'demo.iso.gz': ISO }],
    ['an ISO image', { p: zip({ 'demo.iso': gunzipSync(ISO) }) }],
    ['a self-extracting installer', { 'a.run': '#!/bin/sh\n# This script was generated using Makeself 2.4.5\n' }],
    ['a QCOW disk image', { disk: concat(Buffer.from('QFI\xfb', 'latin1'), noise(999)) }],
  ])('%s (%#)', async (unread, tree) => {
    const { path: _, size: __, ...record } = (await inspect(tree)).files.at(-1);
    expect(record).toEqual({ kind: 'other', bundles: [], unread });
  });

  test('a look-alike has no record', async () => {
    const tree = { 'notes.iso': 'text', 'a.s': '.version 1.0\n.text\n' };
    expect(pathsOf(await inspect({ ...tree, p: gzip(tar(tree)) }))).toEqual(['p']);
  });
});
