import { closeSync, ftruncateSync, openSync, rmSync, writeSync } from 'node:fs';

export const KiB = 2 ** 10;
export const MiB = 2 ** 20;
export const GiB = 2 ** 30;

/** Bytes that are mostly zeros and too many to hold. Builders take one wherever they take a Buffer. */
export class Sparse {
  /** Each piece is a Buffer, or a number that stands for that many zeros. */
  constructor(pieces) {
    this.pieces = pieces;
    this.length = pieces.reduce((total, piece) => total + (piece.length ?? piece), 0);
  }
}

export function zeros(length) {
  return length > 16 * MiB ? new Sparse([length]) : Buffer.alloc(length);
}

export function concat(...parts) {
  const flat = parts.flat(Infinity).map((part) => (typeof part === 'string' ? Buffer.from(part) : part));
  return flat.some((part) => part instanceof Sparse) ? new Sparse(flat.flatMap(piecesOf)) : Buffer.concat(flat);
}

export function piecesOf(bytes) {
  return bytes instanceof Sparse ? bytes.pieces : [bytes];
}

export function* chunksOf(bytes) {
  for (const piece of piecesOf(bytes)) {
    if (typeof piece !== 'number') yield piece;
    else {
      const blank = Buffer.alloc(MiB);
      for (let left = piece; left > 0; left -= MiB) yield blank.subarray(0, Math.min(left, MiB));
    }
  }
}

export function writeBytes(path, bytes) {
  // ext4 flushes a file that is truncated and written again, which takes far longer than making a new one.
  rmSync(path, { force: true });
  const fd = openSync(path, 'w');
  let position = 0;
  for (const piece of piecesOf(concat(bytes))) {
    position += typeof piece === 'number' ? piece : writeSync(fd, piece, 0, piece.length, position);
  }
  ftruncateSync(fd, position);
  closeSync(fd);
}

/** Wraps around like the field would, so that negative and oversized values can be written. */
export function integer(width, value, bigEndian = false) {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
  const field = bytes.subarray(0, width);
  return bigEndian ? field.reverse() : field;
}

export const u8 = (value) => integer(1, value);
export const u16 = (value) => integer(2, value);
export const u32 = (value) => integer(4, value);
export const u64 = (value) => integer(8, value);
export const hex = (digits) => Buffer.from(digits, 'hex');

export function alignUp(offset, alignment) {
  return Math.ceil(offset / alignment) * alignment;
}

export function padded(bytes, alignment) {
  const joined = concat(bytes);
  return concat(joined, zeros(alignUp(joined.length, alignment) - joined.length));
}

/** Puts the parts one after another, each aligned. `start` is where the result will lie. */
export function layOut(parts, alignment, start = 0) {
  const offsets = [];
  let end = start;
  const pieces = parts.map((part) => {
    const gap = alignUp(end, alignment) - end;
    offsets.push(end + gap);
    end += gap + part.length;
    return [zeros(gap), part];
  });
  return { offsets, bytes: concat(pieces) };
}

/** NUL-terminated strings after an empty one, and the offset of each. */
export function stringTable(strings) {
  const { offsets, bytes } = layOut(
    ['', ...strings].map((text) => Buffer.from(`${text}\0`)),
    1,
  );
  return { offsets: offsets.slice(1), bytes };
}

/** Bytes that do not compress, the same for the same seed. None is an ASCII letter, so no magic occurs by chance. */
export function noise(length, seed = 1) {
  const bytes = Buffer.alloc(length);
  let state = seed;
  for (let i = 0; i < length; i++) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    bytes[i] = 0x80 | (state >>> 25);
  }
  return bytes;
}

/** A copy in which the little-endian field at `offset` is `change`, or `change(old value)`. */
export function patch(bytes, offset, width, change) {
  const old = Buffer.concat([bytes.subarray(offset, offset + width)], 8).readBigUInt64LE();
  return overwrite(bytes, offset, integer(width, typeof change === 'function' ? change(Number(old)) : change));
}

export function overwrite(bytes, offset, replacement) {
  const at = offset < 0 ? bytes.length + offset : offset;
  if (at >= bytes.length) throw new RangeError(`offset ${offset} is outside the ${bytes.length} bytes`);
  const copy = Buffer.from(bytes);
  concat(replacement).copy(copy, at);
  return copy;
}

export function flip(bytes, offset, mask = 1) {
  return overwrite(bytes, offset, u8(bytes.at(offset) ^ mask));
}

export function offsetsOf(bytes, needle) {
  const offsets = [];
  for (let at = bytes.indexOf(needle); at >= 0; at = bytes.indexOf(needle, at + 1)) offsets.push(at);
  return offsets;
}
