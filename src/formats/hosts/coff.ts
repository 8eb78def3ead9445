// Windows objects and images (Microsoft, PE Format). An image is a DOS stub, "PE\0\0", and then an object's header.
// An object with more than 65,279 sections has the "bigobj" header instead.
import { Cursor } from '../../bytes/cursor.js';
import { cString, hasMagic } from '../../bytes/fields.js';
import type { ByteSource } from '../../bytes/source.js';
import { distinct, once } from '../../util/collections.js';
import { type Format, HEAD_SIZE } from '../format.js';
import { unlessDamaged } from '../hints.js';
import { misnamed } from '../passed-over.js';
import { readHost } from './device-sections.js';
import { bytesAt, placeOf, type Section } from './host.js';

const MACHINES = [0x8664, 0xaa64, 0xa641, 0x14c];
const IS_DLL = 0x2000;
const DOS_HEADER_SIZE = 64;
const PE_MAGIC = 'PE\0\0';
const HEADER_SIZE = 20;
const BIG_HEADER_SIZE = 56;
const BIG_MAGIC = '\0\0\xff\xff';
const BIG_CLASS = { offset: 12, start: '\xc7\xa1\xba\xd1\xee\xba\xa9\x4b' };
const SECTION_SIZE = 40;
const SHORT_NAME_SIZE = 8;

interface CoffHeader {
  sectionCount: number;
  symbolsOffset: number;
  symbolCount: number;
  symbolSize: number;
}

export const pe: Format = {
  kind: 'linked',
  matches: (head) =>
    hasMagic(head, 'MZ') &&
    head.length >= DOS_HEADER_SIZE &&
    peOffset(head) >= DOS_HEADER_SIZE &&
    peOffset(head) < 65_536,
  async read(source, file) {
    const magicOffset = peOffset(source.read(0, DOS_HEADER_SIZE));
    if (!hasMagic(source.read(magicOffset, PE_MAGIC.length, 'its PE header'), PE_MAGIC)) {
      return misnamed.matches(source.peek(0, HEAD_SIZE), file.record.path) ? misnamed.read(source, file) : 'foreign';
    }
    const headerOffset = magicOffset + PE_MAGIC.length;
    const header = readHeader(source.read(headerOffset, HEADER_SIZE, 'its PE header'));
    const optionalOffset = headerOffset + HEADER_SIZE;
    const optional = readOptionalHeader(source.read(optionalOffset, header.optionalSize, 'its optional header'));
    const sections = readSections(source, optionalOffset + header.optionalSize, header.sectionCount);
    // Only debug sections keep their long names in an image.
    unlessDamaged(() => readLongNames(source, header, sections));
    const imports = once(() => (optional ? importsOf(sections, optional) : { libraries: [], names: [] }));
    return readHost(
      {
        sections,
        bigEndian: false,
        isProgram: !(header.flags & IS_DLL),
        follow: (section, offsets) =>
          offsets.map((offset) => {
            const address = new Cursor(section.source!.read(offset, 8)).u64();
            return optional && address !== 0 ? placeOf(sections, address - optional.imageBase) : undefined;
          }),
        imports: (prefixes) =>
          Object.values(imports())
            .flat()
            .some((name) => prefixes.some((prefix) => name.startsWith(prefix))),
        linking: () => unlessDamaged(() => ({ needed: imports().libraries, versionsNeeded: [] })),
      },
      file,
    );
  },
};

export const coff: Format = {
  kind: 'object',
  matches(head) {
    if (isBigObject(head)) return true;
    if (head.length <= HEADER_SIZE) return false;
    // There is no magic, so the first section's name must fit too.
    const { machine, sectionCount, optionalSize } = readHeader(head);
    const isName = /^[./][\w$./+]+$/.test(cString(head, HEADER_SIZE, SHORT_NAME_SIZE));
    return MACHINES.includes(machine) && sectionCount > 0 && optionalSize === 0 && isName;
  },
  isObject: () => true,
  read(source, file) {
    const isBig = isBigObject(source.peek(0, HEADER_SIZE));
    const bytes = source.read(0, isBig ? BIG_HEADER_SIZE : HEADER_SIZE, 'its header');
    const header = isBig ? readBigHeader(bytes) : readHeader(bytes);
    const sections = readSections(source, bytes.length, header.sectionCount);
    readLongNames(source, header, sections);
    return readHost({ sections, bigEndian: false, follow: () => [] }, file);
  },
};

/** The last field of the DOS header. */
function peOffset(head: Buffer): number {
  return head.readUInt32LE(DOS_HEADER_SIZE - 4);
}

function isBigObject(head: Buffer): boolean {
  return hasMagic(head, BIG_MAGIC) && hasMagic(head, BIG_CLASS.start, BIG_CLASS.offset);
}

// machine:u16  sectionCount:u16  time:u32  symbolsOffset:u32  symbolCount:u32  optionalSize:u16  flags:u16
function readHeader(bytes: Buffer): CoffHeader & Record<'machine' | 'optionalSize' | 'flags', number> {
  const cursor = new Cursor(bytes);
  return {
    machine: cursor.u16(),
    sectionCount: cursor.u16(),
    symbolsOffset: cursor.skip(4).u32(),
    symbolCount: cursor.u32(),
    optionalSize: cursor.u16(),
    flags: cursor.u16(),
    symbolSize: 18,
  };
}

