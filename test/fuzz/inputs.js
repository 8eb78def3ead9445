import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { deflateSync, gunzipSync } from 'node:zlib';
import { encode } from '@msgpack/msgpack';
import {
  ar,
  bitcode,
  bundle,
  ccob,
  codeObject,
  concat,
  cpio,
  cubin,
  cudaLibrary,
  cudaUnit,
  deb,
  dll,
  entryId,
  fatbin,
  gzip,
  hostOnly,
  kpack,
  library,
  lz4,
  MiB,
  note,
  object,
  offloadBinary,
  offloadHost,
  ptx,
  rdcObject,
  resealTar,
  rpm,
  sparse,
  splitLibrary,
  storedDeflate,
  tar,
  unit,
  xz,
  zeros,
  zip,
  zstd,
} from '../support/build/index.js';
import { aks2 } from '../support/build/aotriton.js';
import { dockerSave, ociLayout } from '../support/build/image.js';
import * as tensile from '../support/build/tensile.js';
import { fixture, fixtures } from '../support/fixtures.js';
import { GOOD, TWO } from '../support/samples.js';
import { mutate, randomOf } from './mutate.js';

const UNIT = unit(TWO, ['_Z4gemmIfEvPT_', 'axpy']);
const REAL_CCOB = fixture('device/v3.hipfb');
const REAL_PLAIN = fixture('device/plain.hipfb');
const METADATA = encode({
  'amdhsa.kernels': [{ '.name': 'k', '.symbol': 'k.kd', '.vgpr_count': 300 }],
  'amdhsa.target': 'amdgcn-amd-amdhsa--gfx1400',
});
const MEMBERS = { 'lib/a.so': GOOD, README: 'text', [`${'long/'.repeat(25)}b.so`]: GOOD, 'c.so': { link: 'a.so' } };
const OBJECTS = { 'a.o': object(UNIT), 'a_name_of_over_sixteen_bytes.o': object(ccob(UNIT)) };
const LINKS = {
  'lib/a.so': GOOD,
  'lib/hard.so': { hardLink: 'lib/a.so' },
  lib64: { link: './lib/../lib' },
  'b.so': { link: '/lib64/a.so' },
};
const UPPER_LAYER = { 'lib/': '', 'lib/.wh..wh..opq': '', 'lib/new.so': GOOD, '.wh.b.so': '', 'lib64/c.so': GOOD };
const PACKED = Object.fromEntries(TWO.map((target) => [`attn_fwd--Arch_${target}`, codeObject(target)]));
const unpacked = (name) => gunzipSync(fixture(`forms/${name}.gz`));
const withText = (tree, name, layer) => ({ ...tree, [name]: layer(concat(tree[name])) });
const binary = (arch, image = codeObject(arch)) => ({ arch, image });

/**
 * Each recipe passes its layers through `layer`, which damages one of them. The layers around that one are built
 * afterwards, so their sizes and checksums are right and the damage reaches the parser inside.
 */
