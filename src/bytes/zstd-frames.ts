// A zstd frame (RFC 8878):
//   magic[4]  descriptor  window?  dictionaryId[0..4]  contentSize[0..8]  blocks  checksum[4]?
// Each block starts with 24 bits: last:1 type:2 size:21. Type 1 stores one byte and repeats it.
// A skippable frame is a magic from 0x184D2A50 to 5F, a u32 length, and that many bytes.
import { corrupt } from './format-error.js';
import type { ByteSource } from './source.js';

const MAGIC = 0xfd2fb528;
const DESCRIPTOR_FIELD = 4;
const WINDOW_FIELD = 5;
const SINGLE_SEGMENT = 0x20;
const MIN_WINDOW_LOG = 10;
const [REPEATED, COMPRESSED] = [1, 2];
const MAX_BLOCK = 128 * 1024;

export interface Frame {
  offset: number;
  length: number;
  window: number;
  contentSize: number | undefined;
  /** The least and the most that it can unpack to. */
  minSize: number;
  maxSize: number;
  checksum: boolean;
}

export function isZstd(head: Buffer): boolean {
  return head.length >= 4 && (head.readUInt32LE(0) === MAGIC || isSkippable(head));
}

/** Walks the frames at the start of `source` without decoding them. `length` is where they end. */
export function measureZstd(source: ByteSource): { frames: Frame[]; length: number } {
  const frames: Frame[] = [];
  let length = 0;
  while (source.size - length >= 4 && isZstd(bytesAt(source, length, 4))) {
    if (isSkippable(bytesAt(source, length, 4))) {
      length += 8 + bytesAt(source, length + 4, 4).readUInt32LE(0);
    } else {
      const frame = measureFrame(source, length);
      frames.push(frame);
      length += frame.length;
    }
    if (length > source.size) throw corrupt('its zstd data is cut short');
  }
  if (length === 0) throw corrupt('its data does not start with a zstd frame');
  return { frames, length };
}

/**
 * The frame's start, up to its window byte, with a window no larger than the frame can fill. A compressor that reads
 * from a pipe declares its full window even for a few bytes, and a decoder would allocate it.
 */
export function narrowedHeader(data: ByteSource, { window, maxSize }: Frame): Buffer {
  const header = Buffer.from(data.read(0, WINDOW_FIELD + 1));
  const log = Math.ceil(Math.log2(Math.max(MAX_BLOCK, maxSize)));
  const hasWindow = (header[DESCRIPTOR_FIELD]! & SINGLE_SEGMENT) === 0;
  if (hasWindow && 2 ** log < window) header[WINDOW_FIELD] = (log - MIN_WINDOW_LOG) << 3;
  return header;
}

function isSkippable(head: Buffer): boolean {
  return head.readUInt32LE(0) >>> 4 === 0x184d2a5;
}

function measureFrame(source: ByteSource, offset: number): Frame {
  const start = bytesAt(source, offset + DESCRIPTOR_FIELD, 2);
  const descriptor = start[0]!;
  if (descriptor & 8) throw corrupt('its zstd frame has a reserved bit set');
  const singleSegment = (descriptor & SINGLE_SEGMENT) !== 0;
  const sizeWidth = [singleSegment ? 1 : 0, 2, 4, 8][descriptor >> 6]!;
  let at = offset + WINDOW_FIELD + (singleSegment ? 0 : 1);
  const dictionary = bytesAt(source, at, [0, 1, 2, 4][descriptor & 3]!);
  if (dictionary.some(Boolean)) throw corrupt('its zstd frame needs a dictionary');
  at += dictionary.length;

  const sizeField = bytesAt(source, at, sizeWidth);
  let contentSize: number | undefined;
  if (sizeWidth === 8) contentSize = Number(sizeField.readBigUInt64LE());
  else if (sizeWidth > 0) contentSize = sizeField.readUIntLE(0, sizeWidth) + (sizeWidth === 2 ? 256 : 0);
  at += sizeWidth;

  let minSize = 0;
  let maxSize = 0;
  for (let last = false; !last;) {
    const header = bytesAt(source, at, 3).readUIntLE(0, 3);
    const type = (header >> 1) & 3;
    const size = header >> 3;
    if (type > COMPRESSED || size > MAX_BLOCK) throw corrupt('its zstd data holds an invalid block');
    last = (header & 1) === 1;
    minSize += type === COMPRESSED ? 0 : size;
    maxSize += type === COMPRESSED ? MAX_BLOCK : size;
    at += 3 + (type === REPEATED ? 1 : size);
  }
  if (contentSize !== undefined && contentSize > maxSize) {
    throw corrupt(`its zstd frame declares ${contentSize} bytes, more than its blocks can hold`, contentSize);
  }

  const checksum = (descriptor & 4) !== 0;
  const window = singleSegment ? contentSize! : 2 ** (MIN_WINDOW_LOG + (start[1]! >> 3)) * (1 + (start[1]! & 7) / 8);
  const length = at + (checksum ? 4 : 0) - offset;
  return {
    offset,
    length,
    window,
    contentSize,
    minSize: contentSize ?? minSize,
    maxSize: contentSize ?? maxSize,
    checksum,
  };
}

function bytesAt(source: ByteSource, offset: number, length: number): Buffer {
  if (offset + length > source.size) throw corrupt('its zstd data is cut short');
  return source.read(offset, length);
}
