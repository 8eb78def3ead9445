// Unpacks a frame in one call, which spares libzstd its window and a copy: a third of the CPU time.
// The output buffer is kept for the next frame. A fresh one must be mapped and cleared page by page, and V8 answers
// each with a full garbage collection: together, a fifth of the CPU time of a compressed library.
import zlib from 'node:zlib';
import { ByteSource } from './source.js';
import type { Opened } from './spool.js';

/** Streaming a larger frame takes about as much: LLVM's window of 128 MiB, and chunks that wait to be collected. */
export const MAX_AT_ONCE = 192 * 2 ** 20;
export const MAX_KEPT = 96 * 2 ** 20;
/** A scan of only small frames asks for no more than this. */
const SMALL = 4 * 2 ** 20;

/** Every Node that has zstd has this method. */
type Detachable = ArrayBuffer & { transfer(length: number): ArrayBuffer };

/**
 * node:zlib has no documented way to give it an output buffer. These are what its own synchronous functions use, and
 * what packages such as minizlib rely on. A Node that ignored the two fields would give the same bytes in a new buffer.
 */
interface Engine {
  _outBuffer: Buffer;
  _chunkSize: number;
  _processChunk(input: Buffer, flush: number): Buffer;
}

let spare: Buffer | undefined;

export function unpackAtOnce(frame: ByteSource, size: number, options: zlib.ZstdOptions): Opened {
  // With no room to spare, node:zlib would start another buffer.
  const buffer = borrow(size + zlib.constants.Z_MIN_CHUNK);
  const engine = zlib.createZstdDecompress(options) as unknown as Engine;
  Object.assign(engine, { _outBuffer: buffer, _chunkSize: buffer.length });
  try {
    const output = engine._processChunk(frame.transient().read(0, frame.size), zlib.constants.ZSTD_e_end);
    return { source: ByteSource.ofBytes(output), close: () => giveBack(buffer) };
  } catch (error) {
    giveBack(buffer);
    throw error;
  }
}

/** Frees this thread's kept buffer now, where the garbage collector would take its time. */
export function releaseSpare(): void {
  (spare?.buffer as Detachable | undefined)?.transfer(0);
  spare = undefined;
}

function borrow(size: number): Buffer {
  if (spare && spare.length < size) releaseSpare();
  // Pages that are never written take no memory, so room to grow is free.
  const buffer = spare ?? Buffer.allocUnsafeSlow(size < SMALL ? SMALL : Math.max(size, MAX_KEPT));
  spare = undefined;
  return buffer;
}

function giveBack(buffer: Buffer): void {
  releaseSpare();
  spare = buffer;
  if (buffer.length > MAX_KEPT) releaseSpare();
}
