// The ELF header and tables (System V gABI), in either class and byte order. Host files and code objects share them.
import { Cursor, type Encoding } from '../bytes/cursor.js';
import { cString, hasMagic } from '../bytes/fields.js';
import { corrupt } from '../bytes/format-error.js';
import type { ByteSource } from '../bytes/source.js';

export const ELF_MAGIC = '\x7fELF';
export const ET_REL = 1;
export const ET_EXEC = 2;
export const EM_CUDA = 190;
export const EM_AMDGPU = 224;
export const PT_LOAD = 1;
export const EM_X86_64 = 62;
export const SHT = {
  null: 0,
  symtab: 2,
  strtab: 3,
  rela: 4,
  hash: 5,
  dynamic: 6,
  note: 7,
  nobits: 8,
  rel: 9,
  dynsym: 11,
};
export const SHF = { alloc: 2, code: 4, compressed: 0x800 };
export const STT = { none: 0, object: 1, func: 2, file: 4, common: 5, tls: 6, ifunc: 10 };
export const STB_LOCAL = 0;
export const SHN_UNDEF = 0;

const IDENT_SIZE = 16;
const BIG_ENDIAN = 2;
const EXTENDED = 0xffff;
const PT_NULL = 0;
const SHT_PROCESSOR = 0x70000000;
const RECORDS_PER_READ = 8192;
const MAX_SECTION_NAME = 4096;

/** The bytes in each kind of record, by the file's class. */
const CLASSES = new Map([
  [1, { word: 4, header: 52, segment: 32, section: 40, symbol: 16 }],
  [2, { word: 8, header: 64, segment: 56, section: 64, symbol: 24 }],
]);

type Ident = Record<'fileClass' | 'byteOrder' | 'osAbi' | 'abiVersion', number>;

interface ElfHeader {
  type: number;
  machine: number;
  version: number;
  segmentsOffset: number;
  sectionsOffset: number;
  flags: number;
  segmentCount: number;
  sectionSize: number;
  sectionCount: number;
  /** The index of the section that holds the sections' names. */
  namesIndex: number;
}

export interface ElfSection {
  index: number;
  name: string;
  nameOffset: number;
  type: number;
  flags: number;
  address: number;
  offset: number;
  size: number;
  link: number;
  info: number;
  /** Whether the file holds its bytes. */
  stored: boolean;
}

export interface ElfSegment {
  type: number;
  flags: number;
  offset: number;
  address: number;
  /** The bytes that the file holds of it. */
  size: number;
}

export interface ElfSymbol {
  /** An offset into the table's names. */
  name: number;
  type: number;
  binding: number;
  other: number;
  section: number;
  value: number;
  size: number;
}

export interface ElfRelocation {
  /** The address to fill in. In an object, it is an offset into the section that the table applies to. */
  at: number;
  type: number;
  /** An index into the symbol table, or 0 for no symbol. */
  symbol: number;
  addend: number;
}

export function isElf(head: Buffer): boolean {
  return hasMagic(head, ELF_MAGIC);
}

/** e_type and e_machine, which tell what kind of ELF file this is. */
export function elfKind(head: Buffer): { type: number; machine: number } {
  if (head.length < IDENT_SIZE + 4) return { type: 0, machine: 0 };
  const cursor = new Cursor(head, { bigEndian: readIdent(head).byteOrder === BIG_ENDIAN, wordSize: 8 });
  return { type: cursor.seek(IDENT_SIZE).u16(), machine: cursor.u16() };
}

export class Elf implements Encoding {
  readonly bigEndian: boolean;
  readonly wordSize: number;
  readonly header: Ident & ElfHeader;
  readonly sections: ElfSection[];
  private readonly sizes: Record<'header' | 'segment' | 'section' | 'symbol', number>;

  constructor(readonly source: ByteSource) {
    const ident = readIdent(source.read(0, IDENT_SIZE, 'the ELF header'));
    const sizes = CLASSES.get(ident.fileClass);
    if (!sizes || ![1, BIG_ENDIAN].includes(ident.byteOrder)) throw corrupt('its ELF class or byte order is invalid');
    this.sizes = sizes;
    this.wordSize = sizes.word;
    this.bigEndian = ident.byteOrder === BIG_ENDIAN;
    const fields = this.cursor(0, sizes.header, 'the ELF header').seek(IDENT_SIZE);
    this.header = { ...ident, ...readHeader(fields, sizes.word) };
    this.sections = this.readSections();
  }

