import { decode } from '@msgpack/msgpack';
import { hasMagic } from './fields.js';
import { corrupt, FormatError } from './format-error.js';
import { ByteSource } from './source.js';

/** Decodes a whole MessagePack value. `what` names it in the error. */
export function decodeMsgpack(bytes: Buffer, what: string): unknown {
  try {
    // The library allocates an array at its declared length, so the structure is walked first.
    const reader = new MsgpackReader(bytes, what);
    reader.skip();
    return decode(bytes.subarray(0, reader.offset));
  } catch (error) {
    throw error instanceof FormatError ? error : corrupt(`${what} is not valid MessagePack`);
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Small enough to stay in the processor's cache. */
const WINDOW_SIZE = 256 * 1024;

/** For each type byte from 0xc0: the bytes that follow it, negative where they hold a length. 0xc1 is no type. */
// prettier-ignore
const WIDTHS = Int8Array.of(
  0, 0, 0, 0, -1, -2, -4, -1, -2, -4, 4, 8, 1, 2, 4, 8,
  1, 2, 4, 8, 2, 3, 5, 9, 17, -1, -2, -4, -2, -4, -2, -4,
);

/** For each type byte: the size of the value or header that it starts, or 0 where a length follows. */
export const FIXED_SIZES = Uint8Array.from({ length: 256 }, (_, type) => {
  if (type >> 5 === 5) return 1 + (type & 31);
  const width = WIDTHS[type - 0xc0] ?? 0;
  return width < 0 || type === 0xc1 ? 0 : 1 + width;
});
/** For each type byte: the values inside a short map or array. */
export const FIXED_CHILDREN = Uint8Array.from({ length: 256 }, (_, type) =>
  type >> 4 === 8 ? 2 * (type & 15) : type >> 4 === 9 ? type & 15 : 0,
);

/**
 * Picks fields out of MessagePack and skips the rest without building it, which is several times faster where most
 * of it is not needed. Of a ByteSource it holds one window at a time. `what` names the data in errors.
 */
export class MsgpackReader {
  /** Undefined where the window is all there is. */
  private readonly source: ByteSource | undefined;
  private readonly size: number;
  protected window: Buffer;
  /** Where the window starts in the source, and where the reader is in the window or past it. */
  private base = 0;
  protected at = 0;

  constructor(
    bytes: Buffer | ByteSource,
    private readonly what: string,
  ) {
    this.source = bytes instanceof ByteSource ? bytes.recycling() : undefined;
    this.size = bytes instanceof ByteSource ? bytes.size : bytes.length;
    this.window = this.source?.peek(0, WINDOW_SIZE) ?? (bytes as Buffer);
  }

  get offset(): number {
    return this.base + this.at;
  }

  set offset(offset: number) {
    this.at = offset - this.base;
    if (this.at < 0) this.slide(0);
  }

  isMap(): boolean {
    const type = this.peekType();
    return type >> 4 === 8 || type === 0xde || type === 0xdf;
  }

  isArray(): boolean {
    const type = this.peekType();
    return type >> 4 === 9 || type === 0xdc || type === 0xdd;
  }

  isString(): boolean {
    const type = this.peekType();
    return type >> 5 === 5 || (type >= 0xd9 && type <= 0xdb);
  }

  mapLength(): number {
    if (!this.isMap()) throw this.invalid();
    return this.length(15);
  }

  arrayLength(): number {
    if (!this.isArray()) throw this.invalid();
    return this.length(15);
  }

  /** Leaves the reader at the string's first byte, for `text`. */
  stringLength(): number {
    if (!this.isString()) throw this.invalid();
    return this.length(31);
  }

  /** Leaves the reader at the first byte of the data. */
  binaryLength(): number {
    const type = this.peekType();
    if (type < 0xc4 || type > 0xc6) throw this.invalid();
    return this.length(0);
  }

  string(): string {
    return this.text(this.stringLength());
  }

  text(length: number): string {
    this.need(length);
    return this.window.toString('utf8', this.at, (this.at += length));
  }

  /** Reads a map key or a word, and gives its index among `keys` or -1. A key may also be a count. */
  key(keys: readonly string[]): number {
    if (!this.isString()) {
      if (this.count() === undefined) throw this.invalid();
      return -1;
    }
    const length = this.length(31);
    let found = -1;
    for (let index = 0; index < keys.length && found < 0; index++) {
      if (keys[index]!.length !== length) continue;
      this.need(length);
      if (hasMagic(this.window, keys[index]!, this.at)) found = index;
    }
    this.at += length;
    return found;
  }

  /** Undefined for a value that is not an integer from 0 to 2^48. */
  count(): number | undefined {
    const value = this.integer();
    return value !== undefined && value >= 0 && value < 2 ** 48 ? value : undefined;
  }

  /** Undefined for any other value. One past 2^53 loses its low bits. */
  integer(): number | undefined {
    const type = this.peekType();
    if (type < 0x80 || type >= 0xe0) {
      this.at++;
      return type < 0x80 ? type : type - 0x100;
    }
    if (type < 0xcc || type > 0xd3) {
      this.skip();
      return undefined;
    }
    const width = WIDTHS[type - 0xc0]!;
    this.need(1 + width);
    const { window } = this;
    const start = this.at + 1;
    this.at = start + width;
    if (type === 0xcc) return window[start]!;
    if (width === 8) return Number(type < 0xd0 ? window.readBigUInt64BE(start) : window.readBigInt64BE(start));
    return type < 0xd0 ? window.readUIntBE(start, width) : window.readIntBE(start, width);
  }

  /** False for any value but `true`. */
  flag(): boolean {
    const type = this.peekType();
    this.skip();
    return type === 0xc3;
  }

  /** Passes over `pending` values. It counts them instead of recursing, so no depth can overflow the stack. */
  skip(pending = 1): void {
    while (pending > 0) {
      pending = this.skipShortValues(pending);
      if (pending > 0) pending += this.enterValue() - 1;
    }
    this.checkEnd();
  }

  protected checkEnd(): void {
    if (this.offset > this.size) throw this.cutShort();
  }

  /** Where nearly all the time goes. Stops near the window's end, or at a value with a wide length. */
  private skipShortValues(pending: number): number {
    const { window } = this;
    const end = window.length - 34;
    let { at } = this;
    while (pending > 0 && at < end) {
      let type = window[at]!;
      // Most values are a short key followed by a small number or a flag.
      if (type >> 5 === 5) {
        at += type - 0x9f;
        if (--pending === 0) break;
        type = window[at]!;
      }
      if (type < 0x80 || type >> 1 === 0x61) at++;
      else if (type === 0xd9) at += 2 + window[at + 1]!;
      else if (FIXED_SIZES[type] === 0) break;
      else {
        at += FIXED_SIZES[type]!;
        pending += FIXED_CHILDREN[type]!;
      }
      pending--;
    }
    this.at = at;
    return pending;
  }

  /** Passes over any one value, or over the header of a map or array. Gives the number of values inside. */
  private enterValue(): number {
    if (this.isMap()) return 2 * this.length(15);
    if (this.isArray()) return this.length(15);
    const type = this.peekType();
    if (type === 0xc1) throw this.invalid();
    const isExtension = type >= 0xc7 && type <= 0xc9;
    const size = FIXED_SIZES[type] || this.length(0) + Number(isExtension);
    this.at += size;
    return 0;
  }

  /** A type below 0xc0 holds the length in the bits of `mask`; the others are followed by it. */
  private length(mask: number): number {
    const type = this.window[this.at++]!;
    let length = type & mask;
    if (type >= 0xc0) {
      const width = -WIDTHS[type - 0xc0]!;
      this.need(width);
      length = width === 1 ? this.window[this.at]! : this.window.readUIntBE(this.at, width);
      this.at += width;
    }
    if (length > this.size - this.offset) throw this.cutShort();
    return length;
  }

  private peekType(): number {
    this.need(1);
    return this.window[this.at]!;
  }

  private need(length: number): void {
    if (this.at + length > this.window.length) this.slide(length);
  }

  private slide(length: number): void {
    if (!this.source) throw this.cutShort();
    this.base += this.at;
    this.at = 0;
    this.window = this.source.peek(this.base, Math.max(length, WINDOW_SIZE));
    if (this.window.length < length) throw this.cutShort();
  }

  private cutShort(): Error {
    return corrupt(`${this.what} is MessagePack that is cut short`);
  }

  private invalid(): Error {
    return corrupt(`${this.what} is not valid MessagePack of the expected shape`);
  }
}
