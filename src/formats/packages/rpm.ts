// An rpm is a 96-byte lead, a signature header padded to 8, the main header, and a compressed cpio archive.
// A header, big-endian:  magic[8]  count:u32  dataSize:u32  count × (tag type offset count: u32 each)  data
import { Cursor } from '../../bytes/cursor.js';
import { alignUp, cString, cStringEnd, hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { SourceReader } from '../../bytes/stream.js';
import { groupBy, once } from '../../util/collections.js';
import { createHash } from '../../util/hash.js';
import { type Format, HEAD_SIZE } from '../format.js';
import { compressed, decompress } from './compressed.js';
import { type CpioHeader, enterCpio, FILE, type ListedFiles, SYMBOLIC_LINK } from './cpio.js';

const LEAD_SIZE = 96;
const TAGS = {
  sizes: 1028,
  modes: 1030,
  devices: 1095,
  inodes: 1096,
  folderIndexes: 1116,
  names: 1117,
  folders: 1118,
  longSizes: 5008,
  digest: 5092,
};

export const rpm: Format = {
  kind: 'package',
  matches: (head) => hasMagic(head, '\xed\xab\xee\xdb'),
  async read(source, file) {
    const signature = readHeader(source, LEAD_SIZE);
    const header = readHeader(source, alignUp(signature.end, 8));
    const payload = source.slice(header.end);
    verify(payload, header.strings(TAGS.digest)[0]);
    const listed = listedFilesOf(header);

    const head = payload.peek(0, HEAD_SIZE);
    if (hasMagic(head, '0707')) return enterCpio(file, new SourceReader(payload), () => payload.chunks(), listed);
    if (compressed.matches(head, ''))
      return decompress(
        payload,
        file,
        () => true,
        ({ stream, again }) => enterCpio(file, stream, again, listed),
      );
    throw payload.size < 10
      ? corrupt('it is cut short')
      : unsupported('an rpm payload other than gzip, bzip2, xz or zstd');
  },
};

interface RpmHeader {
  end: number;
  /** Each is empty for a tag that it lacks. */
  strings(tag: number): string[];
  numbers(tag: number, width: 2 | 4 | 8): number[];
}

function readHeader(source: ByteSource, start: number): RpmHeader {
  const intro = source.read(start, 16, 'an rpm header');
  if (!hasMagic(intro, '\x8e\xad\xe8')) throw corrupt('an rpm header in it is invalid');
  const tags = source.read(start + 16, 16 * intro.readUInt32BE(8), 'an rpm header');
  const data = source.slice(start + 16 + tags.length, intro.readUInt32BE(12), 'an rpm header');
  const values = <T>(tag: number, read: (cursor: Cursor, bytes: Buffer) => T): T[] => {
    for (let at = 0; at < tags.length; at += 16) {
      if (tags.readUInt32BE(at) !== tag) continue;
      const [bytes, length] = [data.read(0, data.size), tags.readUInt32BE(at + 12)];
      checkLimit('members', length);
      const cursor = new Cursor(bytes, { bigEndian: true, wordSize: 8 }).seek(tags.readUInt32BE(at + 8));
      return Array.from({ length }, () => read(cursor, bytes));
    }
    return [];
  };
  return {
    end: start + 16 + tags.length + data.size,
    strings: (tag) =>
      values(tag, (cursor, bytes) => cString(cursor.bytes(cStringEnd(bytes, cursor.offset) + 1 - cursor.offset))),
    numbers: (tag, width) =>
      values(tag, (cursor) => (width === 2 ? cursor.u16() : width === 4 ? cursor.u32() : cursor.u64())),
  };
}

function listedFilesOf(header: RpmHeader): ListedFiles {
  const all = once((): CpioHeader[] => {
    const [folders, folderIndexes] = [header.strings(TAGS.folders), header.numbers(TAGS.folderIndexes, 4)];
    const modes = header.numbers(TAGS.modes, 2);
    const devices = header.numbers(TAGS.devices, 4);
    const inodes = header.numbers(TAGS.inodes, 4);
    const sizes = [...header.numbers(TAGS.longSizes, 8), ...header.numbers(TAGS.sizes, 4)];
    const files = header.strings(TAGS.names).map((name, at) => {
      const [folder, mode, size] = [folders[folderIndexes[at] ?? -1], modes[at], sizes[at]];
      if (folder === undefined || mode === undefined || size === undefined)
        throw corrupt('its list of files is incomplete');
      const type = mode >> 12;
      const hasData = type === FILE || type === SYMBOLIC_LINK;
      const inode = type === FILE ? `${devices[at]} ${inodes[at] ?? -at}` : at;
      return { name: folder + name, type, size: hasData ? size : 0, inode };
    });
    // Of several hard links, only the last has the data.
    const byInode = groupBy(files, ({ inode }) => inode);
    return files.map((each) => {
      const links = byInode.get(each.inode)!;
      if (links.length === 1) return each;
      return { ...each, sharedInode: String(each.inode), size: each === links.at(-1) ? each.size : 0 };
    });
  });
  return (index) => {
    const listed = all()[index];
    if (!listed) throw corrupt('a member of it is not in its list of files');
    return listed;
  };
}

/** rpm's zstd frames have no checksum, so this SHA-256 is the only one. Packages from before rpm 4.14 lack it. */
function verify(payload: ByteSource, declared: string | undefined): void {
  if (declared === undefined || !/^[\da-f]{64}$/.test(declared)) return;
  const hash = createHash('sha256');
  for (const chunk of payload.chunks()) hash.update(chunk);
  const measured = hash.digest('hex');
  if (measured !== declared) throw corrupt('its payload is cut short or fails its checksum', declared, measured);
}
