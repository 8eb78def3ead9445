// A tar archive is blocks of 512 bytes: for each member a header and its data, and then zeros.
// No library fits: tar-stream reads no sparse member, and sets no limit on a name.
import { alignUp, hasMagic } from '../../bytes/fields.js';
import { corrupt, unsupported } from '../../bytes/format-error.js';
import { isZero } from '../../bytes/search.js';
import type { Chunks } from '../../bytes/spool.js';
import { SourceReader, type StreamReader } from '../../bytes/stream.js';
import type { FileContext, FolderMember, Format, LinkMember, Member, MemberStream } from '../format.js';
import { countMembers, digitsAt, type HeaderLayout } from './census.js';
import { mayBeLayer } from './image-parts.js';
import { nextMember } from './members.js';
import { BLOCK, isTarHeader, MAGIC, readTarHeader, SIZE, type TarHeader, TYPE } from './tar-header.js';
import { isSparse, readSparseMap, sparseMember } from './tar-sparse.js';

const FILE_TYPES = ['0', '\0', '7'];
const [HARD_LINK, SYMBOLIC_LINK, FOLDER, FOLDER_WITH_LISTING] = ['1', '2', '5', 'D'];
const MEMBER_TYPES = new Set([...FILE_TYPES, HARD_LINK, SYMBOLIC_LINK, FOLDER]);

export const tar: Format = {
  kind: 'package',
  // An archive with no members is only zeros, and many container images have such a layer.
  matches: (head, path) => isTarHeader(head) || (isZero(head) && mayBeLayer(path)),
  read: (source, file) => enterTar(file, new SourceReader(source), () => source.chunks()),
};

export function enterTar(file: FileContext, stream: StreamReader, again: () => Chunks): Promise<void> {
  return file.enter(tarMembers(stream, file), () => countMembers(again(), HEADERS));
}

const HEADERS: HeaderLayout = {
  size: BLOCK,
  span(bytes, at) {
    if (!hasMagic(bytes, 'ustar', at + MAGIC) && !isTarHeader(bytes.subarray(at, at + BLOCK))) return undefined;
    if (bytes[at + SIZE]! <= 0x20) return undefined;
    return BLOCK + (typeAt(bytes, at) === FOLDER ? 0 : alignUp(digitsAt(bytes, at + SIZE, 12, 8), BLOCK));
  },
  isMember: (bytes, at) => MEMBER_TYPES.has(typeAt(bytes, at)),
};

function typeAt(bytes: Buffer, at: number): string {
  return String.fromCharCode(bytes[at + TYPE]!);
}

async function* tarMembers(stream: StreamReader, file: FileContext): MemberStream {
  // Some tools end a layer with its last member's last byte, and container runtimes accept that.
  const needsEnd = !mayBeLayer(file.record.path);
  for (;;) {
    const [first = 0] = await stream.peek(1);
    const zeros = first === 0 ? await skipZeroBlocks(stream) : 0;
    // What follows the end marker is not installed. It is still read, since a compressor's checksum comes last.
    if (zeros >= 2 * BLOCK) return stream.skip();
    if (first === 0 && (await isAtEnd(stream))) {
      if (zeros >= BLOCK || !needsEnd) return;
      throw corrupt('it is cut short: the blocks that end a tar archive are missing');
    }
    const header = await readTarHeader(stream);
    if (!header) continue;

    const map = isSparse(header) ? await readSparseMap(header, stream) : undefined;
    // A folder may declare a size, and has no data all the same.
    const size = header.type === FOLDER ? 0 : (map?.stored ?? header.size);
    const end = stream.position + size;
    const member = map ? sparseMember(header.name, map, stream, file) : memberOf(header, stream);
    if (member) yield member;
    const padding = alignUp(size, BLOCK) - size;
    await stream.skip(end - stream.position + (needsEnd ? padding : 0));
    if (!needsEnd && !(await isAtEnd(stream))) await stream.skip(padding);
  }
}

/** Undefined for a device or a pipe. */
function memberOf(header: TarHeader, stream: StreamReader): Member | LinkMember | FolderMember | undefined {
  const { name, type, size, link } = header;
  if (type === FOLDER || type === FOLDER_WITH_LISTING || (name.endsWith('/') && size === 0))
    return { type: 'folder', name };
  if (FILE_TYPES.includes(type)) return nextMember(name, size, stream);
  if (type === HARD_LINK || type === SYMBOLIC_LINK)
    return { type: 'link', name, target: link, hard: type === HARD_LINK };
  const refuse = (): never => {
    throw unsupported('an unknown kind of tar member');
  };
  return size > 0 ? { type: 'file', name, size, head: refuse, open: refuse } : undefined;
}

async function skipZeroBlocks(stream: StreamReader): Promise<number> {
  const start = stream.position;
  for (let next; stream.position < start + 2 * BLOCK && (next = await stream.peek(BLOCK)).length > 0 && isZero(next);)
    await stream.skip(next.length);
  return stream.position - start;
}

async function isAtEnd(stream: StreamReader): Promise<boolean> {
  return (await stream.peek(1)).length === 0;
}
