import { decode } from '@msgpack/msgpack';
import { corrupt, FormatError } from './format-error.js';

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

/** For each type byte from 0xc0: the bytes that follow it, negative where they hold a length. */
// prettier-ignore
const WIDTHS = [
  0, NaN, 0, 0, -1, -2, -4, -1, -2, -4, 4, 8, 1, 2, 4, 8,
  1, 2, 4, 8, 2, 3, 5, 9, 17, -1, -2, -4, -2, -4, -2, -4,
];

/**
 * Picks fields out of MessagePack and skips the rest without building it.
 * Kernel metadata is mostly argument lists that we do not need, and this is several times faster on it.
 */
export class MsgpackReader {
  offset = 0;

  constructor(
    private readonly bytes: Buffer,
    private readonly what: string,
  ) {}

  mapLength(): number {
    return this.length(0x80, 0x8f, 0xde, 0xdf);
  }

  arrayLength(): number {
    return this.length(0x90, 0x9f, 0xdc, 0xdd);
  }

  string(): string {
    const start = this.passString();
    return this.bytes.toString('utf8', start, this.offset);
  }

  /** Reads a map key, and gives its index among `keys` or -1. */
  key(keys: readonly string[]): number {
    const start = this.passString();
    search: for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!;
      if (key.length !== this.offset - start) continue;
      for (let i = 0; i < key.length; i++) if (this.bytes[start + i] !== key.charCodeAt(i)) continue search;
      return index;
    }
    return -1;
  }

  /** Undefined for a value that is not an integer from 0 to 2^48. */
  count(): number | undefined {
    const start = this.offset;
    this.skip();
    const type = this.bytes[start]!;
    if (type < 0x80) return type;
    if (type < 0xcc || type > 0xd3 || (type >= 0xd0 && this.bytes[start + 1]! >= 0x80)) return undefined;
    const width = this.offset - start - 1;
    if (width < 8) return this.bytes.readUIntBE(start + 1, width);
    return this.bytes.readUInt16BE(start + 1) === 0 ? this.bytes.readUIntBE(start + 3, 6) : undefined;
  }

  skip(): void {
    const { bytes } = this;
    let at = this.offset;
    for (let pending = 1; pending > 0; pending--) {
      if (at >= bytes.length) throw this.invalid();
      const type = bytes[at++]!;
      if (type < 0x80 || type >= 0xe0) continue;
      if (type < 0x90) pending += 2 * (type & 15);
      else if (type < 0xa0) pending += type & 15;
      else if (type < 0xc0) at += type & 31;
      else {
        const width = WIDTHS[type - 0xc0]!;
        if (!(at + Math.abs(width) <= bytes.length)) throw this.invalid();
        const length = width < 0 ? bytes.readUIntBE(at, -width) : 0;
        at += Math.abs(width);
        if (type >= 0xde) pending += 2 * length;
        else if (type >= 0xdc) pending += length;
        else at += length + (type >= 0xc7 && type <= 0xc9 ? 1 : 0);
      }
    }
    if (at > bytes.length) throw this.invalid();
    this.offset = at;
  }

  private passString(): number {
    const length = this.length(0xa0, 0xbf, 0xd9, 0xdb);
    this.offset += length;
    return this.offset - length;
  }

  /** Types from `shortFirst` to `shortLast` hold the length themselves; the others are followed by it. */
  private length(shortFirst: number, shortLast: number, longFirst: number, longLast: number): number {
    const type = this.bytes[this.offset++] ?? -1;
    let length = type - shortFirst;
    if (type < shortFirst || type > shortLast) {
      if (type < longFirst || type > longLast) throw this.invalid();
      const width = -WIDTHS[type - 0xc0]!;
      if (this.offset + width > this.bytes.length) throw this.invalid();
      length = this.bytes.readUIntBE(this.offset, width);
      this.offset += width;
    }
    if (length > this.bytes.length - this.offset) throw this.invalid();
    return length;
  }

  private invalid(): Error {
    return corrupt(`${this.what} is not valid MessagePack of the expected shape`);
  }
}
