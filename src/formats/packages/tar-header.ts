// A tar header is one block of text fields (POSIX pax, "ustar Interchange Format"; GNU tar's manual, "Tar Internals"):
//   name[100] mode[8] owner[8] group[8] size[12] time[12] checksum[8] type[1] link[100] magic[8] … prefix[155]
// Numbers are octal, or big-endian binary if the first bit is set. What does not fit comes in a member of its own,
// just before: a long name (type L), a long link (K), or pax records (x) of the form "LENGTH KEY=VALUE\n".
import { alignUp, cString, hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt } from '../../bytes/format-error.js';
import type { StreamReader } from '../../bytes/stream.js';
import { quote } from '../../util/words.js';

export const BLOCK = 512;
export const [SIZE, TYPE, MAGIC] = [124, 156, 257];
const [NAME, CHECKSUM, LINK, PREFIX] = [0, 148, 157, 345];
const [SPACE, NEWLINE] = [0x20, 0x0a];

export type PaxRecords = [key: string, value: string][];

export interface TarHeader {
  block: Buffer;
  name: string;
  type: string;
  link: string;
  /** The bytes that follow, without their padding. */
  size: number;
  /** In order, since a key may repeat. */
  records: PaxRecords;
}

/** The oldest format has no magic, only the header's checksum. */
export function isTarHeader(head: Buffer): boolean {
  if (hasMagic(head, 'ustar\0', MAGIC) || hasMagic(head, 'ustar  \0', MAGIC)) return true;
  return (
    head.length >= BLOCK &&
    /^ *[0-7]{4,7}[ \0]/.test(head.toString('latin1', CHECKSUM, TYPE)) &&
    isSealed(head.subarray(0, BLOCK))
  );
}

/** Reads a member's header, with the members before it that extend it. Undefined for one that describes the archive. */
export async function readTarHeader(stream: StreamReader): Promise<TarHeader | undefined> {
  let records: PaxRecords = [];
  for (let extended = 0; ;) {
    const block = await stream.read(BLOCK, 'a tar header');
    const size = numberAt(block, SIZE, 12);
    if (!isSealed(block) || !Number.isSafeInteger(size)) throw invalidHeader();
    const type = block.toString('latin1', TYPE, TYPE + 1);
    if (!'LKxXgV'.includes(type)) return headerOf(block, type, size, records);

    checkLimit('header', (extended += BLOCK + size));
    const data = (await stream.read(alignUp(size, BLOCK), 'a tar header')).subarray(0, size);
    if (type === 'L' || type === 'K') records.push([type === 'L' ? 'path' : 'linkpath', cString(data)]);
    else if (type === 'x' || type === 'X') records = records.concat(recordsIn(data));
    else if (records.length === 0) return undefined;
  }
}

/** NaN if the field is no number. */
export function numberAt(block: Buffer, offset: number, width: number): number {
  const end = offset + width;
  if (block[offset] === 0x80) return block.subarray(offset + 1, end).reduce((value, byte) => 256 * value + byte, 0);
  const digits = /^[ \0]*([0-7]*)([ \0]|$)/.exec(block.toString('latin1', offset, end))?.[1];
  return digits === undefined ? NaN : parseInt(digits || '0', 8);
}

/** NaN if the text is no number. */
export function decimal(text: string | undefined): number {
  return /^0*\d{1,15}$/.test(text ?? '') ? Number(text) : NaN;
}

function headerOf(block: Buffer, type: string, storedSize: number, records: PaxRecords): TarHeader {
  // An empty value takes a record back.
  const extra = (key: string): string | undefined => records.findLast(([each]) => each === key)?.[1] || undefined;
  // GNU's own format has times and a sparse map where the prefix would be.
  const prefix = hasMagic(block, 'ustar\0', MAGIC) ? cString(block, PREFIX, 155) : '';
  const name = extra('GNU.sparse.name') ?? extra('path') ?? `${prefix && `${prefix}/`}${cString(block, NAME, 100)}`;
  const size = extra('size') === undefined ? storedSize : decimal(extra('size'));
  if (Number.isNaN(size)) throw corrupt(`its member ${quote(name)} has no valid size`);
  return { block, name, type, link: extra('linkpath') ?? cString(block, LINK, 100), size, records };
}

function recordsIn(data: Buffer): PaxRecords {
  const records: PaxRecords = [];
  for (let at = 0; at < data.length && data[at] !== 0;) {
    const [space, equals] = [data.indexOf(SPACE, at), data.indexOf('=', at)];
    const end = at + decimal(data.toString('latin1', at, space));
    if (!(at < space && space < equals && equals < end) || data[end - 1] !== NEWLINE) throw invalidHeader();
    records.push([data.toString('utf8', space + 1, equals), data.toString('utf8', equals + 1, end - 1)]);
    at = end;
  }
  return records;
}

/** The checksum is the sum of the header's bytes, with spaces in its own place. Some old writers sum signed bytes. */
function isSealed(block: Buffer): boolean {
  let total = 8 * SPACE;
  for (let at = 0; at < block.length; at++) total += block[at]!;
  for (let at = CHECKSUM; at < TYPE; at++) total -= block[at]!;
  const declared = numberAt(block, CHECKSUM, 8);
  return declared === total || declared === total - 256 * block.filter((byte) => byte > 127).length;
}

function invalidHeader(): Error {
  return corrupt('a tar header in it is invalid');
}