  cursor(offset: number, length: number, what?: string): Cursor {
    return new Cursor(this.source.read(offset, length, what), this);
  }

  sectionOfType(type: number): ElfSection | undefined {
    return this.sections.find((section) => section.type === type);
  }

  contents(section: ElfSection): Buffer {
    return section.stored ? this.source.read(section.offset, section.size) : Buffer.alloc(0);
  }

  /** Returns a window on a section that may be too large to read whole. */
  window({ stored, offset, size }: ElfSection): ByteSource {
    return stored ? this.source.slice(offset, size) : this.source.slice(0, 0);
  }

  namesOf(table: ElfSection): ByteSource {
    const strings = this.sections[table.link];
    if (!strings) throw corrupt('its symbol table has no string table');
    return this.window(strings);
  }

  symbolAt(table: ElfSection, index: number): ElfSymbol | undefined {
    const bytes = this.window(table).peek(index * this.sizes.symbol, this.sizes.symbol);
    return bytes.length < this.sizes.symbol ? undefined : this.readSymbol(new Cursor(bytes, this));
  }

  /** Visits the symbols of these types in order. Most of a large table is labels, which cost only a look at one byte. */
  eachSymbol(table: ElfSection, types: readonly number[], visit: (symbol: ElfSymbol, index: number) => void): void {
    const stride = this.sizes.symbol;
    const infoOffset = this.wordSize === 8 ? 4 : 12;
    const wanted = types.reduce((mask, type) => mask | (1 << type), 0);
    const source = this.window(table);
    // Symbol 0 is always empty.
    for (let first = 1; first * stride < source.size; first += RECORDS_PER_READ) {
      const bytes = source.peek(first * stride, RECORDS_PER_READ * stride);
      const cursor = new Cursor(bytes, this);
      for (let at = 0, index = first; at + stride <= bytes.length; at += stride, index++) {
        if ((wanted >> (bytes[at + infoOffset]! & 15)) & 1) visit(this.readSymbol(cursor.seek(at)), index);
      }
    }
  }

  /** Visits the entries of a 64-bit REL or RELA section:  at:u64  info:u64 (symbol << 32 | type)  and, in RELA, addend:i64. */
  eachRelocation(table: ElfSection, visit: (relocation: ElfRelocation) => void): void {
    const hasAddend = table.type === SHT.rela;
    const stride = hasAddend ? 24 : 16;
    const source = this.window(table);
    for (let start = 0; start < source.size; start += RECORDS_PER_READ * stride) {
      const cursor = new Cursor(source.peek(start, RECORDS_PER_READ * stride), this);
      while (cursor.remaining >= stride) {
        const at = cursor.u64();
        const first = cursor.u32();
        const second = cursor.u32();
        const addend = hasAddend ? cursor.i64() : 0;
        visit({ at, type: this.bigEndian ? second : first, symbol: this.bigEndian ? first : second, addend });
      }
    }
  }

  /** The tables of relocations that the dynamic loader applies. */
  dynamicRelocations(): ElfSection[] {
    return this.sections.filter(({ type, flags }) => type === SHT.rela && flags & SHF.alloc);
  }

  segments(): ElfSegment[] {
    const { segmentCount, segmentsOffset } = this.header;
    const count = segmentCount === EXTENDED ? (this.sections[0]?.info ?? 0) : segmentCount;
    if (count === 0) return [];
    const stride = this.sizes.segment;
    const table = this.cursor(segmentsOffset, count * stride, 'its program header table');
    return Array.from({ length: count }, (_, index) => this.readSegment(table.seek(index * stride)));
  }

  /** The bytes that the loader maps from an address on, even where no section claims them. */
  mappedAt(address: number): ByteSource | undefined {
    const segment = this.segments().findLast(
      (each) => each.type === PT_LOAD && address >= each.address && address < each.address + each.size,
    );
    return segment && this.source.slice(segment.offset, segment.size).slice(address - segment.address);
  }

  /** Throws if the loader would be told to map bytes that the file does not have. */
  checkSegments(): void {
    this.segments().forEach(({ type, offset, size }, index) => {
      if (type !== PT_NULL && size > 0) this.source.check(offset, size, `segment ${index}`);
    });
  }