const RECIPES = {
  'bundles.so': (layer) =>
    layer(library([layer(ccob(layer(UNIT))), layer(UNIT), layer(ccob(UNIT, { version: 2, method: 'zlib' }))])),
  'addends.so': (layer) => layer(library([UNIT, ccob(UNIT, { version: 1 })], { pointers: 'addend', align: 8 })),
  'symbols.so': (layer) => layer(library([UNIT, UNIT], { pointers: 'symbol', extendedCounts: true, align: 8 })),
  'linked.so': (layer) =>
    layer(
      hostOnly({
        linking: { needed: ['libamdhip64.so.7'], runPath: '$ORIGIN', imports: ['__fatbinwrap_1'], exports: ['run'] },
      }),
    ),
  'registered.so': (layer) => layer(fixture('loading/linked.so')),
  'bundles.dll': (layer) => layer(dll([layer(UNIT), ccob(UNIT)])),
  'bundles.hipfb': (layer) => layer(concat(layer(UNIT), layer(ccob(UNIT, { version: 1, method: 'zlib' })), ccob(UNIT))),
  'real-image.hipfb': (layer) => ccob(bundle([[entryId('gfx90a:xnack-'), layer(fixture('device/v6.hsaco'))]])),
  'real-bundle.hipfb': (layer) => ccob(layer(REAL_PLAIN)),
  'real-stream.hipfb': (layer) => concat(REAL_CCOB.subarray(0, 32), layer(REAL_CCOB.subarray(32)), ccob(UNIT)),
  'zlib-stream.hipfb': (layer) => ccob(UNIT, { method: 'zlib', stream: layer(deflateSync(UNIT)) }),
  'notes.hsaco': (layer) => codeObject('gfx1400', ['k'], { notes: layer(note('AMDGPU', 32, layer(METADATA))) }),
  'rdc.o': (layer) => layer(rdcObject(TWO.map((target) => [entryId(target), bitcode(16)]))),
  'openmp.so': (layer) =>
    offloadHost([
      layer(offloadBinary([binary('gfx90a')])),
      layer(
        offloadBinary(
          TWO.map((arch) => binary(arch)),
          { version: 2 },
        ),
      ),
    ]),
  'nested.so': (layer) =>
    offloadHost([
      offloadBinary([binary('gfx90a', layer(offloadBinary([binary('gfx90a')])))]),
      offloadBinary([binary('sm_80', layer(cudaUnit(['sm_80'])))]),
    ]),
  'cuda.so': (layer) =>
    layer(
      cudaLibrary(
        [undefined, 'lz4', 'zstd'].map((compression) =>
          layer(cudaUnit(['sm_80', 'compute_90a'], ['k'], { compression })),
        ),
      ),
    ),
  'images.fatbin': (layer) =>
    fatbin([
      { target: 'sm_86', image: layer(fixture('nvidia/loose.cubin')), compression: 'zstd' },
      { target: 'compute_90', image: layer(ptx('compute_90', ['a', 'b'])), compression: 'lz4' },
      { target: 'sm_80', image: cubin('sm_80'), compression: 'lz4', stream: layer(lz4(cubin('sm_80'))) },
    ]),
  'zstd.kpack': (layer) =>
    layer(kpack([0, 1].map((index) => ({ index, target: 'gfx942', image: layer(codeObject('gfx942')) })))),
  'none.kpack': (layer) =>
    layer(
      kpack(
        TWO.map((target) => ({ target, image: codeObject(target) })),
        { scheme: 'none' },
      ),
    ),
  'split.so': (layer) =>
    layer(
      splitLibrary([0, 1], {
        marker: layer(encode({ kernel_name: 'a.so', kpack_search_paths: ['a_@GFXARCH@.kpack'] })),
      }),
    ),
  'split.dll': (layer) => layer(splitLibrary([0, 1], { format: 'pe' })),
  'gnu.a': (layer) => layer(ar(OBJECTS)),
  'bsd.a': (layer) => layer(ar(OBJECTS, { style: 'bsd' })),
  'stored.zip': (layer) => layer(zip(MEMBERS, { method: 0 })),
  'zip64.zip': (layer) => layer(zip(MEMBERS, { zip64: true })),
  'member.whl': (layer) => zip({ 'a.so': layer(GOOD), 'b.so': { data: GOOD, stream: layer(storedDeflate(GOOD)) } }),
  'gnu.tar': (layer) => layer(tar(MEMBERS)),
  'resealed.tar': (layer) => resealTar(layer(tar({ 'lib/': '', ...MEMBERS }, { style: 'pax' }))),
  'pax.tar.zst': (layer) => layer(zstd(layer(tar(MEMBERS, { style: 'pax' })))),
  'real.tar.gz': (layer) => gzip(layer(gunzipSync(fixture('packages/pax.tar.gz')))),
  'blocks.tar.xz': (layer) => layer(xz(tar(MEMBERS), { check: 'sha256', blockSize: 8000 })),
  'nested.deb': (layer) => layer(deb(layer(gzip(tar({ 'a.zip': layer(zip(MEMBERS)) }))))),
  'cpio.rpm': (layer) => layer(rpm(gzip(layer(cpio(MEMBERS))))),
  'resealed-links.tar': (layer) => resealTar(layer(tar(LINKS))),
  'links.cpio': (layer) => layer(cpio(LINKS)),
  'padded.zip': (layer) => concat(layer(zip(MEMBERS)), zeros(5000)),
  'prefixed.pyz': (layer) => concat('#!/bin/sh\n', layer(zip(MEMBERS, { zip64: true }))),
  'appended.exe': (layer) => concat(GOOD, layer(zip(MEMBERS))),
  'hole.tar': (layer) => layer(tar({ 'a.so': sparse(GOOD, [0, 64, 64, GOOD.length - 64], MiB), 'b.so': GOOD })),
  ...Object.fromEntries(
    ['gnu', '0.0', '0.1', '1.0'].map((form) => {
      const archive = unpacked(`sparse-${form}.tar`);
      // The headers and the map come first.
      const [start, rest] = [archive.subarray(0, 4096), archive.subarray(4096)];
      return [`resealed-sparse-${form}.tar`, (layer) => resealTar(concat(layer(start), rest))];
    }),
  ),
  'image.tar': (layer) => layer(tar(withText(ociLayout({ layers: [LINKS, UPPER_LAYER] }), 'index.json', layer))),
  'resealed-layers.tar': (layer) =>
    tar(ociLayout({ layers: [LINKS, UPPER_LAYER].map((members) => resealTar(layer(tar(members)))) })),
  'resealed-manifests.tar': (layer) =>
    tar(ociLayout({ layers: [LINKS], tag: 'a', change: layer }, { layers: [LINKS, UPPER_LAYER], tag: 'b' })),
  'resealed-saved.tar.gz': (layer) =>
    gzip(tar(withText(dockerSave({ layers: [LINKS, UPPER_LAYER, LINKS] }), 'manifest.json', layer))),
  'umoci.tar': (layer) => layer(unpacked('umoci.tar')),
  'content.aks2': (layer) =>
    layer(aks2({ ...PACKED, 'k--Arch_gfx90a': layer(codeObject('gfx90a')) }, { content: layer })),
  'aotriton.whl': (layer) =>
    zip({ 'amd-gfx942/flash/attn_fwd.zip': layer(zip({ 'Q=fp16': layer(aks2(PACKED)) }, { method: 0 })) }),
  ...indexRecipes(),
};

