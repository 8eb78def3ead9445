import { pipeline, Readable, type Transform } from 'node:stream';
import zlib from 'node:zlib';
import { codeOf, UserError } from '../util/errors.js';
import { checkLimit, corrupt } from './format-error.js';
import type { ByteSource } from './source.js';
import { exactly } from './stream.js';

/** A decoder waits for this thread after each chunk of input or output, so its chunks are large. */
const STEP = 4 * 2 ** 20;
const SAMPLE_SIZE = 16_384;
const QUICK_BROTLI = { [zlib.constants.BROTLI_PARAM_QUALITY]: 1, [zlib.constants.BROTLI_PARAM_LGWIN]: 16 };

export function gunzip(source: ByteSource): AsyncGenerator<Buffer> {
  return decodeWith(zlib.createGunzip(chunkOption(20 * source.size)), source, 'gzip');
}

export function inflate(source: ByteSource, expectedSize: number): AsyncGenerator<Buffer> {
  return decodeWith(zlib.createInflate(chunkOption(expectedSize)), source, 'zlib');
}

export function inflateRaw(source: ByteSource, expectedSize: number): AsyncGenerator<Buffer> {
  return decodeWith(zlib.createInflateRaw(chunkOption(expectedSize)), source, 'deflate');
}

/** What the first few kilobytes of a deflate stream unpack to. */
export function inflateRawStart(source: ByteSource): Buffer {
  try {
    return zlib.inflateRawSync(source.peek(0, 2048), { finishFlush: zlib.constants.Z_SYNC_FLUSH });
  } catch (error) {
    throw asFormatError(error, 'deflate');
  }
}

/** Returns the length of the zlib stream at the start of `source`, which only inflating it can tell. */
export async function measureZlib(source: ByteSource, unpackedSize: number, field: string): Promise<number> {
  const decoder = zlib.createInflate(chunkOption(unpackedSize));
  let size = 0;
  for await (const { length } of exactly(decodeWith(decoder, source, 'zlib'), unpackedSize, field)) {
    // A size past the limit may be false. It is believed once the stream has given 2 GiB.
    if ((size += length) > 2 ** 31) checkLimit('bundle', unpackedSize);
  }
  return decoder.bytesWritten;
}

/**
 * Roughly the bytes that compressing would save, from three samples: the exact figure would cost more than the scan.
 * Steps of 5% show how rough it is. Builds of Node differ in their deflate encoder. Brotli's quick level packs about
 * as well as deflate's, and the same on all of them.
 */
export function estimateSaving(source: ByteSource): number {
  const step = Math.max(SAMPLE_SIZE, Math.floor(source.size / 3));
  const sample = Buffer.concat([0, 1, 2].map((index) => source.peek(index * step, SAMPLE_SIZE)));
  const share = 1 - zlib.brotliCompressSync(sample, { params: QUICK_BROTLI }).length / sample.length;
  return share > 0 ? Math.floor((source.size * Math.floor(20 * share)) / 20) : 0;
}

/** Large chunks halve the CPU time of a large stream, and would be wasted on a small one. */
export function chunkOption(expectedSize: number): { chunkSize: number } {
  return { chunkSize: Math.min(STEP, expectedSize + 4096) };
}

export async function* decodeWith(decoder: Transform, source: ByteSource, method: string): AsyncGenerator<Buffer> {
  // A failure on either side destroys the decoder, and so reaches the loop below.
  if (source.size <= STEP) decoder.end(source.read(0, source.size));
  else pipeline(Readable.from(source.chunks(STEP), { highWaterMark: 1 }), decoder, () => {});
  try {
    yield* decoder as AsyncIterable<Buffer>;
  } catch (error) {
    throw asFormatError(error, method);
  }
}

export function asFormatError(error: unknown, method: string): unknown {
  const code = codeOf(error) ?? '';
  if (!/^Z(STD)?_/.test(code)) return error;
  if (/mem/i.test(code))
    return new UserError(`There is not enough memory to unpack its ${method} data. Try --jobs 1, or a larger machine.`);
  // The decoder's own words differ between versions of Node.
  return corrupt(
    `its ${method} data ${code === 'Z_BUF_ERROR' ? 'is cut short' : 'does not decode or fails its checksum'}`,
  );
}
