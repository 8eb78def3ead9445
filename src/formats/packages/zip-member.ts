// yauzl checks no CRC, and its streams take twice the time, so members are unpacked here.
import { crc32 } from 'node:zlib';
import type { Entry } from 'yauzl';
import { hasMagic } from '../../bytes/fields.js';
import { corrupt, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { type Chunks, spool } from '../../bytes/spool.js';
import { drain, exactly, StreamReader } from '../../bytes/stream.js';
import { inflateRaw, inflateRawStart } from '../../bytes/zlib.js';
import { type FileContext, HEAD_SIZE, type Member } from '../format.js';
import { bunzip } from './compressed.js';

export const LOCAL_MAGIC = 'PK\x03\x04';
const LOCAL_HEADER_SIZE = 30;
const ENCRYPTED = 1;
const [STORED, DEFLATED, BZIP2] = [0, 8, 12];

/** `maxRatio` is the most that a method can expand its data by. */
const METHODS = new Map<number, { maxRatio: number; unpack(data: ByteSource, size: number): Chunks }>([
  [STORED, { maxRatio: 1, unpack: (data) => data.chunks() }],
  [DEFLATED, { maxRatio: 1032, unpack: inflateRaw }],
  [BZIP2, { maxRatio: 2 ** 21, unpack: bunzip }],
]);

export function zipMember(name: string, entry: Entry, source: ByteSource, file: FileContext): Member {
  const { compressionMethod: method } = entry;
  const size = Math.min(entry.uncompressedSize, Number.MAX_SAFE_INTEGER);
  const unpack = (data: ByteSource): Chunks => exactly(METHODS.get(method)!.unpack(data, size), size, 'its size');
  return {
    type: 'file',
    name,
    size,
    async head() {
      const data = dataOf(entry, source);
      if (method === STORED) return data.peek(0, HEAD_SIZE);
      const start = method === DEFLATED ? inflateRawStart(data) : Buffer.alloc(0);
      if (start.length >= Math.min(size, HEAD_SIZE)) return start;
      const stream = new StreamReader(unpack(data));
      return stream.peek(HEAD_SIZE).finally(() => stream.close());
    },
    async open() {
      const data = dataOf(entry, source);
      // Entries can share their bytes, so stored ones count too.
      file.spend(size);
      const chunks = checked(unpack(data), entry.crc32);
      if (method !== STORED) return spool(chunks, size);
      await drain(chunks);
      return { source: data, close() {} };
    },
  };
}

function dataOf(entry: Entry, source: ByteSource): ByteSource {
  const { compressionMethod: method, compressedSize, uncompressedSize, relativeOffsetOfLocalHeader: at } = entry;
  if (entry.generalPurposeBitFlag & ENCRYPTED) throw unsupported('zip encryption');
  const { maxRatio } = METHODS.get(method) ?? {};
  if (!maxRatio) throw unsupported(`zip compression method ${method}; stored, deflated and bzip2 members are read`);
  if (uncompressedSize > compressedSize * maxRatio) {
    throw corrupt(
      `its size is ${uncompressedSize}, more than ${compressedSize} stored bytes can hold`,
      uncompressedSize,
    );
  }
  const header = source.read(at, LOCAL_HEADER_SIZE, 'its zip header');
  if (!hasMagic(header, LOCAL_MAGIC)) throw corrupt('its zip header is invalid');
  return source.slice(
    at + LOCAL_HEADER_SIZE + header.readUInt16LE(26) + header.readUInt16LE(28),
    compressedSize,
    'its data',
  );
}

async function* checked(chunks: Chunks, declared: number): AsyncGenerator<Buffer> {
  let measured = 0;
  for await (const chunk of chunks) {
    measured = crc32(chunk, measured);
    yield chunk;
  }
  if (measured !== declared) throw corrupt('it fails its zip checksum', declared.toString(16), measured.toString(16));
}
