import { encode } from '@msgpack/msgpack';
import { concat, layOut, u32, u64, zeros } from './bytes.js';
import { zstd } from './compress.js';
import { elf, SHF, SHT } from './elf.js';
import { pe } from './pe.js';

/** An archive of `{ library, index, target, image }` entries. `editToc` may change the table before it is stored. */
export function kpack(entries, { scheme = 'zstd-per-kernel', version = 1, editToc = () => {} } = {}) {
  const toc = {};
  for (const [ordinal, { library = 'lib/libdemo.so', index = 0, target, image }] of entries.entries()) {
    (toc[`${library}#${index}`] ??= {})[target] = { type: 'hsaco', ordinal, original_size: image.length };
  }
  const { data, index } = (scheme === 'none' ? blobs : frames)(entries.map(({ image }) => image));
  const targets = [...new Set(entries.map(({ target }) => target))];
  const table = {
    format_version: version,
    group_name: 'demo_lib',
    gfx_arch_family: targets[0] ?? '',
    gfx_arches: targets,
    toc,
    compression_scheme: scheme,
    ...index,
  };
  editToc(table);
  return concat('KPAK', u32(version), u64(64 + data.length), zeros(48), data, encode(table));
}

function blobs(images) {
  const { offsets, bytes } = layOut(images, 1, 64);
  return { data: bytes, index: { blobs: images.map(({ length }, i) => ({ offset: offsets[i], size: length })) } };
}

function frames(images) {
  const data = concat(
    u32(images.length),
    images.map((image) => zstd(image)).map((frame) => [u32(frame.length), frame]),
  );
  return { data, index: { zstd_offset: 64, zstd_size: data.length } };
}

/** A host file after the split, with one wrapper per index. `leftover` is what remains of its bundles. `rdc` is for the old driver's -fgpu-rdc. */
export function splitLibrary(indexes, options = {}) {
  const { library = 'lib/libdemo.so', searchPaths = ['../.kpack/demo_lib_@GFXARCH@.kpack'], format = 'elf' } = options;
  const { leftover, marker = encode({ kpack_search_paths: searchPaths, kernel_name: library }) } = options;
  const markerName = format === 'pe' ? '.kpackrf' : '.rocm_kpack_ref';
  const wrappers = ({ addressOf }) => indexes.map((index) => ['HIPK', u32(1), u64(addressOf(markerName)), u64(index)]);
  if (format === 'pe') {
    return pe([
      { name: '.hip_fat', data: leftover ?? '', virtualSize: 65536 },
      { name: '.hipFatB', data: wrappers },
      { name: markerName, data: marker },
    ]);
  }
  const fatbin = leftover ? { data: leftover } : { type: SHT.NOBITS, size: 65536 };
  return elf([
    { name: '.hip_fatbin', flags: SHF.ALLOC, align: 4096, ...fatbin },
    { name: '.hipFatBinSegment', flags: SHF.ALLOC | SHF.WRITE, align: 8, data: wrappers },
    { name: markerName, flags: SHF.ALLOC, data: marker },
    ...(options.rdc ? [{ name: '.hip_gpubin_handle', flags: SHF.ALLOC | SHF.WRITE, data: zeros(8) }] : []),
  ]);
}
