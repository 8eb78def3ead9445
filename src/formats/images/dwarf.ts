// The source files that an image's DWARF names (DWARF 5, section 7.5; versions 2 to 4 are read too).
// .debug_info is a run of units. Each starts with one entry, whose attributes name its source file:
//   version 5:  length  version:u16  unitType:u8  addressSize:u8  abbreviationsOffset  code:uleb  values
//   before:     length  version:u16  abbreviationsOffset  addressSize:u8  code:uleb  values
// The code picks a list of (attribute, form) pairs in .debug_abbrev, which says how to read the values.
import type { Cursor } from '../../bytes/cursor.js';
import { corrupt } from '../../bytes/format-error.js';
import { type Elf, ET_REL } from '../elf.js';
import { sourceNames, unlessDamaged } from '../hints.js';
import { DebugSections } from './debug-sections.js';

/** A file of more units, such as one for each assembly kernel, is not described by their names. */
const MAX_UNITS = 1000;
const MAX_ENTRY_SIZE = 4096;
const MAX_ABBREVIATIONS_SIZE = 16_384;
const MAX_ATTRIBUTES = 64;
const LENGTH_64 = 0xffffffff;
const UNIT_COMPILE = 1;
const ATTRIBUTE = { name: 0x03, stringOffsetsBase: 0x72 };
const FORM = { implicitConstant: 0x21 };

interface DwarfUnit {
  size: number;
  /** The bytes in an offset: 4, or 8 in 64-bit DWARF. */
  offsetSize: number;
  addressSize: number;
  abbreviationsOffset: number;
  /** At its first entry. Absent for a unit that holds only types. */
  entry?: Cursor;
}

interface Attribute {
  name: number;
  form: number;
}

/** A number, text, or where to find text. */
type FormValue = number | string | { section: string; offset: number } | { index: number };

export function sourcesInDwarf(elf: Elf): string[] | undefined {
  // Before linking, the offsets of strings are still in relocations.
  if (elf.header.type === ET_REL) return undefined;
  return unlessDamaged(() => {
    const sections = new DebugSections(elf);
    const paths: string[] = [];
    for (let offset = 0, count = 0; offset < sections.sizeOf('.debug_info'); count++) {
      if (count === MAX_UNITS) return undefined;
      const unit = readUnit(sections.cursor('.debug_info', offset, MAX_ENTRY_SIZE));
      if (unit.entry) paths.push(nameOf(unit, readEntry(unit, unit.entry, sections), sections));
      offset += unit.size;
    }
    return sourceNames(paths);
  });
}

function readUnit(cursor: Cursor): DwarfUnit {
  const shortLength = cursor.u32();
  const offsetSize = shortLength === LENGTH_64 ? 8 : 4;
  const length = offsetSize === 8 ? cursor.u64() : shortLength;
  const size = cursor.offset + length;
  const version = cursor.u16();
  if (version < 2 || version > 5) throw corrupt('its DWARF version is unknown');
  const type = version < 5 ? UNIT_COMPILE : cursor.u8();
  const earlyAddressSize = version < 5 ? undefined : cursor.u8();
  const abbreviationsOffset = number(cursor, offsetSize);
  const addressSize = earlyAddressSize ?? cursor.u8();
  return { size, offsetSize, addressSize, abbreviationsOffset, entry: type === UNIT_COMPILE ? cursor : undefined };
}

function readEntry(unit: DwarfUnit, cursor: Cursor, sections: DebugSections): Map<number, FormValue> {
  const code = cursor.uleb128();
  const abbreviations = sections.cursor('.debug_abbrev', unit.abbreviationsOffset, MAX_ABBREVIATIONS_SIZE);
  for (;;) {
    const { code: candidate, attributes } = readAbbreviation(abbreviations);
    if (candidate === code) return new Map(attributes.map(({ name, form }) => [name, readValue(cursor, form, unit)]));
  }
}

function readAbbreviation(cursor: Cursor): { code: number; attributes: Attribute[] } {
  const header = { code: cursor.uleb128(), tag: cursor.uleb128(), hasChildren: cursor.u8() };
  const attributes: Attribute[] = [];
  while (header.code !== 0 && attributes.length < MAX_ATTRIBUTES) {
    const attribute = { name: cursor.uleb128(), form: cursor.uleb128() };
    if (attribute.form === FORM.implicitConstant) cursor.uleb128();
    if (attribute.name === 0) return { code: header.code, attributes };
    attributes.push(attribute);
  }
  throw corrupt('its DWARF lacks an abbreviation');
}

/** The forms that compilers use in a unit's first entry, by their numbers in table 7.6. */
// prettier-ignore
function readValue(cursor: Cursor, form: number, { offsetSize, addressSize }: DwarfUnit): FormValue {
  switch (form) {
    case 0x01: return number(cursor, addressSize); // addr
    case 0x0b: case 0x0c: case 0x29: return cursor.u8(); // data1, flag, addrx1
    case 0x05: case 0x2a: return cursor.u16(); // data2, addrx2
    case 0x06: case 0x2c: return cursor.u32(); // data4, addrx4
    case 0x07: return cursor.u64(); // data8
    case 0x0d: case 0x0f: case 0x1b: case 0x23: return cursor.uleb128(); // sdata, udata, addrx, rnglistx
    case 0x17: return number(cursor, offsetSize); // sec_offset
    case 0x19: case FORM.implicitConstant: return 0; // flag_present
    case 0x08: return cursor.text(); // string
    case 0x0e: return { section: '.debug_str', offset: number(cursor, offsetSize) }; // strp
    case 0x1f: return { section: '.debug_line_str', offset: number(cursor, offsetSize) }; // line_strp
    case 0x1a: return { index: cursor.uleb128() }; // strx
    case 0x25: return { index: cursor.u8() }; // strx1
    case 0x26: return { index: cursor.u16() }; // strx2
    case 0x27: return { index: cursor.u16() + cursor.u8() * 65_536 }; // strx3
    case 0x28: return { index: cursor.u32() }; // strx4
    default: throw corrupt('its DWARF has an unknown form');
  }
}

function nameOf({ offsetSize }: DwarfUnit, entry: Map<number, FormValue>, sections: DebugSections): string {
  const name = entry.get(ATTRIBUTE.name) ?? '';
  if (typeof name !== 'object') return typeof name === 'string' ? name : '';
  if ('offset' in name) return sections.cursor(name.section, name.offset, MAX_ENTRY_SIZE).text();
  const base = entry.get(ATTRIBUTE.stringOffsetsBase);
  if (typeof base !== 'number') return '';
  const offset = number(sections.cursor('.debug_str_offsets', base + name.index * offsetSize, offsetSize), offsetSize);
  return sections.cursor('.debug_str', offset, MAX_ENTRY_SIZE).text();
}

function number(cursor: Cursor, size: number): number {
  return size === 8 ? cursor.u64() : cursor.u32();
}
