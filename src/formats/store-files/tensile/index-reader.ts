import { checkLimit } from '../../../bytes/format-error.js';
import { viewOf } from '../../../bytes/fields.js';
import { FIXED_CHILDREN, FIXED_SIZES, MsgpackReader } from '../../../bytes/msgpack.js';
import type { ByteSource } from '../../../bytes/source.js';

// The keys of a table entry as they are stored, in words of four and two bytes.
const KEY = Buffer.from('\xa3key', 'latin1').readInt32BE();
const [INDEX, SPEED] = ['\xa5index', '\xa5speed'].map((key) => Buffer.from(key, 'latin1')) as [Buffer, Buffer];
const [INDEX_START, INDEX_END] = [INDEX.readInt32BE(), INDEX.readUInt16BE(4)];
const [SPEED_START, SPEED_END] = [SPEED.readInt32BE(), SPEED.readUInt16BE(4)];
/** More than a plain entry can take: 15 values of 32 bytes, two more, and the keys. */
const MAX_PLAIN_ENTRY = 600;

/** A MessagePack reader that keeps the time and memory spent on one index within the stated limits. */
export class IndexReader extends MsgpackReader {
  private kept = 0;
  private reread = 0;
  private viewed: { window: Buffer; view: DataView } | undefined;

  constructor(source: ByteSource) {
    super(source, 'it');
  }

  /** Call this for each thing that stays in memory. */
  keep(count = 1): void {
    checkLimit('index-entries', (this.kept += count));
  }

  name(): string {
    const length = this.stringLength();
    checkLimit('index-name', length);
    return this.text(length);
  }

  goTo(offset: number): void {
    if (offset < this.offset) checkLimit('index-rereading', (this.reread += this.offset - offset));
    this.offset = offset;
  }

  /**
   * Reads one field of the map ahead, and leaves the map unread: keys come in any order, and some say what the others
   * mean. Tensile writes those first, so this costs next to nothing.
   */
  lookAhead<T>(key: readonly [string], read: () => T): T | undefined {
    const start = this.offset;
    let left = this.mapLength();
    for (; left > 0 && this.key(key) < 0; left--) this.skip();
    const value = left > 0 ? read() : undefined;
    this.goTo(start);
    return value;
  }

  /** Reads the map ahead, and calls `read` at the value of each of `keys`, which it must consume. */
  fields<Key extends string>(keys: readonly Key[], read: (key: Key) => void): void {
    for (let left = this.mapLength(); left > 0; left--) {
      const index = this.key(keys);
      if (index < 0) this.skip();
      else read(keys[index]!);
    }
  }

  /** Calls `read` at each value of the map ahead, whatever its key. */
  values(read: () => void): void {
    for (let left = this.mapLength(); left > 0; left--) {
      this.skip();
      read();
    }
  }

  items(read: () => void): void {
    for (let left = this.arrayLength(); left > 0; left--) read();
  }

  /**
   * Takes up to `left` table entries of the form `{ key: [numbers], index, speed? }`, and gives how many are left.
   * hipBLASLt has four million of them, and reading those field by field would double the time.
   */
  plainEntries(left: number, solutions: Set<number>): number {
    const { window } = this;
    const end = window.length - MAX_PLAIN_ENTRY;
    if (this.at >= end || window[this.at + 1] !== 0xa3) return left;
    if (this.viewed?.window !== window) {
      this.viewed = { window, view: viewOf(window) };
    }
    const { view } = this.viewed;
    const known = solutions.size;

    entries: for (let { at } = this; left > 0 && at < end; left--, this.at = at) {
      const pairs = window[at]! - 0x80;
      const sizes = window[at + 5]! - 0x90;
      if ((pairs !== 2 && pairs !== 3) || view.getInt32(at + 1) !== KEY || sizes < 0 || sizes > 15) break;
      at += 6;
      for (let i = 0; i < sizes; i++) {
        const type = window[at]!;
        if (!isScalar(type)) break entries;
        at += FIXED_SIZES[type]!;
      }
      if (view.getInt32(at) !== INDEX_START || view.getUint16(at + 4) !== INDEX_END) break;
      const type = window[at + 6]!;
      let number = type;
      if (type === 0xce) number = view.getUint32(at + 7);
      else if (type === 0xcd) number = view.getUint16(at + 7);
      else if (type === 0xcc) number = window[at + 7]!;
      else if (type >= 0x80) break;
      at += 6 + FIXED_SIZES[type]!;
      if (pairs === 3) {
        if (view.getInt32(at) !== SPEED_START || view.getUint16(at + 4) !== SPEED_END) break;
        if (!isScalar(window[at + 6]!)) break;
        at += 6 + FIXED_SIZES[window[at + 6]!]!;
      }
      solutions.add(number);
    }
    this.keep(solutions.size - known);
    return left;
  }
}

function isScalar(type: number): boolean {
  return type < 0x80 || (FIXED_SIZES[type] !== 0 && FIXED_CHILDREN[type] === 0);
}
