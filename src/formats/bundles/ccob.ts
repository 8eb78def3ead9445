// Compressed offload bundle, little-endian (LLVM, CompressedOffloadBundle):
//   magic[4]  version:u16  method:u16  totalSize  uncompressedSize  hash[8]  data
// Sizes are u32 up to version 2 and u64 in version 3. Version 1 has no totalSize.
// The hash is the start of the MD5 of the unpacked bundle, and the only integrity check that there is.
import { Cursor } from '../../bytes/cursor.js';
import { checkLimit, corrupt, FormatError, unsupported } from '../../bytes/format-error.js';
import { LIMITS } from '../../bytes/limits.js';
import { occurrences } from '../../bytes/search.js';
import { ByteSource } from '../../bytes/source.js';
import { type Chunks, type Opened, spool } from '../../bytes/spool.js';
import { drain, exactly } from '../../bytes/stream.js';
import { inflate, MAX_DEFLATE_RATIO, measureZlib } from '../../bytes/zlib.js';
import { type Frame, measureZstd } from '../../bytes/zstd-frames.js';
import { fitsAtOnce, isDoubtful, needsNewerNode, unpackFrames, unpackWhole } from '../../bytes/zstd.js';
import { sum } from '../../util/collections.js';
import { createHash } from '../../util/hash.js';
import type { Task } from '../format.js';
import type { BundleReader } from './bundle-format.js';
import { type Decoded, undecodable } from './contents.js';
import { readUnpackedBundle } from './plain.js';

const MAGIC = 'CCOB';
const HEADER_SIZES = [undefined, 20, 24, 32];
const SIZES_OFFSET = 8;
const HASH_SIZE = 8;
/** A zlib stream that unpacks to more than this is taken to be as large as its header claims. */
const MAX_ZLIB_TRIAL = 2 ** 31;
const METHODS = ['zlib', 'zstd'] as const;

interface Header {
  version: number;
  compression: (typeof METHODS)[number];
  uncompressedSize: bigint;
  hash: string;
  headerSize: number;
}

interface Stream {
  uncompressedSize: bigint;
  hash: string;
  /** Absent for zlib. */
  frames?: Frame[];
}

export const ccob: BundleReader = {
  format: 'ccob',
  magic: MAGIC,
  declaredSize(head) {
    const version = head.length < 16 ? 1 : head.readUInt16LE(MAGIC.length);
    return version === 1 ? undefined : readSize(new Cursor(head).seek(SIZES_OFFSET), version);
  },
  async measure(source) {
    const { version, compression, headerSize, uncompressedSize, hash } = readHeader(source);
    const rest = source.slice(headerSize);
    const { frames, length } =
      compression === 'zstd'
        ? measureZstd(rest)
        : { frames: undefined, length: await zlibLength(rest, uncompressedSize) };
    const stream = { uncompressedSize, hash, frames };
    return {
      size: headerSize + length,
      version,
      compression,
      decode: (file) => file.run(ccobTask, rest.slice(0, length), stream, Number(uncompressedSize)),
    };
  },
};

export const ccobTask: Task<Stream, Decoded> = {
  name: 'ccob',
  async run(stored, stream, options) {
    let unpacked: Opened | undefined;
    try {
      // What is unpacked in one call is read once for both uses.
      const data =
        stream.frames && fitsAtOnce(stream.frames)
          ? ByteSource.ofBytes(stored.transient().read(0, stored.size))
          : stored;
      const magicInStream = !occurrences(data.recycling(), [MAGIC]).next().done || undefined;
      unpacked = await unpack(data, stream);
      return { ...readUnpackedBundle(unpacked.source, options).finish({ magicInStream }), isWhole: true };
    } catch (error) {
      return { ...undecodable(error), isWhole: unpacked !== undefined };
    } finally {
      unpacked?.close();
    }
  },
};

function readHeader(source: ByteSource): Header {
  const start = new Cursor(source.read(0, SIZES_OFFSET, 'its header')).skip(MAGIC.length);
  const version = start.u16();
  const method = start.u16();
  const [headerSize, compression] = [HEADER_SIZES[version], METHODS[method]];
  if (!headerSize) throw unsupported(`CCOB version ${version}; 1 to 3 are known`);
  if (!compression) throw unsupported(`CCOB compression method ${method}; 0 (zlib) and 1 (zstd) are known`);

  const cursor = new Cursor(source.read(0, headerSize, 'its header')).seek(SIZES_OFFSET);
  if (version > 1) readSize(cursor, version); // totalSize
  const uncompressedSize = readSize(cursor, version);
  return { version, compression, headerSize, uncompressedSize, hash: cursor.bytes(HASH_SIZE).toString('hex') };
}

/** An unknown version most likely keeps the fields of version 3, which helps to find the next bundle. */
function readSize(cursor: Cursor, version: number): bigint {
  return version === 1 || version === 2 ? BigInt(cursor.u32()) : cursor.exactU64();
}

async function zlibLength(source: ByteSource, uncompressedSize: bigint): Promise<number> {
  const size = Number(uncompressedSize);
  checkClaim(uncompressedSize, MAX_DEFLATE_RATIO * source.size, false);
  // A zlib stream does not state its size, so only its end can show that a size past the limit is false.
  if (size > LIMITS.bundle.max) {
    let unpacked = 0;
    for await (const { length } of exactly(inflate(source, size), size, 'uncompressedSize')) {
      if ((unpacked += length) > MAX_ZLIB_TRIAL) checkLimit('bundle', size);
    }
  }
  return measureZlib(source, size, 'uncompressedSize');
}

async function unpack(data: ByteSource, { uncompressedSize, hash, frames }: Stream): Promise<Opened> {
  const size = Number(uncompressedSize);
  if (frames) {
    const isExact = frames.every(({ contentSize }) => contentSize !== undefined);
    checkClaim(
      uncompressedSize,
      sum(frames, ({ maxSize }) => maxSize),
      isExact,
    );
    checkLimit('bundle', size);
  }
  const checked = (chunks: Chunks): Chunks => verified(exactly(chunks, size, 'uncompressedSize'), hash);
  let whole: Opened | undefined;
  try {
    whole = frames && unpackWhole(data, frames);
    if (!whole) return await spool(checked(frames ? unpackFrames(data, frames) : inflate(data, size)), size);
    await drain(checked(whole.source.chunks()));
    return whole;
  } catch (error) {
    whole?.close();
    throw error instanceof FormatError && frames?.some(isDoubtful) ? needsNewerNode() : error;
  }
}

/** Throws if the stream contradicts the declared size, so that a damaged size is not reported as an exceeded limit. */
function checkClaim(declared: bigint, bound: number, isExact: boolean): void {
  if (isExact ? Number(declared) !== bound : declared > bound) {
    const holds = isExact ? 'holds' : 'can hold at most';
    const message = `uncompressedSize is ${declared}, but the data ${holds} ${bound} bytes`;
    throw corrupt(message, declared, isExact ? bound : undefined);
  }
}

async function* verified(chunks: Chunks, declared: string): AsyncGenerator<Buffer> {
  const md5 = createHash('md5');
  for await (const chunk of chunks) {
    md5.update(chunk);
    yield chunk;
  }
  const measured = md5.digest('hex').slice(0, 2 * HASH_SIZE);
  if (measured !== declared)
    throw corrupt(`its hash is ${declared}, but its data hashes to ${measured}`, declared, measured);
}
