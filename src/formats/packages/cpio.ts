// The "new ASCII" cpio format, which rpm uses. A header is a magic and 13 fields of 8 hexadecimal digits;
// the name follows it. Name and data are each padded to 4. Of several hard links, only the last has the data.
import { alignUp, cString } from '../../bytes/fields.js';
import { corrupt, unsupported } from '../../bytes/format-error.js';
import { StreamReader } from '../../bytes/stream.js';
import type { Format, Member } from '../format.js';
import { streamedMember } from './members.js';

const HEADER_SIZE = 110;
const [MODE, SIZE, NAME_SIZE] = [1, 6, 11];
const SYMBOLIC_LINK = 0o12;
const MAX_PATH = 4096;

export const cpio: Format = {
  kind: 'package',
  matches: (head) => /^07070[12][\da-f]{104}/i.test(head.toString('latin1', 0, HEADER_SIZE)),
  read: (source, file) => file.enter(cpioMembers(new StreamReader(source.chunks()))),
};

export async function* cpioMembers(stream: StreamReader): AsyncGenerator<Member> {
  for (;;) {
    const header = await stream.read(HEADER_SIZE, 'a cpio header');
    const text = header.toString('latin1');
    if (text.startsWith('07070X')) throw unsupported("rpm's payload format for members of 4 GiB or more");
    const field = (index: number): number => parseInt(text.slice(6 + 8 * index, 14 + 8 * index), 16);
    if (!cpio.matches(header, '') || field(NAME_SIZE) > 65_536) throw corrupt('a cpio header in it is invalid');

    const nameSize = alignUp(HEADER_SIZE + field(NAME_SIZE), 4) - HEADER_SIZE;
    const name = cString(await stream.read(nameSize, 'a member name'));
    // The compressor's checksum comes after the trailer.
    if (name === 'TRAILER!!!') return await stream.skip();
    const size = field(SIZE);
    const end = stream.position + alignUp(size, 4);
    // Only files and links have data, so a damaged mode must not hide a file.
    const isLink = field(MODE) >> 12 === SYMBOLIC_LINK && size <= MAX_PATH;
    if (size > 0 && !isLink) yield streamedMember(name, size, stream);
    await stream.skip(end - stream.position);
  }
}
