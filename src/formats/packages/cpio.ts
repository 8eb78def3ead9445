// The "new ASCII" cpio format, which rpm uses. A header is a magic and 13 fields of 8 hexadecimal digits;
// the name follows it. Name and data are each padded to 4. Of several hard links, only the last has the data.
// From rpm format 6, and for files of 4 GiB, a header is only `07070X` and 8 digits: an index into the rpm's own list.
import { alignUp, cString, hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt } from '../../bytes/format-error.js';
import type { Chunks } from '../../bytes/spool.js';
import { SourceReader, type StreamReader } from '../../bytes/stream.js';
import type { FileContext, Format, MemberStream } from '../format.js';
import { countMembers, digitsAt, type HeaderLayout } from './census.js';
import { emptyMember, nextMember } from './members.js';

const HEADER_SIZE = 110;
const SHORT_HEADER_SIZE = 16;
const [INODE, MODE, LINK_COUNT, SIZE, DEVICE_MAJOR, DEVICE_MINOR, NAME_SIZE] = [0, 1, 4, 6, 7, 8, 11];
export const FILE = 0o10;
export const SYMBOLIC_LINK = 0o12;
const MAX_PATH = 4096;
const TRAILER = 'TRAILER!!!';

export const cpio: Format = {
  kind: 'package',
  matches: (head) => /^07070[12][\da-f]{104}/i.test(head.toString('latin1', 0, HEADER_SIZE)),
  read: (source, file) => enterCpio(file, new SourceReader(source), () => source.chunks()),
};

/** Gives the header of a member that has only an index. */
export type ListedFiles = (index: number) => CpioHeader;

export function enterCpio(
  file: FileContext,
  stream: StreamReader,
  again: () => Chunks,
  listed?: ListedFiles,
): Promise<void> {
  return file.enter(cpioMembers(stream, listed), () => countMembers(again(), HEADERS));
}

const HEADERS: HeaderLayout = {
  size: HEADER_SIZE + TRAILER.length,
  span(bytes, at) {
    if (!hasMagic(bytes, '0707', at) || hasMagic(bytes, TRAILER, at + HEADER_SIZE)) return undefined;
    return alignUp(HEADER_SIZE + fieldAt(bytes, at, NAME_SIZE), 4) + alignUp(fieldAt(bytes, at, SIZE), 4);
  },
  isMember: () => true,
};

async function* cpioMembers(stream: StreamReader, listed?: ListedFiles): MemberStream {
  /** For each inode with several names, the one that came with the data. */
  const holders = new Map<string, string>();
  const withoutData: [name: string, inode: string][] = [];
  let waitingBytes = 0;

  for (let header; (header = await readHeader(stream, listed));) {
    const { name, type, size, sharedInode } = header;
    const end = stream.position + alignUp(size, 4);
    if (type === SYMBOLIC_LINK && size <= MAX_PATH) {
      yield { type: 'link', name, target: cString(await stream.read(size, 'a link')) };
    } else if (size > 0) {
      // Only files and links have data, so a damaged mode must not hide a file.
      if (sharedInode) holders.set(sharedInode, name);
      yield nextMember(name, size, stream);
    } else if (type === FILE && sharedInode) {
      checkLimit('members', withoutData.push([name, sharedInode]));
      checkLimit('paths', (waitingBytes += name.length));
    } else {
      yield type === FILE ? emptyMember(name) : { type: 'folder', name };
    }
    await stream.skip(end - stream.position);
  }
  // The compressor's checksum comes after the trailer.
  await stream.skip();

  for (const [name, inode] of withoutData) {
    const target = holders.get(inode);
    yield target === undefined ? emptyMember(name) : { type: 'link', name, target, hard: true };
  }
}

export interface CpioHeader {
  name: string;
  type: number;
  size: number;
  /** Set for a file that has hard links. */
  sharedInode?: string;
}

/** Undefined at the trailer. */
async function readHeader(stream: StreamReader, listed?: ListedFiles): Promise<CpioHeader | undefined> {
  if (listed && hasMagic(await stream.peek(SHORT_HEADER_SIZE), '07070X'))
    return listed(fieldAt(await stream.read(SHORT_HEADER_SIZE, 'a cpio header'), 0, 0));
  const header = await stream.read(HEADER_SIZE, 'a cpio header');
  const field = (index: number): number => fieldAt(header, 0, index);
  if (!cpio.matches(header, '') || field(NAME_SIZE) > 65_536) throw corrupt('a cpio header in it is invalid');

  const name = cString(await stream.read(alignUp(HEADER_SIZE + field(NAME_SIZE), 4) - HEADER_SIZE, 'a member name'));
  if (name === TRAILER) return undefined;
  const sharedInode = field(LINK_COUNT) > 1 ? [DEVICE_MAJOR, DEVICE_MINOR, INODE].map(field).join() : undefined;
  return { name, type: field(MODE) >> 12, size: field(SIZE), sharedInode };
}

function fieldAt(bytes: Buffer, header: number, index: number): number {
  return digitsAt(bytes, header + 6 + 8 * index, 8, 16);
}
