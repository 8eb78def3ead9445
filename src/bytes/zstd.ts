import zlib from 'node:zlib';
import { sum } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { checkLimit, corrupt, FormatError } from './format-error.js';
import { skipZeros } from './search.js';
import { ByteSource } from './source.js';
import { type Chunks, type Opened, spool } from './spool.js';
import { drain, exactly } from './stream.js';
import { asFormatError, chunkOption, decodeWith } from './zlib.js';
import { type Frame, measureZstd, narrowedHeader } from './zstd-frames.js';

const HAS_NATIVE_ZSTD = 'createZstdDecompress' in zlib;
const MAX_WINDOW_LOG = 31;
/** fzstd may decode a frame with a larger window wrongly, and with no error. */
const MAX_SCRIPT_WINDOW = 32 * 2 ** 20;
/** Streaming a larger frame takes about this much memory too: LLVM's window of 128 MiB, and chunks not yet collected. */
const MAX_AT_ONCE = 192 * 2 ** 20;
const NATIVE_PARAMS = { [zlib.constants.ZSTD_d_windowLogMax]: MAX_WINDOW_LOG };

/** Unpacks a source that holds zstd frames and at most zero padding. */
export async function* unzstd(source: ByteSource): AsyncGenerator<Buffer> {
  const frames = framesOf(source);
  if (frames.some(isDoubtful)) throw needsNewerNode();
  yield* unpackFrames(source, frames);
}

/**
 * Unpacks a bundle or an entry, whose unpacked size is declared in `field`.
 * `verify` passes the data on and checks its hash, so with it a doubtful frame is worth a try.
 */
export async function spoolZstd(
  source: ByteSource,
  declared: number | bigint,
  field: string,
  frames = framesOf(source),
  verify?: (chunks: Chunks) => Chunks,
): Promise<Opened> {
  const size = Number(declared);
  const bound = sum(frames, ({ maxSize }) => maxSize);
  const isExact = frames.every(({ contentSize }) => contentSize !== undefined);
  if (size > bound || (isExact && size < bound)) {
    const message = `${field} is ${declared}, but the data ${isExact ? 'holds' : 'can hold at most'} ${bound} bytes`;
    throw corrupt(message, declared, isExact ? bound : undefined);
  }
  checkLimit('bundle', size);
  const mayBeWrong = frames.some(isDoubtful);
  if (mayBeWrong && !verify) throw needsNewerNode();
  try {
    if (HAS_NATIVE_ZSTD && isExact && frames.length === 1 && Math.max(size, source.size) <= MAX_AT_ONCE) {
      const whole = unpackAtOnce(source, frames[0]!);
      if (verify) await drain(verify(whole.source.chunks()));
      return whole;
    }
    const chunks = exactly(unpackFrames(source, frames), size, field);
    return await spool(verify?.(chunks) ?? chunks, size, HAS_NATIVE_ZSTD ? release : undefined);
  } catch (error) {
    throw mayBeWrong && error instanceof FormatError ? needsNewerNode() : error;
  }
}

function framesOf(source: ByteSource): Frame[] {
  const { frames, length } = measureZstd(source);
  if (skipZeros(source, length) < source.size) throw corrupt(`stray bytes follow its zstd data, at offset ${length}`);
  return frames;
}

/** Whether this Node may decode the frame wrongly. Throws if the frame's window is past the limit. */
function isDoubtful({ window, maxSize }: Frame): boolean {
  checkLimit('window', window > 2 ** MAX_WINDOW_LOG ? window : Math.min(window, maxSize));
  return !HAS_NATIVE_ZSTD && Math.min(window, maxSize) > MAX_SCRIPT_WINDOW;
}

function needsNewerNode(): UserError {
  return new UserError(
    `zstd data with a window above 32 MiB cannot be verified on Node ${process.versions.node}. Run fatcheck on Node 22.15 or later.`,
  );
}

/** Unpacks a frame in one call, which spares libzstd its window and a copy. */
function unpackAtOnce(source: ByteSource, { offset, length, maxSize }: Frame): Opened {
  // With no room to spare, node:zlib would start a second buffer.
  const options = { chunkSize: maxSize + zlib.constants.Z_MIN_CHUNK, params: NATIVE_PARAMS };
  try {
    const bytes = zlib.zstdDecompressSync(source.transient().read(offset, length), options);
    return { source: ByteSource.ofBytes(bytes), close: () => free(bytes) };
  } catch (error) {
    throw asFormatError(error, 'zstd');
  }
}

/** Frees a buffer of node:zlib's now, so that the next one can have its pages. Small buffers share a pool, which stays. */
function free({ buffer, length }: Buffer): void {
  // Every Node that has zstd has this method.
  if (length >= Buffer.poolSize) (buffer as ArrayBuffer & { transfer(length: number): unknown }).transfer(0);
}

/** The decoder goes on filling a buffer until a chunk reaches its end. */
function release(chunk: Buffer): void {
  if (chunk.byteOffset + chunk.length === chunk.buffer.byteLength) free(chunk);
}

/** Unpacks one frame at a time, because node:zlib accepts a cut frame and may drop a second one. */
async function* unpackFrames(source: ByteSource, frames: Frame[]): AsyncGenerator<Buffer> {
  const unpack = HAS_NATIVE_ZSTD ? unpackNatively : (await import('./zstd-fallback.js')).unpackInScript;
  for (const frame of frames) {
    const chunks = unpack(source.slice(frame.offset, frame.length), frame);
    yield* frame.contentSize === undefined ? chunks : exactly(chunks, frame.contentSize, 'its zstd content size');
  }
}

function unpackNatively(data: ByteSource, frame: Frame): AsyncGenerator<Buffer> {
  const decoder = zlib.createZstdDecompress({ ...chunkOption(frame.maxSize), params: NATIVE_PARAMS });
  const header = narrowedHeader(data, frame);
  decoder.write(header);
  return decodeWith(decoder, data.slice(header.length), 'zstd');
}
