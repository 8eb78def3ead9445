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
import { type FileContext, type Format, HEAD_SIZE, type Member, type MemberStream } from '../format.js';
import { locateZip } from './zip-end.js';

const [STORED, DEFLATED] = [0, 8];
const ENCRYPTED = 1;
const SYMBOLIC_LINK = 0o12;
const UTF8_NAME = 0x800;
const LOCAL_HEADER_SIZE = 30;
const LOCAL_MAGIC = 'PK\x03\x04';
const MIN_DIRECTORY_ENTRY = 46;
const ZIP_NAME = /\.(zip|whl|conda|pyz|pex|par|egg|jar|run|sh)$/i;

export const zip: Format = {
  kind: 'package',
  matches: (head) => hasMagic(head, LOCAL_MAGIC) || hasMagic(head, 'PK\x05\x06') || hasMagic(head, 'PK\x07\x08PK'),
  // No prefix is allowed for here, or a cut zip could pass as a zip that is stored in it.
  read: (source, file) => file.enter(membersOf(source.slice(0, locateZip(source)?.end), file)),
};

/** A zip behind a script or another header, as zipapp and pex write it. */
export const prefixedZip: Format = {
  kind: 'package',
  matches(head, path, whole) {
    const [isScript, showsMember] = [hasMagic(head, '#!'), head.includes(LOCAL_MAGIC, 0, 'latin1')];
    if (!whole) return isScript || showsMember || ZIP_NAME.test(path);
    // One that is cut short has no directory to be known by.
    return (isScript && showsMember) || locateZip(whole)?.start !== undefined;
  },
  read(source, file) {
    const { start = 0, end = source.size } = locateZip(source) ?? {};
    file.record.form = 'prefixed-zip';
    return file.enter(membersOf(source.slice(start, end - start), file));
  },
};

/** A self-extracting archive is a program with a zip behind it. */
export function withAppendedZip(host: Format): Format {
  return {
    ...host,
    async read(source, file) {
      if ((await host.read(source, file)) === 'foreign') return 'foreign';
      const { record } = file;
      if (record.kind !== 'linked' || record.faults || locateZip(source)?.start === undefined) return undefined;
      if (record.bundles.length === 0) record.kind = 'package';
      return prefixedZip.read(source, file);
    },
  };
}

async function* membersOf(source: ByteSource, file: FileContext): MemberStream {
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
      const member = memberOf(name, entry, source, file);
      if (isLink(entry)) yield { type: 'link', name, target: await targetOf(member) };
      else if (!name.endsWith('/') || entry.uncompressedSize > 0) yield member;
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

/** A link's content is its target. */
async function targetOf(link: Member): Promise<string | undefined> {
  try {
    return (await link.head()).toString();
  } catch (error) {
    if (error instanceof FormatError) return undefined;
    throw error;
  }
}

function memberOf(name: string, entry: Entry, source: ByteSource, file: FileContext): Member {
  const size = Math.min(entry.uncompressedSize, Number.MAX_SAFE_INTEGER);
  const isStored = entry.compressionMethod === STORED;
  return {
    type: 'file',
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
