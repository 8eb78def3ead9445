// Builds with what earlier releases could not see. test/reports/<release>/ holds what its own dist/ reported of each:
//   node test/support/older-builds.js 1.1.0 path/to/1.1.0/dist/cli.js
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { deflateRaw, gzip } from 'pako';
import { dockerSave, ociLayout } from './build/image.js';
import { bundle, codeObject, concat, entryId, library, noise, tar, unit, zip } from './build/index.js';
import * as t from './build/tensile.js';
import { root } from './dist.js';
import { fixture, fixtures } from './fixtures.js';
import { GOOD, libraryOf, TWO } from './samples.js';
import { under, writeTree } from './tree.js';

const packs = Object.fromEntries(
  readdirSync(join(fixtures, 'stores/aotriton'), { recursive: true, encoding: 'utf8' })
    .filter((path) => statSync(join(fixtures, 'stores/aotriton', path)).isFile())
    .map((path) => [`aotriton.images/${path}`, fixture(`stores/aotriton/${path}`)]),
);
const stores = { 'a.so': GOOD, ...packs, 'db/gfx942.kdb': noise(9000), 'rocfft_kernel_cache.db': noise(5000) };
// The stored report has each package's size, and node:zlib deflates to another size on each version of Node.
const zipOf = (files) => zip(Object.entries(files).map(([name, data]) => [name, { data, stream: deflateRaw(data) }]));
const layers = [
  { 'opt/a.so': libraryOf({ gemm: [...TWO, 'gfx90a'] }), 'opt/b.so': libraryOf({ old: ['gfx906'] }), 'opt/c.so': GOOD },
  { 'opt/a.so': GOOD, 'opt/.wh.b.so': '' },
];

export const OLDER_BUILDS = {
  stores,
  wheel: { 'p.whl': zipOf(stores) },
  tensile: under('hipblaslt/library', t.remove(t.lite(), 'extop_gfx1100')),
  loading: {
    'a.so': library([bundle([[entryId('gfx90a'), codeObject('gfx90a:xnack-')]]), unit(['gfx90a'], [])]),
    'k.hsaco': codeObject('gfx90a', [{ name: 'fill', size: 9000 }], { descriptorsOnly: true }),
  },
  forms: {
    'a.so': GOOD,
    'app.pyz': concat(Buffer.from('#!/usr/bin/env python3\n'), zipOf({ 'b.so': GOOD })),
    'demo.tar.bz2': fixture('packages/demo.tar.bz2'),
  },
  saved: { 'image.tar': tar(dockerSave({ layers })) },
  layout: under('image', ociLayout({ layers: layers.map((layer) => Buffer.from(gzip(tar(layer)))) })),
  compiled: Object.fromEntries(
    ['90a.cubin', 'cuda-here.so', 'libpool.so.1', 'linked.so', 'unoptimised.so', 'unregistered.so'].map((name) => [
      name,
      fixture(`loading/${name}`),
    ]),
  ),
};

export const RELEASES = ['1.0.0', '1.1.0', '1.2.0'];
export const olderReport = (name, release = '1.0.0') => join(root, `test/reports/${release}/${name}.json`);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, tree] of Object.entries(OLDER_BUILDS)) {
    const cwd = mkdtempSync(join(tmpdir(), 'fatcheck-older-'));
    writeTree(cwd, tree);
    const args = [process.argv[3], 'scan', '.', '--format', 'json', '--output', olderReport(name, process.argv[2])];
    spawnSync(process.execPath, args, { cwd, stdio: 'inherit' });
    rmSync(cwd, { recursive: true });
  }
}
