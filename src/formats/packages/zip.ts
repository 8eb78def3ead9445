// zip, zip64, wheels and conda packages. yauzl reads the directory.
// A zip is found from its end (APPNOTE.TXT 4.3.14 to 4.3.16), little-endian:
//   zip64 record[56]?   zip64 locator[20]?: magic[4] disk:u32 recordOffset:u64 disks:u32
//   end record: magic[4] disks[4] counts[4] directorySize:u32 directoryOffset:u32 commentLength:u16   comment
import type { Entry, ZipFile } from 'yauzl';
import { hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, FormatError, unsupported } from '../../bytes/format-error.js';
import { LIMITS } from '../../bytes/limits.js';
import { isZero } from '../../bytes/search.js';
import type { ByteSource } from '../../bytes/source.js';
import { messageOf, UserError } from '../../util/errors.js';
import { type FileContext, type Format, HEAD_SIZE, type Member, type MemberStream } from '../format.js';
import { LOCAL_MAGIC, zipMember } from './zip-member.js';

const END = { magic: 'PK\x05\x06', directorySize: 12, directoryOffset: 16, commentLength: 20, size: 22 };
const LOCATOR = { magic: 'PK\x06\x07', recordOffset: 8, size: 20 };
const RECORD_64 = { magic: 'PK\x06\x06', size: 56 };
const MAX_COMMENT = 65_535;
const PADDING_STEP = 4096;
const MAX_PADDING = 16 * 2 ** 20;
const SYMBOLIC_LINK = 0o12;
const UTF8_NAME = 0x800;
const MIN_DIRECTORY_ENTRY = 46;
/** A zip that declares this much is worth a second look at its directory. */
const LOOK_AHEAD_SIZE = 2 ** 30;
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
  let [index, declared] = [0, 0];
  for await (const member of directoryOf(source, file)) {
    if (member.type === 'file' && declared <= LOOK_AHEAD_SIZE && (declared += member.size) > LOOK_AHEAD_SIZE)
      await lookAhead(source, index, file);
    yield member;
    index++;
  }
}

/** Refuses a zip whose binaries from member `first` on would pass the limit, before they are unpacked. */
async function lookAhead(source: ByteSource, first: number, file: FileContext): Promise<void> {
  const rest = async function* (): AsyncGenerator<Member> {
    let index = 0;
    for await (const member of directoryOf(source, file)) if (index++ >= first && member.type === 'file') yield member;
  };
  let [declared, wanted] = [0, 0];
  try {
    for await (const { size } of rest()) declared += size;
  } catch (error) {
    // Damage is reported when its turn comes.
    if (error instanceof FormatError) return;
    throw error;
  }
  if (declared <= LIMITS.unpacked.max) return;
  for await (const member of rest())
    if (await file.wants(member).catch(() => false)) file.foresee((wanted += member.size));
}

async function* directoryOf(source: ByteSource, file: FileContext): MemberStream {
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
      const member = zipMember(name, entry, source, file);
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

interface ZipPlace {
  /** What its offsets count from. Absent if no directory with members lies where the end record says. */
  start?: number;
  /** Only padding follows. */
  end: number;
}

function locateZip(source: ByteSource): ZipPlace | undefined {
  let dataEnd = source.size;
  const limit = Math.max(PADDING_STEP, source.size - MAX_PADDING);
  while (dataEnd > limit && isZero(source.read(dataEnd - PADDING_STEP, PADDING_STEP))) dataEnd -= PADDING_STEP;

  const tailStart = Math.max(0, dataEnd - PADDING_STEP - MAX_COMMENT - END.size);
  const tail = source.peek(tailStart, dataEnd + END.size - tailStart);
  for (let at = tail.length - END.size + 1; at > 0 && (at = tail.lastIndexOf(END.magic, at - 1, 'latin1')) >= 0;) {
    const length = END.size + tail.readUInt16LE(at + END.commentLength);
    const end = tailStart + at + length;
    if (end > source.size) continue;
    const [start, rest] = [startOf(source, tailStart + at), tail.subarray(at + length)];
    // Other bytes may follow too, such as a signature, but not what is left of a zip that this one is a member of.
    if (isZero(rest) || (start === 0 && !rest.includes('PK\x03\x04', 0, 'latin1'))) return { start, end };
  }
  return undefined;
}

/** Some tools count a prefix in the offsets, and `cat` does not. The directory ends where the end records begin. */
function startOf(source: ByteSource, endRecord: number): number | undefined {
  const record64 = endRecord - LOCATOR.size - RECORD_64.size;
  if (record64 >= 0 && hasMagic(source.read(record64, 4), RECORD_64.magic)) {
    const locator = source.read(endRecord - LOCATOR.size, LOCATOR.size);
    const start = record64 - Number(locator.readBigUInt64LE(LOCATOR.recordOffset));
    return hasMagic(locator, LOCATOR.magic) && start >= 0 ? start : undefined;
  }
  const record = source.read(endRecord, END.size);
  const directory = endRecord - record.readUInt32LE(END.directorySize);
  const start = directory - record.readUInt32LE(END.directoryOffset);
  return start >= 0 && hasMagic(source.read(directory, 4), 'PK\x01\x02') ? start : undefined;
}
