import { viewOf } from './fields.js';
import { corrupt } from './format-error.js';

export interface Encoding {
  bigEndian: boolean;
  /** The bytes in an address, offset or size: 4 or 8. */
  wordSize: number;
}

const LITTLE_ENDIAN: Encoding = { bigEndian: false, wordSize: 8 };

/**
 * Reads fields one after another, so that a parser names them in the order of their layout.
 * Reading past the end is a FormatError.
 */
export class Cursor {
  offset = 0;
  private readonly view: DataView;
  private readonly littleEndian: boolean;
  private readonly wordSize: number;

  constructor(
    private readonly data: Buffer,
    { bigEndian, wordSize }: Encoding = LITTLE_ENDIAN,
  ) {
    this.view = viewOf(data);
    this.littleEndian = !bigEndian;
    this.wordSize = wordSize;
  }

  get remaining(): number {
    return this.data.length - this.offset;
  }

  seek(offset: number): this {
    this.offset = offset;
    return this;
  }

  skip(length: number): this {
    this.offset += length;
    return this;
  }

  u8(): number {
    return this.view.getUint8(this.pass(1));
  }

  u16(): number {
    return this.view.getUint16(this.pass(2), this.littleEndian);
  }

  u32(): number {
    return this.view.getUint32(this.pass(4), this.littleEndian);
  }

  /** Values past 2^53 lose their low bits, which is harmless: they are far outside any source. */
  u64(): number {
    const { view, littleEndian } = this;
    const at = this.pass(8);
    const low = view.getUint32(littleEndian ? at : at + 4, littleEndian);
    const high = view.getUint32(littleEndian ? at + 4 : at, littleEndian);
    // A small value skips the multiplication, whose floating-point result V8 may store in an object of its own.
    return high === 0 ? low : low + high * 2 ** 32;
  }

  /** For a field that a finding quotes, whatever it holds. */
  exactU64(): bigint {
    return this.view.getBigUint64(this.pass(8), this.littleEndian);
  }

  i64(): number {
    return Number(this.view.getBigInt64(this.pass(8), this.littleEndian));
  }

  word(): number {
    return this.wordSize === 8 ? this.u64() : this.u32();
  }

  /** Seven bits a byte, lowest first, while the top bit is set. */
  uleb128(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = this.u8();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw corrupt('a number in it has no end');
  }

  bytes(length: number): Buffer {
    return this.data.subarray(this.pass(length), this.offset);
  }

  /** The text up to a NUL, which is passed too. */
  text(): string {
    const end = this.data.indexOf(0, this.offset);
    return this.data.toString('utf8', this.pass((end < 0 ? Infinity : end + 1) - this.offset), end);
  }

  private pass(length: number): number {
    const start = this.offset;
    if (start + length > this.data.length) throw corrupt('a record in it is cut short');
    this.offset = start + length;
    return start;
  }
}
