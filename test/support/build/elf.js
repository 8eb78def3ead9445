import { alignUp, concat, hex, integer, stringTable, u8, zeros } from './bytes.js';

export const SHT = {
  PROGBITS: 1,
  SYMTAB: 2,
  STRTAB: 3,
  RELA: 4,
  DYNAMIC: 6,
  NOTE: 7,
  NOBITS: 8,
  DYNSYM: 11,
  OFFLOADING: 0x6fff4c0b,
};
export const SHF = { WRITE: 1, ALLOC: 2, EXEC: 4, COMPRESSED: 0x800, EXCLUDE: 0x80000000 };
export const ET = { REL: 1, EXEC: 2, DYN: 3 };

/** Addresses differ from file offsets, so that a reader which confuses them fails. */
const LOAD_ADDRESS = 0x200000;

/**
 * An ELF64 file. A section is `{ name, data, type, flags, align, link, info, entrySize, size }`, where `link` and
 * `info` may name a section. `data` may be a function of `{ addressOf, indexOf }` that always gives the same length.
 */
export function elf(sections, options = {}) {
  const { machine = 62, type = ET.DYN, osAbi = 0, abiVersion = 0, flags = 0, bigEndian = false, stack } = options;
  const [u16, u32, u64] = [2, 4, 8].map((width) => (value) => integer(width, value, bigEndian));
  const names = stringTable([...sections.map(({ name }) => name), '.shstrtab']);
  const all = [...sections, { name: '.shstrtab', type: SHT.STRTAB, data: names.bytes }];
  const linked = type !== ET.REL;
  const segmentCount = linked ? (stack ? 2 : 1) + all.filter((section) => section.type === SHT.NOTE).length : 0;

  const indexes = new Map(all.map(({ name }, i) => [name, i + 1]));
  const indexOf = (name) => indexes.get(name) ?? name ?? 0;
  const contentOf = ({ data = '' }, addressOf) =>
    concat(typeof data === 'function' ? data({ addressOf, indexOf }) : data);
  let end = 64 + 56 * segmentCount;
  const placed = all.map((section) => {
    const offset = alignUp(end, section.align ?? 1);
    const gap = offset - end;
    const { length } = contentOf(section, () => 0);
    end = offset + length;
    const address = linked && section.flags & SHF.ALLOC ? LOAD_ADDRESS + offset : 0;
    return { size: length, ...section, gap, offset, address };
  });
  const addressOf = (name) => placed[indexOf(name) - 1].address;
  const tableOffset = alignUp(end, 8);
  const count = placed.length + 1;
  const extended = options.extendedCounts ?? count >= 0xff00;

  const segment = (kind, offset, size, align) => [
    [kind, 4].map(u32),
    [offset, LOAD_ADDRESS + offset, LOAD_ADDRESS + offset, size, size, align].map(u64),
  ];
  const notes = placed.filter((section) => section.type === SHT.NOTE);
  return concat(
    [hex('7f454c4602'), [bigEndian ? 2 : 1, 1, osAbi, abiVersion].map(u8), zeros(7)],
    [u16(type), u16(machine), u32(1), u64(0), u64(linked ? 64 : 0), u64(tableOffset), u32(flags)],
    [64, linked ? 56 : 0, segmentCount, 64, extended ? 0 : count, extended ? 0xffff : count - 1].map(u16),
    linked ? [segment(1, 0, end, 4096), notes.map(({ offset, size }) => segment(4, offset, size, 4))] : [],
    stack ? [u32(0x6474e551), u32(stack === 'executable' ? 7 : 6), zeros(48)] : [],
    placed.map((section) => [zeros(section.gap), contentOf(section, addressOf)]),
    zeros(tableOffset - end),
    [zeros(32), u64(extended ? count : 0), u32(extended ? count - 1 : 0), zeros(20)],
    placed.map((section, i) => [
      [names.offsets[i], section.type ?? SHT.PROGBITS].map(u32),
      [section.flags ?? 0, section.address, section.offset, section.size].map(u64),
      [indexOf(section.link), indexOf(section.info)].map(u32),
      [section.align ?? 1, section.entrySize ?? 0].map(u64),
    ]),
  );
}

export const STT = { NONE: 0, OBJECT: 1, FUNC: 2, SECTION: 3, FILE: 4 };

/** A symbol table and its strings. A symbol is `{ name, type, section, offset, size, other, local, weak }`. */
export function symbolSections(symbols, { dynamic = false, bigEndian = false } = {}) {
  const [u16, u32, u64] = [2, 4, 8].map((width) => (value) => integer(width, value, bigEndian));
  const strings = stringTable(symbols.map(({ name }) => name));
  const [name, link, type] = dynamic ? ['.dynsym', '.dynstr', SHT.DYNSYM] : ['.symtab', '.strtab', SHT.SYMTAB];
  const flags = dynamic ? SHF.ALLOC : 0;
  const data = ({ addressOf, indexOf }) => [
    zeros(24),
    symbols.map(({ type, section, offset = 0, size = 0, other = 0, local = false, weak = false }, i) => [
      [u32(strings.offsets[i]), u8((local ? 0 : weak ? 0x20 : 0x10) | type), u8(other), u16(indexOf(section))],
      [section ? addressOf(section) + offset : 0, size].map(u64),
    ]),
  ];
  return [
    { name, type, flags, link, info: 1, align: 8, entrySize: 24, data },
    { name: link, type: SHT.STRTAB, flags, data: strings.bytes },
  ];
}

/** Where a section of a little-endian ELF64 file lies, and where its header does, for tests that damage them. */
export function findSection(file, name) {
  const number = (offset) => Number(file.readBigUInt64LE(offset));
  const headers = Array.from({ length: file.readUInt16LE(60) }, (_, i) => number(40) + 64 * i);
  const names = number(headers[file.readUInt16LE(62)] + 24);
  const header = headers.find(
    (at) => file.indexOf(`${name}\0`, names + file.readUInt32LE(at)) === names + file.readUInt32LE(at),
  );
  if (header === undefined) throw new Error(`no section ${name}`);
  return { header, offset: number(header + 24), size: number(header + 32) };
}
