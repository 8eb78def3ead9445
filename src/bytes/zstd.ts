import zlib from 'node:zlib';
import { sum } from '../util/collections.js';
import { codeOf, UserError } from '../util/errors.js';
import { formatSize } from '../util/words.js';
import { checkLimit, corrupt, FormatError } from './format-error.js';
import { skipZeros } from './search.js';
import { ByteSource } from './source.js';
import { type Opened, spool } from './spool.js';
import { exactly } from './stream.js';
import { asFormatError, chunkOption, decodeWith } from './zlib.js';
import { type Frame, measureZstd, narrowedHeader } from './zstd-frames.js';

const HAS_NATIVE_ZSTD = 'createZstdDecompress' in zlib;
const MAX_WINDOW_LOG = 31;
/** fzstd may decode a frame with a larger window wrongly. */
const MAX_SCRIPT_WINDOW = 32 * 2 ** 20;
/** Streaming a larger frame takes about this much memory too: LLVM's window of 128 MiB, and chunks not yet collected. */
const MAX_AT_ONCE = 192 * 2 ** 20;
const NATIVE_PARAMS = { [zlib.constants.ZSTD_d_windowLogMax]: MAX_WINDOW_LOG };

/** Unpacks a source that holds zstd frames and at most zero padding. */
export async function* unzstd(source: ByteSource): AsyncGenerator<Buffer> {
  const { frames, length } = measureZstd(source);
  if (skipZeros(source, length) < source.size) throw corrupt(`stray bytes follow its zstd data, at offset ${length}`);
  if (frames.some(isDoubtful)) throw needsNewerNode();
  yield* unpackFrames(source, frames);
}

/** Unpacks one entry of a bundle, whose unpacked size the bundle declares in `field`. */
export async function spoolZstd(source: ByteSource, size: number, field: string): Promise<Opened> {
  const { frames, length } = measureZstd(source);
  const bound = sum(frames, ({ maxSize }) => maxSize);
  if (size > bound) throw corrupt(`${field} is ${size}, but the data holds at most ${bound} bytes`, size, bound);
  checkLimit('bundle', size);
  const isAsDeclared = length === source.size && frames[0]?.contentSize === size;
  return (isAsDeclared && unpackWhole(source, frames)) || spool(exactly(unzstd(source), size, field), size);
}

/** Whether this Node may decode the frame wrongly with no error, so that only a hash can confirm the result. */
export function isDoubtful(frame: Frame): boolean {
  checkWindow(frame);
  return !HAS_NATIVE_ZSTD && Math.min(frame.window, frame.maxSize) > MAX_SCRIPT_WINDOW;
}

export function needsNewerNode(): UserError {
  return new UserError(
    `zstd data with a window above 32 MiB cannot be verified on Node ${process.versions.node}. Run fatcheck on Node 22.15 or later.`,
  );
}

/** One frame at a time: node:zlib accepts a cut frame and may drop a second one, so it only gets exact frames. */
export async function* unpackFrames(source: ByteSource, frames: readonly Frame[]): AsyncGenerator<Buffer> {
  for (const frame of frames) {
    checkWindow(frame);
    const data = source.slice(frame.offset, frame.length);
    const chunks = HAS_NATIVE_ZSTD
      ? unpackNatively(data, frame)
      : (await import('./zstd-fallback.js')).unpackInScript(data, frame);
    yield* frame.contentSize === undefined ? chunks : exactly(chunks, frame.contentSize, 'its zstd content size');
  }
}

export function fitsAtOnce([frame, ...more]: readonly Frame[]): boolean {
  return (
    HAS_NATIVE_ZSTD && more.length === 0 && Math.max(frame?.contentSize ?? Infinity, frame?.length ?? 0) <= MAX_AT_ONCE
  );
}

/**
 * Unpacks a lone frame of moderate size in one call, which spares libzstd its window and a copy.
 * Returns undefined for anything else, which must be streamed.
 */
export function unpackWhole(source: ByteSource, frames: readonly Frame[]): Opened | undefined {
  if (!fitsAtOnce(frames)) return undefined;
  const frame = frames[0]!;
  checkWindow(frame);
  // With no room to spare, node:zlib would start a second buffer.
  const options = { chunkSize: frame.contentSize! + zlib.constants.Z_MIN_CHUNK, params: NATIVE_PARAMS };
  try {
    const bytes = zlib.zstdDecompressSync(source.transient().read(frame.offset, frame.length), options);
    return { source: ByteSource.ofBytes(bytes), close: () => free(bytes) };
  } catch (error) {
    throw asFormatError(error, 'zstd');
  }
}

/** Frees a buffer now, so that the next frame can have its memory. Small buffers share a pool, which must stay. */
function free({ buffer, length }: Buffer): void {
  // Every Node that has zstd has this method.
  if (length >= Buffer.poolSize) (buffer as ArrayBuffer & { transfer(length: number): unknown }).transfer(0);
}

function checkWindow({ window, maxSize }: Frame): void {
  checkLimit('window', window > 2 ** MAX_WINDOW_LOG ? window : Math.min(window, maxSize));
}

async function* unpackNatively(data: ByteSource, frame: Frame): AsyncGenerator<Buffer> {
  const window = Math.min(frame.window, frame.maxSize);
  const decoder = zlib.createZstdDecompress({ ...chunkOption(frame.maxSize), params: NATIVE_PARAMS });
  const header = narrowedHeader(data, frame);
  decoder.write(header);
  try {
    yield* decodeWith(decoder, data.slice(header.length), 'zstd');
  } catch (error) {
    if (codeOf(decoder.errored) !== 'ZSTD_error_memory_allocation') throw error;
    throw new FormatError('limit', `its zstd window of ${formatSize(window)} needs more memory than there is`);
  }
}
