// Valid streams that need no compressor, so that Node 20 can write them and a test can tell where each byte lies.
import { createHash } from 'node:crypto';
import { crc32 as update, gzipSync } from 'node:zlib';
import { chunksOf, concat, hex, integer, KiB, padded, piecesOf, u16, u32, u64, u8 } from './bytes.js';

const ZSTD_BLOCK = 128 * KiB;

/** One frame of raw blocks, with run-length blocks for the holes of a Sparse. */
export function zstd(bytes, { windowLog = 17, contentSize = bytes.length } = {}) {
  const blocks = piecesOf(bytes).flatMap((piece) =>
    ranges(piece.length ?? piece, ZSTD_BLOCK).map(([start, end]) =>
      typeof piece === 'number'
        ? { type: 1, size: end - start, body: u8(0) }
        : { type: 0, size: end - start, body: piece.subarray(start, end) },
    ),
  );
  if (blocks.length === 0) blocks.push({ type: 0, size: 0, body: '' });
  return concat(
    hex('28b52ffd'),
    u8(contentSize === null ? 0 : 0xc0),
    u8((windowLog - 10) << 3),
    contentSize === null ? '' : u64(contentSize),
    blocks.map(({ type, size, body }, i) => [integer(3, size * 8 + type * 2 + Number(i === blocks.length - 1)), body]),
  );
}

export function skippableFrame(content) {
  return concat(u32(0x184d2a50), u32(content.length), content);
}

export function gzip(bytes, options) {
  return gzipSync(bytes, options);
}

const XZ_CHECKS = {
  none: [0, () => ''],
  crc32: [1, (bytes) => u32(crc32(bytes))],
  sha256: [10, (bytes) => createHash('sha256').update(bytes).digest()],
};

/** One stream whose blocks hold uncompressed LZMA2 chunks. */
export function xz(bytes, { check = 'crc32', blockSize = bytes.length || 1, dictionary = 16 } = {}) {
  const [id, checkOf] = XZ_CHECKS[check];
  const flags = concat(u8(0), u8(id));
  const blocks = ranges(bytes.length, blockSize).map(([from, to]) => {
    const content = bytes.subarray(from, to);
    const chunks = ranges(content.length, 64 * KiB).map(([start, end]) => [
      u8(start === 0 ? 1 : 2),
      integer(2, end - start - 1, true),
      content.subarray(start, end),
    ]);
    const body = concat(withCrc(concat(hex('02002101'), u8(dictionary), hex('000000'))), chunks, u8(0));
    const digest = checkOf(content);
    return { bytes: [padded(body, 4), digest], record: [varint(body.length + digest.length), varint(content.length)] };
  });
  const index = withCrc(padded([u8(0), varint(blocks.length), blocks.map((block) => block.record)], 4));
  const footer = concat(u32(index.length / 4 - 1), flags);
  const body = blocks.map((block) => block.bytes);
  return concat(hex('fd377a585a00'), withCrc(flags), body, index, u32(crc32(footer)), footer, 'YZ');
}

/** One raw LZ4 block of literals. */
export function lz4(bytes) {
  if (bytes.length < 15) return concat(u8(bytes.length << 4), bytes);
  const rest = bytes.length - 15;
  return concat(u8(0xf0), Buffer.alloc(Math.floor(rest / 255), 255), u8(rest % 255), bytes);
}

/** Raw deflate in stored blocks. */
export function storedDeflate(bytes) {
  const blocks = bytes.length === 0 ? [[0, 0]] : ranges(bytes.length, 0xffff);
  return concat(
    blocks.map(([from, to]) => [u8(to === bytes.length), u16(to - from), u16(~(to - from)), bytes.subarray(from, to)]),
  );
}

export function crc32(bytes) {
  let crc = 0;
  for (const chunk of chunksOf(bytes)) if (chunk.length > 0) crc = update(chunk, crc);
  return crc;
}

function withCrc(bytes) {
  return concat(bytes, u32(crc32(bytes)));
}

function varint(value) {
  return value < 128 ? u8(value) : concat(u8(128 + (value % 128)), varint(Math.floor(value / 128)));
}

function ranges(length, step) {
  return Array.from({ length: Math.ceil(length / step) }, (_, i) => [i * step, Math.min(length, (i + 1) * step)]);
}
