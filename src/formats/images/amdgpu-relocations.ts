// The relocations that the loader applies to a code object (ROCr, executable.cpp). HIP supplies no symbol of its own.
import { cString } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { type Elf, SHN_UNDEF, SHT } from '../elf.js';

export interface Pointer {
  at: number;
  to: number;
  type: number;
  /** The name of the symbol, if the image does not define it. The loader then refuses the image. */
  undefinedSymbol?: string;
}

export function pointersIn(elf: Elf): Pointer[] {
  const pointers: Pointer[] = [];
  // A section that names the one it applies to is left over from the link.
  for (const section of elf.sections.filter(({ type, info }) => type === SHT.rela && info === 0)) {
    const symbols = elf.sections[section.link];
    elf.eachRelocation(section, ({ at, type, symbol: index, addend }) => {
      const symbol = index === 0 ? undefined : symbols && elf.symbolAt(symbols, index);
      if (index !== 0 && !symbol) throw corrupt('a relocation in it names no symbol');
      const undefinedSymbol =
        symbol?.section === SHN_UNDEF ? cString(elf.namesOf(symbols!).peek(symbol.name, 1024)) : undefined;
      pointers.push({ at, to: (symbol?.value ?? 0) + addend, type, undefinedSymbol });
    });
  }
  return pointers;
}
