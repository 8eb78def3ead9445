import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { chunksOf, concat, layOut, u16, u32, u64, zeros } from './bytes.js';
import { codeObject, spirv } from './code-object.js';
import { zstd } from './compress.js';

export const BUNDLE_MAGIC = '__CLANG_OFFLOAD_BUNDLE__';
export const HOST_ID = 'host-x86_64-unknown-linux-gnu-';

export function entryId(target) {
  return `hipv4-${target === 'amdgcnspirv' ? 'spirv64' : 'amdgcn'}-amd-amdhsa--${target}`;
}

/** The plain bundle of one source file. `kernels` and `options` are those of `codeObject`. */
export function unit(targets, kernels, options) {
  const imageFor = (target) => (target === 'amdgcnspirv' ? spirv() : codeObject(target, kernels, options));
  return bundle(targets.map((target) => [entryId(target), imageFor(target)]));
}

/** A plain bundle of `[entry ID, image]` pairs, after an empty host entry. */
export function bundle(entries, { align = 8, host = true } = {}) {
  const all = host ? [[HOST_ID, zeros(0)], ...entries] : entries;
  const tableEnd = all.reduce((end, [id]) => end + 24 + Buffer.byteLength(id), 32);
  const images = layOut(
    all.map(([, image]) => image),
    align,
    tableEnd,
  );
  const records = all.map(([id, image], i) => [[images.offsets[i], image.length, Buffer.byteLength(id)].map(u64), id]);
  return concat(BUNDLE_MAGIC, u64(all.length), records, images.bytes);
}

/** A compressed bundle. Each field is right unless given; the two sizes may be functions of the right value. */
export function ccob(plain, { version = 3, method = 'zstd', ...fields } = {}) {
  const stream = fields.stream ?? (method === 'zlib' ? deflateSync(plain) : zstd(plain));
  const size = (name, right) => {
    const given = fields[name] ?? right;
    return (version >= 3 ? u64 : u32)(typeof given === 'function' ? given(right) : given);
  };
  return concat(
    'CCOB',
    u16(version),
    u16({ zlib: 0, zstd: 1 }[method] ?? method),
    version === 1 ? '' : size('totalSize', (version >= 3 ? 32 : 24) + stream.length),
    size('uncompressedSize', plain.length),
    fields.hash ?? md5(plain).subarray(0, 8),
    stream,
  );
}

function md5(bytes) {
  const hash = createHash('md5');
  for (const chunk of chunksOf(bytes)) hash.update(chunk);
  return hash.digest();
}