// magic[4]  version:u16  machine:u16  time:u32  classId[16]  unused[16]  and then the three fields that are read here
function readBigHeader(bytes: Buffer): CoffHeader {
  const cursor = new Cursor(bytes).skip(44);
  return { sectionCount: cursor.u32(), symbolsOffset: cursor.u32(), symbolCount: cursor.u32(), symbolSize: 20 };
}

function readSections(source: ByteSource, start: number, count: number): Section[] {
  const cursor = new Cursor(source.read(start, count * SECTION_SIZE, 'its section table'));
  return Array.from({ length: count }, (_, index) => {
    const name = cString(cursor.seek(index * SECTION_SIZE).bytes(SHORT_NAME_SIZE));
    const virtualSize = cursor.u32();
    const address = cursor.u32();
    const rawSize = cursor.u32();
    const offset = cursor.u32();
    const stored = offset > 0 && rawSize > 0 ? source.slice(offset, rawSize, `section ${index + 1}`) : undefined;
    // An image pads the raw data, and an object has no virtual size.
    return { name, offset, address, source: stored?.slice(0, Math.min(virtualSize || rawSize, rawSize)) };
  });
}

/** The string table follows the symbols, and starts with its own size. */
function readLongNames(
  source: ByteSource,
  { symbolsOffset, symbolCount, symbolSize }: CoffHeader,
  sections: Section[],
): void {
  const offset = symbolsOffset + symbolCount * symbolSize;
  const size = offset === 0 ? 0 : source.read(offset, 4, 'its string table').readUInt32LE(0);
  const strings = source.slice(offset, size, 'its string table');
  for (const section of sections) section.name = longName(section.name, strings);
}

/** `/123` is an offset into the string table; past seven digits it is `//` and base 64. */
function longName(name: string, strings: ByteSource): string {
  if (!/^\/(\d+|\/[\w+/]+)$/.test(name)) return name;
  const offset = name.startsWith('//')
    ? Buffer.from(name.slice(2).padStart(8, 'A'), 'base64').readUIntBE(0, 6)
    : Number(name.slice(1));
  strings.check(offset, 1, 'a section name');
  return cString(strings.peek(offset, 256));
}

// What a 64-bit PE image has beyond an object (Microsoft, PE Format): the optional header and the import tables.
// Addresses in these count from the image's base.

const PE32_PLUS = 0x20b;
const OPTIONAL = { imageBase: 24, directoryCount: 108 };
const MAX_DIRECTORIES = 16;
const MAX_LIBRARIES = 1024;
const MAX_NAMES = 65_536;
/** Enough of a name to tell whose function it is. */
const NAME_LENGTH = 64;
const MAX_FILE_NAME = 260;
const HINT_SIZE = 2;
const THUNK_SIZE = 8;
const BY_ORDINAL = 2 ** 63;

/** The ordinary and the delay-load table: their directory, and where a library's record has its two addresses. */
const IMPORT_TABLES = [
  { directory: 1, recordSize: 20, nameField: 12, thunksField: 0 },
  { directory: 13, recordSize: 32, nameField: 4, thunksField: 16 },
];

interface OptionalHeader {
  imageBase: number;
  /** The address of each data directory, or 0. */
  directories: number[];
}

/** Undefined for a 32-bit image, which no GPU runtime loads. */
function readOptionalHeader(bytes: Buffer): OptionalHeader | undefined {
  const cursor = new Cursor(bytes);
  if (bytes.length < OPTIONAL.imageBase + 8 || cursor.u16() !== PE32_PLUS) return undefined;
  const imageBase = cursor.seek(OPTIONAL.imageBase).u64();
  const count = cursor.seek(OPTIONAL.directoryCount).remaining >= 4 ? Math.min(cursor.u32(), MAX_DIRECTORIES) : 0;
  // Each directory is  address:u32  size:u32.
  const directories: number[] = [];
  for (; directories.length < count && cursor.remaining >= 8; cursor.skip(4)) directories.push(cursor.u32());
  return { imageBase, directories };
}

/** The DLLs that it imports, and the starts of the names of their functions. */
function importsOf(
  sections: readonly Section[],
  { directories }: OptionalHeader,
): Record<'libraries' | 'names', string[]> {
  const read = (address: number, length: number): Buffer => bytesAt(placeOf(sections, address), length);
  const [libraries, names]: [string[], string[]] = [[], []];
  for (const { directory, recordSize, nameField, thunksField } of IMPORT_TABLES) {
    const records = new Cursor(read(directories[directory] ?? 0, MAX_LIBRARIES * recordSize));
    for (let at = 0; records.seek(at).remaining >= recordSize; at += recordSize) {
      const library = records.seek(at + nameField).u32();
      if (library === 0) break;
      libraries.push(cString(read(library, MAX_FILE_NAME)));
      for (
        let thunk = records.seek(at + thunksField).u32();
        thunk > 0 && names.length < MAX_NAMES;
        thunk += THUNK_SIZE
      ) {
        const address = new Cursor(read(thunk, THUNK_SIZE)).u64();
        if (address === 0) break;
        names.push(address < BY_ORDINAL ? cString(read(address + HINT_SIZE, NAME_LENGTH)) : '');
      }
    }
  }
  return { libraries: distinct(libraries.filter(Boolean)), names };
}
