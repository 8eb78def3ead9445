// zip, zip64, wheels and conda packages. yauzl reads the directory; it checks no CRC, so members are unpacked here.
import { crc32 } from 'node:zlib';
import type { Entry, ZipFile } from 'yauzl';
import { hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, FormatError, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { type Chunks, spool } from '../../bytes/spool.js';
import { drain, exactly, StreamReader } from '../../bytes/stream.js';
import { inflateRaw, inflateRawStart, MAX_DEFLATE_RATIO } from '../../bytes/zlib.js';
import { messageOf, UserError } from '../../util/errors.js';
import { type FileContext, type Format, HEAD_SIZE, type Member } from '../format.js';

const [STORED, DEFLATED] = [0, 8];
const ENCRYPTED = 1;
const SYMBOLIC_LINK = 0o12;
const UTF8_NAME = 0x800;
const LOCAL_HEADER_SIZE = 30;
const MIN_DIRECTORY_ENTRY = 46;

export const zip: Format = {
  kind: 'package',
  matches: (head) => hasMagic(head, 'PK\x03\x04') || hasMagic(head, 'PK\x05\x06') || hasMagic(head, 'PK\x07\x08PK'),
  read: (source, file) => file.enter(membersOf(source, file)),
};

async function* membersOf(source: ByteSource, file: FileContext): AsyncGenerator<Member> {
  const yauzl = (await import('yauzl')).default;
  class Reader extends yauzl.RandomAccessReader {
    override read(
      buffer: Buffer,
      offset: number,
      length: number,
      position: number,
      done: (error: Error | null, count?: number) => void,
    ): void {
      let result: [Error | null, number?];
      try {
        result = [null, source.read(position, length, 'its directory').copy(buffer, offset)];
      } catch (error) {
        result = [error as Error];
      }
      queueMicrotask(() => done(...result));
    }
  }

  try {
    const options = { decodeStrings: false, validateEntrySizes: false, autoClose: false };
    const archive: ZipFile = await yauzl.fromRandomAccessReaderPromise(new Reader(), source.size, options);
    source.check(0, MIN_DIRECTORY_ENTRY * archive.entryCount, 'its directory');
    checkLimit('members', archive.entryCount);
    for await (const entry of archive.eachEntry()) {
      // Many tools write UTF-8 without setting its flag.
      const name = yauzl.getFileNameLowLevel(UTF8_NAME, entry.fileNameRaw, entry.extraFields, false);
      if (isLink(entry)) continue;
      if (!name.endsWith('/') || entry.uncompressedSize > 0) yield memberOf(name, entry, source, file);
    }
    if (hasMagic(source.peek(Number(archive.readEntryCursor), 4), 'PK\x01\x02')) {
      throw corrupt(
        `its zip directory holds more than the ${archive.entryCount} entries that it declares`,
        archive.entryCount,
      );
    }
  } catch (error) {
    if (error instanceof FormatError || error instanceof UserError) throw error;
    if (/multi-disk|encryption/.test(messageOf(error))) throw unsupported('a split or encrypted zip archive');
    throw corrupt(
      /not found/.test(messageOf(error))
        ? 'it is cut short: its zip directory is missing'
        : 'its zip directory is invalid',
    );
  }
}

/** The upper half of the attributes is a Unix mode. No link is longer than a path, so a large member is read anyway. */
function isLink({ externalFileAttributes, uncompressedSize }: Entry): boolean {
  return externalFileAttributes >>> 28 === SYMBOLIC_LINK && uncompressedSize < HEAD_SIZE;
}

function memberOf(name: string, entry: Entry, source: ByteSource, file: FileContext): Member {
  const size = Math.min(entry.uncompressedSize, Number.MAX_SAFE_INTEGER);
  const isStored = entry.compressionMethod === STORED;
  return {
    name,
    size,
    async head() {
      const data = dataOf(entry, source);
      if (isStored) return data.peek(0, HEAD_SIZE);
      const start = inflateRawStart(data);
      if (start.length >= Math.min(size, HEAD_SIZE)) return start;
      const stream = new StreamReader(exactly(inflateRaw(data, size), size, 'its size'));
      return stream.peek(HEAD_SIZE).finally(() => stream.close());
    },
    async open() {
      const data = dataOf(entry, source);
      // Entries can share their bytes, so stored ones count too.
      file.spend(size);
      const chunks = checked(exactly(isStored ? data.chunks() : inflateRaw(data, size), size, 'its size'), entry.crc32);
      if (!isStored) return spool(chunks, size);
      await drain(chunks);
      return { source: data, close() {} };
    },
  };
}

function dataOf(entry: Entry, source: ByteSource): ByteSource {
  const { compressionMethod: method, compressedSize, uncompressedSize, relativeOffsetOfLocalHeader: at } = entry;
  if (entry.generalPurposeBitFlag & ENCRYPTED) throw unsupported('zip encryption');
  if (method !== STORED && method !== DEFLATED)
    throw unsupported(`zip compression method ${method}; stored and deflated members are read`);
  if (uncompressedSize > compressedSize * (method === STORED ? 1 : MAX_DEFLATE_RATIO)) {
    throw corrupt(
      `its size is ${uncompressedSize}, more than ${compressedSize} stored bytes can hold`,
      uncompressedSize,
    );
  }
  const header = source.read(at, LOCAL_HEADER_SIZE, 'its zip header');
  if (!hasMagic(header, 'PK\x03\x04')) throw corrupt('its zip header is invalid');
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
