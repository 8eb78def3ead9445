import { closeSync, ftruncateSync, openSync, unlinkSync, write } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { causeOf, isOutOfDescriptors, UserError } from '../util/errors.js';
import { checkLimit } from './format-error.js';
import { isZero } from './search.js';
import { ByteSource } from './source.js';

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** What all the open spools of one thread may keep in memory. */
const MEMORY_BUDGET = 48 * 2 ** 20;
let memoryInUse = 0;

export interface Opened {
  source: ByteSource;
  close(): void;
}

/** Makes a stream readable by offset: in memory while that is cheap, else in a temporary file. */
export async function spool(chunks: Chunks, expectedSize = 0): Promise<Opened> {
  checkLimit('spooled', expectedSize);
  const target = new Spool(expectedSize);
  try {
    for await (const chunk of chunks) await target.append(chunk);
    await target.writing;
    return { source: target.finish(), close: () => target.close() };
  } catch (error) {
    await target.writing.catch(() => {});
    target.close();
    throw error;
  }
}

/** The name is removed at once, so the system frees the space however the process ends. */
export function openTemporaryFile(): number {
  const path = join(tmpdir(), `fatcheck-${crypto.randomUUID()}`);
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return fd;
}

class Spool {
  /** The last chunk is written on another thread, while this one unpacks and hashes the next. */
  writing: Promise<void> = Promise.resolve();
  private held: Buffer[] = [];
  private starts: number[] = [];
  private heldSize = 0;
  private size = 0;
  private fd: number | undefined;

  constructor(private readonly expectedSize: number) {}

  async append(chunk: Buffer): Promise<void> {
    checkLimit('spooled', this.size + chunk.length);
    const needed = Math.max(chunk.length, this.expectedSize - this.size);
    if (this.fd === undefined && memoryInUse + needed > MEMORY_BUDGET) await this.moveToDisk();
    if (this.fd === undefined) {
      this.held.push(chunk);
      this.starts.push(this.size);
      this.heldSize += chunk.length;
      memoryInUse += chunk.length;
    } else {
      await this.writing;
      this.writing = writeAt(this.fd, chunk, this.size);
      // Its failure is thrown where it is awaited.
      this.writing.catch(() => {});
    }
    this.size += chunk.length;
  }

  finish(): ByteSource {
    const { fd, size } = this;
    if (fd === undefined) return new ByteSource({ reached: 0, read: (at, length) => this.read(at, length) }, 0, size);
    onDisk(() => ftruncateSync(fd, size));
    return ByteSource.ofFile(fd, size, 'a temporary file');
  }

  close(): void {
    this.release();
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
  }

  private read(position: number, length: number): Buffer {
    let index = 0;
    for (let high = this.starts.length; high - index > 1;) {
      const middle = (index + high) >> 1;
      if (this.starts[middle]! <= position) index = middle;
      else high = middle;
    }
    const parts: Buffer[] = [];
    for (const end = position + length; index < this.held.length && this.starts[index]! < end; index++) {
      const start = this.starts[index]!;
      parts.push(this.held[index]!.subarray(Math.max(0, position - start), end - start));
    }
    return parts.length === 1 ? parts[0]! : Buffer.concat(parts);
  }

  private async moveToDisk(): Promise<void> {
    const fd = (this.fd = onDisk(openTemporaryFile));
    for (const [index, chunk] of this.held.entries()) await writeAt(fd, chunk, this.starts[index]!);
    this.release();
  }

  private release(): void {
    memoryInUse -= this.heldSize;
    this.heldSize = 0;
    this.held = [];
    this.starts = [];
  }
}

async function writeAt(fd: number, chunk: Buffer, position: number): Promise<void> {
  // A hole reads as zeros and takes no space.
  if (isZero(chunk)) return;
  for (let done = 0; done < chunk.length;) {
    done += (await promisify(write)(fd, chunk, done, chunk.length - done, position + done).catch(refuse)).bytesWritten;
  }
}

function onDisk<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    return refuse(error);
  }
}

function refuse(error: unknown): never {
  const advice = isOutOfDescriptors(error) ? '' : ' Set TMPDIR to a folder with room for the largest unpacked library.';
  throw new UserError(`Cannot write a temporary file in ${tmpdir()}: ${causeOf(error)}.${advice}`);
}
