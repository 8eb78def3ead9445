// Windows objects and images (Microsoft, PE Format). An image is a DOS stub, "PE\0\0", and then the same header:
//   machine:u16  sectionCount:u16  time:u32  symbolOffset:u32  symbolCount:u32  optionalSize:u16  flags:u16
//   section:  name[8]  virtualSize:u32  address:u32  rawSize:u32  rawOffset:u32  ...  (40 bytes)
// An object with more than 65,279 sections has the "bigobj" header instead.
import { cString, hasMagic, u64 } from '../../bytes/fields.js';
import type { ByteSource } from '../../bytes/source.js';
import { type Format, HEAD_SIZE } from '../format.js';
import { misnamed } from '../passed-over.js';
import { readDeviceSections } from './device-sections.js';
import { placeOf, type Section } from './host.js';

const MACHINES = [0x8664, 0xaa64, 0xa641, 0x14c];
const BIGOBJ_CLASS = '\xc7\xa1\xba\xd1\xee\xba\xa9\x4b';
const HEADER_SIZE = 20;
const SECTION_SIZE = 40;
const PE32_PLUS = 0x20b;
const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

export const pe: Format = {
  kind: 'linked',
  matches: (head) =>
    hasMagic(head, 'MZ') && head.length >= 64 && head.readUInt32LE(60) >= 64 && head.readUInt32LE(60) < 65_536,
  async read(source, file) {
    const start = source.read(60, 4).readUInt32LE(0) + 4;
    if (!hasMagic(source.read(start - 4, 4, 'its PE header'), 'PE\0\0')) {
      return misnamed.matches(source.peek(0, HEAD_SIZE), file.record.path) ? misnamed.read(source, file) : 'foreign';
    }
    const header = source.read(start, HEADER_SIZE, 'its PE header');
    const optional = source.read(start + HEADER_SIZE, header.readUInt16LE(16), 'its optional header');
    const sections = readSections(source, start + HEADER_SIZE + optional.length, header.readUInt16LE(2));
    const imageBase = optional.length >= 32 && optional.readUInt16LE(0) === PE32_PLUS ? u64(optional, 24) : undefined;
    return readDeviceSections(
      {
        sections,
        bigEndian: false,
        follow: (section, offsets) =>
          offsets.map((offset) => {
            const address = u64(section.source!.read(offset, 8), 0);
            return imageBase === undefined || address === 0 ? undefined : placeOf(sections, address - imageBase);
          }),
      },
      file,
    );
  },
};

export const coff: Format = {
  kind: 'object',
  // There is no magic, so the first section's name must fit too.
  matches: (head) =>
    isBigObject(head) ||
    (head.length > HEADER_SIZE &&
      MACHINES.includes(head.readUInt16LE(0)) &&
      head.readUInt16LE(2) > 0 &&
      head.readUInt16LE(16) === 0 &&
      /^[./][\w$./+]+$/.test(cString(head, HEADER_SIZE, 8))),
  isObject: () => true,
  read(source, file) {
    const isBig = isBigObject(source.peek(0, 20));
    const header = source.read(0, isBig ? 56 : HEADER_SIZE, 'its header');
    const [symbols, symbolSize] = isBig ? [48, 20] : [8, 18];
    const stringsAt = header.readUInt32LE(symbols) + symbolSize * header.readUInt32LE(symbols + 4);
    const stringsSize = stringsAt === 0 ? 0 : source.read(stringsAt, 4, 'its string table').readUInt32LE(0);
    const strings = source.slice(stringsAt, stringsSize, 'its string table');
    const sections = readSections(source, header.length, isBig ? header.readUInt32LE(44) : header.readUInt16LE(2));
    for (const section of sections) section.name = longName(section.name, strings);
    return readDeviceSections({ sections, bigEndian: false, follow: () => [] }, file);
  },
};

function isBigObject(head: Buffer): boolean {
  return hasMagic(head, '\0\0\xff\xff') && hasMagic(head, BIGOBJ_CLASS, 12);
}

function readSections(source: ByteSource, start: number, count: number): Section[] {
  const table = source.read(start, count * SECTION_SIZE, 'its section table');
  return Array.from({ length: count }, (_, index) => {
    const entry = table.subarray(index * SECTION_SIZE);
    const [virtualSize, rawSize, offset] = [entry.readUInt32LE(8), entry.readUInt32LE(16), entry.readUInt32LE(20)];
    const stored = offset > 0 && rawSize > 0 ? source.slice(offset, rawSize, `section ${index + 1}`) : undefined;
    // An image pads the raw data, and an object has no virtual size.
    const size = Math.min(virtualSize || rawSize, rawSize);
    return { name: cString(entry, 0, 8), offset, address: entry.readUInt32LE(12), source: stored?.slice(0, size) };
  });
}

/** `/123` is an offset into the string table; past seven digits it is `//` and base 64. */
function longName(name: string, strings: ByteSource): string {
  if (!/^\/(\d+|\/[\w+/]+)$/.test(name)) return name;
  const offset = name.startsWith('//')
    ? name
        .slice(2)
        .split('')
        .reduce((value, digit) => 64 * value + BASE64.indexOf(digit), 0)
    : Number(name.slice(1));
  strings.check(offset, 1, 'a section name');
  return cString(strings.peek(offset, 256));
}
