// The ELF header and tables (System V gABI), in either class and byte order. Host files and code objects share them.
import { cString, hasMagic } from '../bytes/fields.js';
import { corrupt } from '../bytes/format-error.js';
import type { ByteSource } from '../bytes/source.js';

export const ET_REL = 1;
export const EM_CUDA = 190;
export const EM_AMDGPU = 224;
export const SHT = { null: 0, symtab: 2, strtab: 3, rela: 4, hash: 5, note: 7, nobits: 8, dynsym: 11 };
export const STT = { object: 1, func: 2 };
export const SHF = { alloc: 2, code: 4 };

const EXTENDED = 0xffff;
const SHT_PROCESSOR = 0x70000000;

export interface ElfSection {
  index: number;
  name: string;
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

export interface ElfSymbol {
  /** An offset into the table's `names`. */
  name: number;
  type: number;
  other: number;
  section: number;
  value: number;
  size: number;
}

export interface SymbolTable {
  count: number;
  names: Buffer;
  at(index: number): ElfSymbol;
}

export function isElf(head: Buffer): boolean {
  return hasMagic(head, '\x7fELF');
}

/** e_type and e_machine, which tell what kind of ELF file this is. */
export function elfKind(head: Buffer): { type: number; machine: number } {
  const field = (at: number): number =>
    head.length < 20 ? 0 : head[5] === 2 ? head.readUInt16BE(at) : head.readUInt16LE(at);
  return { type: field(16), machine: field(18) };
}

export class Elf {
  readonly header: Buffer;
  readonly bigEndian: boolean;
  /** The bytes in an address: 4 or 8. */
  readonly width: number;
  readonly type: number;
  readonly machine: number;
  readonly flags: number;
  readonly sections: ElfSection[];

  constructor(readonly source: ByteSource) {
    const ident = source.read(0, 16, 'the ELF header');
    if (![1, 2].includes(ident[4]!) || ![1, 2].includes(ident[5]!))
      throw corrupt('its ELF class or byte order is invalid');
    this.width = 4 * ident[4]!;
    this.bigEndian = ident[5] === 2;
    this.header = source.read(0, 40 + 3 * this.width, 'the ELF header');
    ({ type: this.type, machine: this.machine } = elfKind(this.header));
    this.flags = this.u32(this.header, 24 + 3 * this.width);
    this.sections = this.readSections();
  }

  u16(bytes: Buffer, at: number): number {
    return this.bigEndian ? bytes.readUInt16BE(at) : bytes.readUInt16LE(at);
  }

  u32(bytes: Buffer, at: number): number {
    return this.bigEndian ? bytes.readUInt32BE(at) : bytes.readUInt32LE(at);
  }

  /** An address, offset or size. */
  word(bytes: Buffer, at: number): number {
    if (this.width === 4) return this.u32(bytes, at);
    const [low, high] = this.bigEndian ? [at + 4, at] : [at, at + 4];
    return this.u32(bytes, low) + this.u32(bytes, high) * 2 ** 32;
  }

  contents(section: ElfSection): Buffer {
    return section.stored ? this.source.read(section.offset, section.size) : Buffer.alloc(0);
  }

  symbols(section: ElfSection): SymbolTable {
    const strings = this.sections[section.link];
    if (!strings) throw corrupt('its symbol table has no string table');
    const bytes = this.contents(section);
    const [stride, info, value] = this.width === 8 ? [24, 4, 8] : [16, 12, 4];
    return {
      count: Math.floor(bytes.length / stride),
      names: this.contents(strings),
      at: (index) => {
        const at = index * stride;
        return {
          name: this.u32(bytes, at),
          type: bytes[at + info]! & 15,
          other: bytes[at + info + 1]!,
          section: this.u16(bytes, at + info + 2),
          value: this.word(bytes, at + value),
          size: this.word(bytes, at + value + this.width),
        };
      },
    };
  }

  /** Throws if the loader would be told to map bytes that the file does not have. */
  checkSegments(): void {
    const { header, width } = this;
    const declared = this.u16(header, 32 + 3 * width);
    const count = declared === EXTENDED ? (this.sections[0]?.info ?? 0) : declared;
    if (count === 0) return;
    const stride = width === 8 ? 56 : 32;
    const table = this.source.read(this.word(header, 24 + width), count * stride, 'its program header table');
    for (let index = 0, at = 0; index < count; index++, at += stride) {
      const size = this.word(table, at + 4 * width);
      if (this.u32(table, at) !== 0 && size > 0)
        this.source.check(this.word(table, at + width), size, `segment ${index}`);
    }
  }

  private readSections(): ElfSection[] {
    const { header, width, source } = this;
    const offset = this.word(header, 24 + 2 * width);
    if (offset === 0) return [];
    const stride = 16 + 6 * width;
    if (this.u16(header, 34 + 3 * width) !== stride) throw corrupt('its section header size is invalid');

    // With 65,280 sections or more, the count and the name table's index move into section 0.
    const first = this.section(source.read(offset, stride, 'its section table'), 0, 0);
    const count = this.u16(header, 36 + 3 * width) || first.size;
    const table = source.read(offset, count * stride, 'its section table');
    const sections = Array.from({ length: count }, (_, index) => this.section(table, index * stride, index));
    for (const { index, stored, offset, size } of sections) if (stored) source.check(offset, size, `section ${index}`);

    const declared = this.u16(header, 38 + 3 * width);
    const nameTable = sections[declared === EXTENDED ? first.link : declared];
    if (count <= 1) return [];
    if (nameTable?.type !== SHT.strtab) throw corrupt('its section names are missing');
    const names = this.contents(nameTable);
    if (names[0] !== 0 || names.at(-1) !== 0) throw corrupt('its section names are not where it says');
    for (const section of sections) {
      const at = this.u32(table, section.index * stride);
      if (at > names.length) throw corrupt(`the name of section ${section.index} is outside the name table`);
      section.name = cString(names, at, 4096);
    }
    return sections;
  }

  private section(table: Buffer, at: number, index: number): ElfSection {
    const { width } = this;
    const type = this.u32(table, at + 4);
    const size = this.word(table, at + 8 + 3 * width);
    const offset = this.word(table, at + 8 + 2 * width);
    // Cubins have types of their own for shared and global memory, which take no space in the file.
    const isVirtual = this.machine === EM_CUDA && type >= SHT_PROCESSOR && offset + size > this.source.size;
    return {
      index,
      name: '',
      type,
      flags: this.word(table, at + 8),
      address: this.word(table, at + 8 + width),
      offset,
      size,
      link: this.u32(table, at + 8 + 4 * width),
      info: this.u32(table, at + 12 + 4 * width),
      stored: type !== SHT.null && type !== SHT.nobits && size > 0 && !isVirtual,
    };
  }
}
