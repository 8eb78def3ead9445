import { deflateSync } from 'node:zlib';
import { concat, hex, stringTable, u16, u32, u64, u8 } from './bytes.js';
import { SHF } from './elf.js';

/** Code 1: a compile unit with no children. Version 4 has the name as an offset, and version 5 as an index. */
const ABBREVIATIONS = { 4: hex('011100030e000000'), 5: hex('01110003257217000000') };

/** The debug sections of one unit per path. `edit(name, bytes)` may change a section before it is compressed. */
export function dwarfSections(paths, { version = 5, compressed = false, edit = (_, bytes) => bytes } = {}) {
  const strings = stringTable(paths);
  const units = paths.map((_, i) =>
    version === 5
      ? concat(u16(5), u8(1), u8(8), u32(0), u8(1), u8(0), u32(8 + 4 * i))
      : concat(u16(4), u32(0), u8(8), u8(1), u32(strings.offsets[i])),
  );
  return Object.entries({
    '.debug_abbrev': ABBREVIATIONS[version],
    '.debug_info': concat(units.map((unit) => [u32(unit.length), unit])),
    '.debug_str_offsets': concat(u32(4 + 4 * paths.length), u32(5), strings.offsets.map(u32)),
    '.debug_str': strings.bytes,
  }).map(([name, plain]) => {
    const data = edit(name, plain);
    if (!compressed) return { name, data };
    return { name, flags: SHF.COMPRESSED, data: [u64(1), u64(data.length), u64(1), deflateSync(data)] };
  });
}
