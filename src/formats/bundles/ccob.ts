// Compressed offload bundle, little-endian (LLVM, CompressedOffloadBundle):
//   magic[4]  version:u16  method:u16  totalSize  uncompressedSize  hash[8]  data
// Sizes are u32 up to version 2 and u64 in version 3. Version 1 has no totalSize.
// The hash is the start of the MD5 of the unpacked bundle, and the only integrity check that there is.
import { Cursor } from '../../bytes/cursor.js';
import { corrupt, unsupported } from '../../bytes/format-error.js';
import { occurrences } from '../../bytes/search.js';
import { ByteSource, CHUNK_SIZE } from '../../bytes/source.js';
import { type Chunks, type Opened, spool } from '../../bytes/spool.js';
import { inflate, measureZlib } from '../../bytes/zlib.js';
import { type Frame, measureZstd } from '../../bytes/zstd-frames.js';
import { spoolZstd } from '../../bytes/zstd.js';
import { createHash } from '../../util/hash.js';
import type { Task } from '../format.js';
import { type BundleReader, type Decoded, undecodable } from './contents.js';
import { readUnpackedBundle } from './plain.js';

const MAGIC = 'CCOB';
const HEADER_SIZES = [undefined, 20, 24, 32];
const SIZES_OFFSET = 8;
const HASH_SIZE = 8;
const SIZE_FIELD = 'uncompressedSize';
const METHODS = ['zlib', 'zstd'] as const;

interface CcobHeader {
  version: number;
  compression: (typeof METHODS)[number];
  uncompressedSize: bigint;
  hash: string;
  headerSize: number;
}

/** `frames` is absent for zlib. */
type Stream = CcobHeader & { frames?: Frame[] };

export const ccob: BundleReader = {
  format: 'ccob',
  magic: MAGIC,
  declaredSize(head) {
    const version = head.length < 16 ? 1 : head.readUInt16LE(MAGIC.length);
    return version === 1 ? undefined : readSize(new Cursor(head).seek(SIZES_OFFSET), version);
  },
  async measure(source) {
    const header = readHeader(source);
    const { version, compression, headerSize } = header;
    const rest = source.slice(headerSize);
    const size = Number(header.uncompressedSize);
    const zstd = compression === 'zstd' ? measureZstd(rest) : undefined;
    const data = rest.slice(0, zstd?.length ?? (await measureZlib(rest, size, SIZE_FIELD)));
    const stream = { ...header, frames: zstd?.frames };
    return {
      size: headerSize + data.size,
      version,
      compression,
      decode: (file) => file.run(ccobTask, data, stream, size),
    };
  },
};

export const ccobTask: Task<Stream, Decoded> = {
  name: 'ccob',
  async run(stored, { uncompressedSize, hash, frames }, options) {
    // A small bundle is read once, for both the search and the decoder.
    const data = stored.size > CHUNK_SIZE ? stored : ByteSource.ofBytes(stored.read(0, stored.size));
    let unpacked: Opened | undefined;
    try {
      const magicInStream = !occurrences(data.recycling(), [MAGIC]).next().done || undefined;
      const verify = (chunks: Chunks): Chunks => verified(chunks, hash);
      const size = Number(uncompressedSize);
      // Measuring a zlib stream has already checked its size.
      unpacked = frames
        ? await spoolZstd(data, uncompressedSize, SIZE_FIELD, frames, verify)
        : await spool(verify(inflate(data, size)), size);
      return { ...readUnpackedBundle(unpacked.source, options).finish({ magicInStream }), isWhole: true };
    } catch (error) {
      return { ...undecodable(error), isWhole: unpacked !== undefined };
    } finally {
      unpacked?.close();
    }
  },
};

function readHeader(source: ByteSource): CcobHeader {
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
