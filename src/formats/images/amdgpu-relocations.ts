// The relocations that the loader applies to a code object (ROCr, executable.cpp). HIP supplies no symbol of its own.
import { cString } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { type Elf, SHN_UNDEF, SHT } from '../elf.js';

const MAX_NAMED = 20;

export interface Pointer {
  at: number;
  to: number;
  /** It is in the table through which code reaches its variables, and is no part of one. */
  isInTable: boolean;
}

/** `unresolved` names the undefined symbols that relocations use. One of them is enough for the loader to refuse the image. */
export function relocationsOf(elf: Elf): { pointers: Pointer[]; unresolved: string[] } {
  const pointers: Pointer[] = [];
  const unresolved = new Set<string>();
  const table = elf.sections.find(({ name }) => name === '.got');
  // A section that names the one it applies to is left over from the link.
  for (const section of elf.sections.filter(({ type, info }) => type === SHT.rela && info === 0)) {
    const symbols = elf.sections[section.link];
    elf.eachRelocation(section, ({ at, symbol: index, addend }) => {
      const symbol = index === 0 ? undefined : symbols && elf.symbolAt(symbols, index);
      if (index !== 0 && !symbol) throw corrupt('a relocation in it names no symbol');
      if (symbol?.section === SHN_UNDEF && unresolved.size < MAX_NAMED)
        unresolved.add(cString(elf.namesOf(symbols!).peek(symbol.name, 1024)));
      const isInTable = table !== undefined && at >= table.address && at < table.address + table.size;
      pointers.push({ at, to: (symbol?.value ?? 0) + addend, isInTable });
    });
  }
  return { pointers, unresolved: [...unresolved] };
}
