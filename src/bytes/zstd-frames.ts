// A zstd frame (RFC 8878):
//   magic[4]  descriptor  window?  dictionaryId[0..4]  contentSize[0..8]  blocks  checksum[4]?
// Each block starts with 24 bits: last:1 type:2 size:21. Type 1 stores one byte and repeats it.
// A skippable frame is a magic from 0x184D2A50 to 5F, a u32 length, and that many bytes.
import { u64 } from './fields.js';
import { corrupt } from './format-error.js';
import type { ByteSource } from './source.js';

const MAGIC = 0xfd2fb528;
const MAX_BLOCK = 128 * 1024;

export interface Frame {
  offset: number;
  length: number;
  window: number;
  contentSize: number | undefined;
  /** The most that it can unpack to. */
  maxSize: number;
  checksum: boolean;
}

export function isZstd(head: Buffer): boolean {
  return head.length >= 4 && (head.readUInt32LE(0) === MAGIC || isSkippable(head));
}

/** Walks the frames at the start of `source` without decoding them. `length` is where they end. */
export function measureZstd(source: ByteSource): { frames: Frame[]; length: number } {
  const frames: Frame[] = [];
  const bytes = new Lookahead(source);
  let length = 0;
  while (source.size - length >= 4 && isZstd(bytes.at(length, 4))) {
    if (isSkippable(bytes.at(length, 4))) {
      length += 8 + bytes.at(length + 4, 4).readUInt32LE(0);
    } else {
      const frame = measureFrame(bytes, length);
      frames.push(frame);
      length += frame.length;
    }
    if (length > source.size) throw corrupt('its zstd data is cut short');
  }
  if (length === 0) throw corrupt('its data does not start with a zstd frame');
  return { frames, length };
}

function isSkippable(head: Buffer): boolean {
  return head.readUInt32LE(0) >>> 4 === 0x184d2a5;
}

function measureFrame(bytes: Lookahead, offset: number): Frame {
  const start = bytes.at(offset + 4, 2);
  const descriptor = start[0]!;
  if (descriptor & 8) throw corrupt('its zstd frame has a reserved bit set');
  const singleSegment = (descriptor & 0x20) !== 0;
  const sizeWidth = [singleSegment ? 1 : 0, 2, 4, 8][descriptor >> 6]!;
  let at = offset + (singleSegment ? 5 : 6);
  const dictionary = bytes.at(at, [0, 1, 2, 4][descriptor & 3]!);
  if (dictionary.some(Boolean)) throw corrupt('its zstd frame needs a dictionary');
  at += dictionary.length;

  const sizeField = bytes.at(at, sizeWidth);
  let contentSize: number | undefined;
  if (sizeWidth === 8) contentSize = u64(sizeField, 0);
  else if (sizeWidth > 0) contentSize = sizeField.readUIntLE(0, sizeWidth) + (sizeWidth === 2 ? 256 : 0);
  at += sizeWidth;

  let maxSize = 0;
  for (let last = false; !last;) {
    const header = bytes.at(at, 3).readUIntLE(0, 3);
    const [type, size] = [(header >> 1) & 3, header >> 3];
    if (type === 3 || size > MAX_BLOCK) throw corrupt('its zstd data holds an invalid block');
    last = (header & 1) === 1;
    maxSize += type === 2 ? MAX_BLOCK : size;
    at += 3 + (type === 1 ? 1 : size);
  }
  if (contentSize !== undefined && contentSize > maxSize) {
    throw corrupt(`its zstd frame declares ${contentSize} bytes, more than its blocks can hold`, contentSize);
  }

  const checksum = (descriptor & 4) !== 0;
  const window = singleSegment ? contentSize! : 2 ** (10 + (start[1]! >> 3)) * (1 + (start[1]! & 7) / 8);
  const length = at + (checksum ? 4 : 0) - offset;
  return { offset, length, window, contentSize, maxSize: contentSize ?? maxSize, checksum };
}

/** Keeps a run of tiny blocks from costing one system call each. */
class Lookahead {
  private bytes: Buffer = Buffer.alloc(0);
  private start = 0;

  constructor(private readonly source: ByteSource) {}

  at(offset: number, length: number): Buffer {
    if (offset + length > this.source.size) throw corrupt('its zstd data is cut short');
    if (offset < this.start || offset + length > this.start + this.bytes.length) {
      this.bytes = this.source.peek(offset, 512);
      this.start = offset;
    }
    return this.bytes.subarray(offset - this.start, offset - this.start + length);
  }
}
