import { readSync } from 'node:fs';
import { causeOf, UserError } from '../util/errors.js';
import { checkLimit, corrupt } from './format-error.js';

export const CHUNK_SIZE = 2 ** 20;
/** Headers are read a few fields at a time, and a system call costs as much as copying this many bytes. */
const READ_AHEAD = 2048;
const SCRATCH_SIZE = 16 * 2 ** 20;

type Allocate = (length: number) => Buffer;

let scratch: Buffer | undefined;

/** Where the bytes are: in a file, or in memory. */
export interface Backing {
  /** Set for a file. Threads share descriptors, so a worker can read it without a copy. */
  readonly fd?: number;
  /** `allocate` gives the buffer for bytes that must be copied. */
  read(position: number, length: number, allocate?: Allocate): Buffer;
  /** How far the scan has come, for showing progress. */
  reached: number;
}

/** A bounded window on a store, read by offset. Reading outside it is a FormatError. */
export class ByteSource {
  constructor(
    readonly store: Backing,
    readonly start: number,
    readonly size: number,
  ) {}

  static ofFile(fd: number, size: number, name: string): ByteSource {
    return new ByteSource(fileStore(fd, size, name), 0, size);
  }

  static ofBytes(bytes: Uint8Array): ByteSource {
    const buffer = asBuffer(bytes);
    return new ByteSource({ reached: 0, read: (at, length) => buffer.subarray(at, at + length) }, 0, buffer.length);
  }

  slice(offset: number, length = Math.max(0, this.size - offset), what = 'data'): ByteSource {
    this.check(offset, length, what);
    return new ByteSource(this.store, this.start + offset, length);
  }

  /**
   * The same window, whose reads go into one buffer that the thread reuses: that saves mapping and collecting a new one
   * for each table. What was read is overwritten after the next call of this, so use it with no `await` in between.
   */
  transient(): ByteSource {
    let used = 0;
    return this.readingInto((length) => {
      if (used + length > SCRATCH_SIZE) return Buffer.allocUnsafe(length);
      scratch ??= Buffer.allocUnsafeSlow(SCRATCH_SIZE);
      return scratch.subarray(used, (used += length));
    });
  }

  /** The same window, for one pass over much data: each read overwrites the one before. */
  recycling(): ByteSource {
    let buffer: Buffer | undefined;
    return this.readingInto((length) => {
      if (!buffer || buffer.length < length) buffer = Buffer.allocUnsafe(length);
      return buffer.subarray(0, length);
    });
  }

  /** The result may be shared with the store: do not write to it. */
  read(offset: number, length: number, what = 'data'): Buffer {
    this.check(offset, length, what);
    checkLimit('table', length);
    return this.store.read(this.start + offset, length);
  }

  /** Like `read`, but shorter or empty at the end. */
  peek(offset: number, length: number): Buffer {
    return offset >= this.size ? Buffer.alloc(0) : this.read(offset, Math.min(length, this.size - offset));
  }

  *chunks(size = CHUNK_SIZE): Generator<Buffer> {
    for (let offset = 0; offset < this.size; offset += size) {
      this.markReached(offset);
      yield this.peek(offset, size);
    }
  }

  markReached(offset = this.size): void {
    this.store.reached = Math.max(this.store.reached, this.start + offset);
  }

  private readingInto(allocate: Allocate): ByteSource {
    const { store, start, size } = this;
    const read: Backing['read'] = (at, length, own = allocate) => store.read(at, length, own);
    return store.fd === undefined ? this : new ByteSource({ fd: store.fd, reached: 0, read }, start, size);
  }

  check(offset: number, length: number, what: string): void {
    if (offset >= 0 && length >= 0 && offset + length <= this.size) return;
    const end = offset + length;
    throw corrupt(`${what} would end at byte ${end}, but there are only ${this.size}`, end, this.size);
  }
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function fileStore(fd: number, size: number, name: string): Backing {
  let ahead: Buffer = Buffer.alloc(0);
  let aheadStart = 0;
  return {
    fd,
    reached: 0,
    read(position, length, allocate) {
      if (length > READ_AHEAD / 2)
        return readFully(fd, position, allocate?.(length) ?? Buffer.allocUnsafe(length), name);
      if (position < aheadStart || position + length > aheadStart + ahead.length) {
        ahead = readFully(fd, position, Buffer.allocUnsafe(Math.min(READ_AHEAD, size - position)), name);
        aheadStart = position;
      }
      return ahead.subarray(position - aheadStart, position - aheadStart + length);
    },
  };
}

function readFully(fd: number, position: number, buffer: Buffer, name: string): Buffer {
  const { length } = buffer;
  try {
    for (let done = 0; done < length;) {
      const count = readSync(fd, buffer, done, length - done, position + done);
      if (count === 0) throw new Error('it shrank during the scan. Scan it when the build has finished');
      done += count;
    }
  } catch (error) {
    throw new UserError(`Cannot read ${name}: ${causeOf(error)}.`);
  }
  return buffer;
}
