// Static libraries and Debian packages. After the magic, each member has a 60-byte text header and is padded to 2:
//   name[16]  time[12]  owner[6]  group[6]  mode[8]  size[10]  "`\n"
// GNU and Microsoft keep long names in the member `//` and refer to them as `/offset`.
// BSD writes `#1/length` and puts the name before the data.
import { alignUp, cString, hasMagic } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { quote } from '../../util/words.js';
import { type FileContext, type Format, HEAD_SIZE, type Member } from '../format.js';
import { countMembers, digitsAt, type HeaderLayout } from './census.js';
import { storedMember } from './members.js';

const MAGIC = '!<arch>\n';
const HEADER_SIZE = 60;

export const ar: Format = {
  kind: 'archive',
  matches: (head) => hasMagic(head, MAGIC),
  async read(source, file) {
    const isDeb = hasMagic(source.peek(MAGIC.length, 16), 'debian-binary');
    if (isDeb) file.record.kind = 'package';
    await file.enter(membersOf(source, isDeb, file), () => countMembers(source.slice(MAGIC.length).chunks(), HEADERS));
  },
};

const HEADERS: HeaderLayout = {
  size: HEADER_SIZE,
  span: (bytes, at) =>
    hasMagic(bytes, '`\n', at + 58) ? HEADER_SIZE + alignUp(digitsAt(bytes, at + 48, 10, 10), 2) : undefined,
  // The names of the indexes start like this, and BSD's may follow its header.
  isMember: (bytes, at) => !/^(\/\D|__\.|#1\/)/.test(String.fromCharCode(bytes[at]!, bytes[at + 1]!, bytes[at + 2]!)),
};

function* membersOf(source: ByteSource, isDeb: boolean, file: FileContext): Generator<Member> {
  let longNames: Buffer = Buffer.alloc(0);
  let lastIndexed = 0;
  let hasData = false;
  for (let at = MAGIC.length; at < source.size;) {
    const header = source.read(at, HEADER_SIZE, 'a member header');
    const sizeField = header.toString('latin1', 48, 58).trim();
    if (!hasMagic(header, '`\n', 58) || !/^\d+$/.test(sizeField))
      throw corrupt(`the member header at offset ${at} is invalid`);
    let name = header.toString('utf8', 0, 16).trimEnd();
    let data = source.slice(at + HEADER_SIZE, Number(sizeField), `its member ${quote(name)}`);
    if (name === '/' && at === MAGIC.length) lastIndexed = lastOffsetIn(data);
    at = alignUp(at + HEADER_SIZE + data.size, 2);

    if (name === '//') {
      longNames = data.read(0, data.size);
    } else if (/^\/\d+$/.test(name)) {
      name = cString(longNames, Number(name.slice(1)), 4096).split('\n')[0]! || name.slice(1);
    } else if (/^#1\/\d+$/.test(name)) {
      const length = Number(name.slice(3));
      name = cString(data.read(0, length, 'a member name'));
      data = data.slice(length);
    }
    if (isDeb && name.startsWith('data.tar')) {
      if (!file.recognises(data.peek(0, HEAD_SIZE), '')) throw corrupt(`its ${quote(name)} is in no known format`);
      hasData = true;
    }
    if (!/^(\/(\/|SYM64\/|<\w+>\/)?$|__\.SYMDEF)/.test(name)) yield storedMember(name.replace(/\/$/, ''), data);
  }
  // Nothing marks an archive's end, so a cut between two members shows only in what should be there.
  if (lastIndexed > 0) source.check(lastIndexed, HEADER_SIZE, 'a member that its index lists');
  if (isDeb && !hasData) throw corrupt('it is cut short before data.tar');
}

/** The GNU symbol index is a big-endian count and one member offset per symbol, in member order. */
function lastOffsetIn(index: ByteSource): number {
  const count = index.size < 4 ? 0 : index.read(0, 4).readUInt32BE(0);
  return count === 0 || 4 * count + 4 > index.size ? 0 : index.read(4 * count, 4).readUInt32BE(0);
}