  /** Where its last table or section ends. An ELF file does not state its size. */
  end(): number {
    const { header, sizes, sections } = this;
    const tablesEnd = Math.max(
      sizes.header,
      header.sectionsOffset + sections.length * sizes.section,
      header.segmentsOffset + this.segments().length * sizes.segment,
    );
    return sections.reduce((end, { stored, offset, size }) => (stored ? Math.max(end, offset + size) : end), tablesEnd);
  }

  private readSections(): ElfSection[] {
    const { sectionsOffset, sectionSize, sectionCount, namesIndex } = this.header;
    if (sectionsOffset === 0) return [];
    if (sectionSize !== this.sizes.section) throw corrupt('its section header size is invalid');

    // With 65,280 sections or more, the count and the name table's index move into section 0.
    const count =
      sectionCount || this.readSection(this.cursor(sectionsOffset, sectionSize, 'its section table'), 0).size;
    const table = this.cursor(sectionsOffset, Math.max(1, count) * sectionSize, 'its section table');
    const sections: ElfSection[] = [];
    for (let index = 0; index < count; index++) {
      const section = this.readSection(table.seek(index * sectionSize), index);
      if (section.stored) this.source.check(section.offset, section.size, `section ${index}`);
      sections.push(section);
    }
    if (count <= 1) return [];

    const nameTable = sections[namesIndex === EXTENDED ? sections[0]!.link : namesIndex];
    if (nameTable?.type !== SHT.strtab) throw corrupt('its section names are missing');
    const names = this.contents(nameTable);
    if (names[0] !== 0 || names.at(-1) !== 0) throw corrupt('its section names are not where it says');
    for (const section of sections) {
      if (section.nameOffset > names.length)
        throw corrupt(`the name of section ${section.index} is outside the name table`);
      section.name = cString(names, section.nameOffset, MAX_SECTION_NAME);
    }
    return sections;
  }

  private readSection(cursor: Cursor, index: number): ElfSection {
    const section: ElfSection = {
      index,
      name: '',
      nameOffset: cursor.u32(),
      type: cursor.u32(),
      flags: cursor.word(),
      address: cursor.word(),
      offset: cursor.word(),
      size: cursor.word(),
      link: cursor.u32(),
      info: cursor.u32(),
      stored: false,
    };
    const { type, offset, size } = section;
    // Cubins have types of their own for shared and global memory, which take no space in the file.
    const isVirtual = this.header.machine === EM_CUDA && type >= SHT_PROCESSOR && offset + size > this.source.size;
    section.stored = type !== SHT.null && type !== SHT.nobits && size > 0 && !isVirtual;
    return section;
  }

  private readSegment(cursor: Cursor): ElfSegment {
    const type = cursor.u32();
    // The flags come second in the 64-bit class, and after the size in memory in the 32-bit class.
    const flags = this.wordSize === 8 ? cursor.u32() : undefined;
    const offset = cursor.word();
    const address = cursor.word();
    const size = cursor.skip(this.wordSize).word();
    return { type, offset, address, size, flags: flags ?? cursor.skip(4).u32() };
  }

  // 64-bit:  name:u32  info:u8  other:u8  section:u16  value:u64  size:u64
  // 32-bit:  name:u32  value:u32  size:u32  info:u8  other:u8  section:u16
  private readSymbol(cursor: Cursor): ElfSymbol {
    const isWide = this.wordSize === 8;
    const name = cursor.u32();
    let value = isWide ? 0 : cursor.u32();
    let size = isWide ? 0 : cursor.u32();
    const info = cursor.u8();
    const other = cursor.u8();
    const section = cursor.u16();
    if (isWide) {
      value = cursor.u64();
      size = cursor.u64();
    }
    return { name, type: info & 15, binding: info >> 4, other, section, value, size };
  }
}

function readIdent(head: Buffer): Ident {
  const [fileClass = 0, byteOrder = 0, , osAbi = 0, abiVersion = 0] = head.subarray(ELF_MAGIC.length);
  return { fileClass, byteOrder, osAbi, abiVersion };
}

/** Skips e_entry, e_ehsize and e_phentsize. */
function readHeader(cursor: Cursor, wordSize: number): ElfHeader {
  return {
    type: cursor.u16(),
    machine: cursor.u16(),
    version: cursor.u32(),
    segmentsOffset: cursor.skip(wordSize).word(),
    sectionsOffset: cursor.word(),
    flags: cursor.u32(),
    segmentCount: cursor.skip(4).u16(),
    sectionSize: cursor.u16(),
    sectionCount: cursor.u16(),
    namesIndex: cursor.u16(),
  };
}
