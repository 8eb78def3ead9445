import { setImmediate } from 'node:timers/promises';
import { corrupt } from './format-error.js';
import { type ByteSource, CHUNK_SIZE } from './source.js';
import type { Chunks } from './spool.js';

/** Reads a stream once, front to back, in pieces of the caller's choice. */
export class StreamReader {
  private readonly iterator: AsyncIterator<Buffer> | Iterator<Buffer>;
  private buffered: Buffer = Buffer.alloc(0);
  position = 0;

  constructor(chunks: Chunks) {
    this.iterator = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  }

  /** The next bytes, left unread. Fewer at the end. */
  async peek(length: number): Promise<Buffer> {
    while (this.buffered.length < length) {
      const next = await this.iterator.next();
      if (next.done) break;
      this.buffered = this.buffered.length === 0 ? next.value : Buffer.concat([this.buffered, next.value]);
    }
    return this.buffered.subarray(0, length);
  }

  async read(length: number, what: string): Promise<Buffer> {
    if ((await this.peek(length)).length < length) throw cutShort(what);
    return this.take(length);
  }

  /** The next `length` bytes, or all the rest. */
  async *chunks(length = Infinity, what?: string): AsyncGenerator<Buffer> {
    for (const end = this.position + length; this.position < end;) {
      if ((await this.peek(1)).length > 0) yield this.take(Math.min(end - this.position, CHUNK_SIZE));
      else if (length === Infinity) return;
      else throw cutShort(what);
    }
  }

  async skip(length?: number, what?: string): Promise<void> {
    if (length !== undefined && length <= this.buffered.length) this.take(length);
    else await drain(this.chunks(length, what));
  }

  /** The next `length` bytes where they lie, if they can be read out of turn. */
  window(_length: number): ByteSource | undefined {
    return undefined;
  }

  async close(): Promise<void> {
    await this.iterator.return?.();
  }

  protected take(length: number): Buffer {
    const taken = this.buffered.subarray(0, length);
    this.buffered = this.buffered.subarray(taken.length);
    this.position += taken.length;
    return taken;
  }
}

/** Reads a source as if it were a stream, and never touches what it skips. */
export class SourceReader extends StreamReader {
  constructor(private readonly source: ByteSource) {
    super([]);
  }

  override peek(length: number): Promise<Buffer> {
    return Promise.resolve(this.source.peek(this.position, length));
  }

  override async skip(length = this.source.size - this.position, what?: string): Promise<void> {
    if (this.window(length)) this.source.markReached((this.position += length));
    else throw cutShort(what);
  }

  override window(length: number): ByteSource | undefined {
    return this.position + length <= this.source.size ? this.source.slice(this.position, length) : undefined;
  }

  protected override take(length: number): Buffer {
    const taken = this.source.peek(this.position, length);
    this.position += taken.length;
    return taken;
  }
}

function cutShort(what = 'a member'): Error {
  return corrupt(`it is cut short in ${what}`);
}

export async function drain(chunks: Chunks): Promise<void> {
  for await (const _ of chunks) await breathe();
}

/** Passes a stream on, and refuses it as soon as it cannot have the size that was declared. */
export async function* exactly(chunks: Chunks, declared: number, field: string): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > declared) throw corrupt(`${field} is ${declared}, but the data unpacks to more`, declared);
    yield chunk;
  }
  if (size < declared) throw corrupt(`${field} is ${declared}, but the data unpacks to ${size} bytes`, declared, size);
}

const SECONDS_BETWEEN_BREATHS = 0.004;
let lastBreath = 0;

/** Reads are synchronous, so a long run of them must let timers and worker messages through now and then. */
export async function breathe(): Promise<void> {
  if (process.uptime() - lastBreath < SECONDS_BETWEEN_BREATHS) return;
  await setImmediate();
  lastBreath = process.uptime();
}