/** One index of each kind that Tensile's layouts have, plain and deflated. */
function indexRecipes() {
  const folders = [tensile.merged(), tensile.lazy(), tensile.lite(), tensile.lite(['gfx942'], { version: 2 })];
  const indexes = folders
    .flatMap(Object.entries)
    .filter(([name]) => name.endsWith('.dat') && !name.includes('gfx1100'));
  return Object.fromEntries(
    indexes.flatMap(([name, bytes], number) => [
      [name, (layer) => layer(bytes)],
      ...(number % 3 ? [] : [[`${name}.zlib`, (layer) => layer(deflateSync(layer(bytes)))]]),
    ]),
  );
}

const samples = readdirSync(fixtures, { recursive: true })
  .filter(
    (path) =>
      path !== basename(path) && !/\.(sh|py|json|md|tsv)$/.test(path) && statSync(join(fixtures, path)).isFile(),
  )
  .sort((a, b) => (a < b ? -1 : 1))
  .map((path) => [basename(path), (layer) => layer(fixture(path))]);

export const INPUTS = [...Object.entries(RECIPES), ...samples].map(([name, build]) => {
  let layers = 0;
  const original = build((bytes) => (layers++, bytes));
  return { name: String(name), build, layers, original };
});

/** Case `number` of a seed, which is always the same bytes. */
export function caseOf(seed, number) {
  const random = randomOf(`${seed} ${number}`);
  // Half of the cases go to the recipes, which are fewer but reach deeper.
  const input = INPUTS[random(random(2) ? Object.keys(RECIPES).length : INPUTS.length)];
  const chosen = random(input.layers);
  let index = 0;
  let mutated;
  const bytes = input.build((layer) => {
    if (index++ !== chosen) return layer;
    mutated = mutate(layer, random);
    return mutated.bytes;
  });
  const description = `${input.name}, layer ${chosen}: ${mutated.steps.join(', ')}`;
  const mayEndTar = mutated.bytes.includes('ustar') && mutated.steps.some((step) => step.startsWith('wipe'));
  return { input, bytes, description, isBlank: !mutated.bytes.some(Boolean), mayEndTar };
}
