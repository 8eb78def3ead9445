// An xz stream (xz-file-format.txt):
//   header[12]: magic[6] flags[2] crc32    blocks    index    footer[12]: crc32 backwardSize:u32 flags[2] "YZ"
// The index lists each block's unpadded and unpacked size. Streams may follow each other, with zero padding between.
import { crc32 } from 'node:zlib';
import { Cursor } from './cursor.js';
import { alignUp, hasMagic } from './fields.js';
import { checkLimit, corrupt, unsupported } from './format-error.js';
import { isZero } from './search.js';
import type { ByteSource } from './source.js';

export const XZ_MAGIC = '\xfd7zXZ\0';
export const CHECKS = { none: 0, crc32: 1, crc64: 4, sha256: 10 };

export interface XzBlock {
  offset: number;
  /** Header, data and check, without the padding before the check. */
  unpaddedSize: number;
  size: number;
  check: number;
}

/** The blocks of all streams, found from the end. Each can be unpacked by itself. */
export function readXzBlocks(source: ByteSource): XzBlock[] {
  const streams: XzBlock[][] = [];
  for (let end = source.size; end > 0;) {
    for (const step of [4096, 4]) while (end >= step && isZero(source.read(end - step, step))) end -= step;
    const footer = source.peek(Math.max(0, end - 12), 12);
    if (end < 32 || !hasMagic(footer, 'YZ', 10) || crc32(footer.subarray(4, 10)) !== footer.readUInt32LE(0)) {
      throw corrupt('its xz data is cut short or has a damaged end');
    }
    const indexSize = (footer.readUInt32LE(4) + 1) * 4;
    const indexStart = end - 12 - indexSize;
    if (indexStart < 12) throw damaged('index');
    const blocks = readIndex(source.read(indexStart, indexSize), footer[9]!);

    let at = indexStart;
    for (const block of blocks.toReversed()) block.offset = at -= alignUp(block.unpaddedSize, 4);
    end = at - 12;
    if (end < 0 || !source.read(end, 12).equals(streamHeader(footer[9]!))) throw damaged('header');
    if (!Object.values(CHECKS).includes(footer[9]!)) throw unsupported(`xz check type ${footer[9]}`);
    streams.push(blocks);
  }
  return streams.reverse().flat();
}

export function streamHeader(check: number): Buffer {
  return Buffer.concat([Buffer.from(XZ_MAGIC, 'latin1'), withCrc(Buffer.of(0, check))]);
}

/** The index and footer of a stream that holds one block. */
export function streamEnd(unpaddedSize: number, size: number, check: number): Buffer {
  const records = Buffer.of(0, 1, ...encodeNumber(unpaddedSize), ...encodeNumber(size));
  const index = withCrc(Buffer.concat([records], alignUp(records.length, 4)));
  const footer = Buffer.of(0, 0, 0, 0, index.length / 4 - 1, 0, 0, 0, 0, check, 0x59, 0x5a);
  footer.writeUInt32LE(crc32(footer.subarray(4, 10)));
  return Buffer.concat([index, footer]);
}

export function withCrc(bytes: Buffer): Buffer {
  const result = Buffer.concat([bytes], bytes.length + 4);
  result.writeUInt32LE(crc32(bytes), bytes.length);
  return result;
}

function readIndex(index: Buffer, check: number): XzBlock[] {
  if (index[0] !== 0 || !withCrc(index.subarray(0, -4)).equals(index)) throw damaged('index');
  const numbers = new Cursor(index).seek(1);
  const count = numbers.uleb128();
  if (count > index.length / 2) throw damaged('index');
  checkLimit('members', count);
  return Array.from({ length: count }, () => ({
    offset: 0,
    unpaddedSize: numbers.uleb128(),
    size: numbers.uleb128(),
    check,
  }));
}

function encodeNumber(value: number): number[] {
  return value < 0x80 ? [value] : [(value % 0x80) + 0x80, ...encodeNumber(Math.floor(value / 0x80))];
}

function damaged(part: string): Error {
  return corrupt(`its xz data has a damaged ${part}`);
}
