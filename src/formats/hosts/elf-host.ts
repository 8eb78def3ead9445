import { Elf, elfKind, type ElfSection, ET_REL, isElf, SHF, SHT, type SymbolTable } from '../elf.js';
import type { Format } from '../format.js';
import { readDeviceSections } from './device-sections.js';
import { type Place, placeOf, type Section } from './host.js';

const SHT_LLVM_OFFLOADING = 0x6fff4c0b;
const RELA_SIZE = 24;
const RELAS_PER_READ = 32_768;

export const elfHost: Format = {
  kind: 'linked',
  matches: isElf,
  isObject: (head) => elfKind(head).type === ET_REL,
  async read(source, file) {
    if (elfKind(source.peek(0, 20)).type === ET_REL) file.record.kind = 'object';
    const elf = new Elf(source);
    if (elf.sections.length === 0) {
      elf.checkSegments();
      file.record.skipped = 'no-sections';
      return;
    }
    const sections = elf.sections.map(({ name, type, flags, offset, address, size, stored }): Section => ({
      name: type === SHT_LLVM_OFFLOADING ? '.llvm.offloading' : name,
      offset,
      address: flags & SHF.alloc ? address : 0,
      source: stored ? source.slice(offset, size) : undefined,
    }));
    await readDeviceSections(
      {
        sections,
        bigEndian: elf.bigEndian,
        follow: (section, offsets) => (elf.width === 8 ? follow(elf, sections, section, offsets) : []),
        checkSegments: () => elf.checkSegments(),
      },
      file,
    );
  },
};

/**
 * A relocation at the pointer wins over what the field holds, since lld leaves the field at 0.
 * Its type need not be known: on every machine a pointer is the addend, plus the symbol if there is one.
 */
function follow(elf: Elf, sections: Section[], wrappers: Section, offsets: number[]): (Place | undefined)[] {
  if (offsets.length === 0) return [];
  const isObject = elf.type === ET_REL;
  const places = new Map<number, Place | undefined>();
  const fields = wrappers.source!.read(0, wrappers.source!.size);
  for (const offset of offsets) {
    const address = isObject ? 0 : elf.word(fields, offset);
    places.set(wrappers.address + offset, address === 0 ? undefined : placeOf(sections, address));
  }

  for (const table of elf.sections) {
    const applies = isObject ? sections[table.info] === wrappers : (table.flags & SHF.alloc) !== 0;
    if (table.type !== SHT.rela || !table.stored || !applies) continue;
    let symbols: SymbolTable | undefined;
    for (const { at, symbolIndex, addend } of relocationsAt(elf, table, places)) {
      if (symbolIndex === 0) {
        if (addend !== 0 && !isObject) places.set(at, placeOf(sections, addend));
        continue;
      }
      symbols ??= elf.symbols(elf.sections[table.link] ?? table);
      const symbol = symbolIndex < symbols.count ? symbols.at(symbolIndex) : undefined;
      const section = symbol && sections[symbol.section];
      const offset = (symbol?.value ?? 0) + addend;
      if (!section?.source || symbol!.section >= 0xff00) places.set(at, undefined);
      else if (!isObject) places.set(at, placeOf(sections, offset));
      else places.set(at, offset < section.source.size ? { section, offset } : { offset });
    }
  }
  return [...places.values()];
}

function* relocationsAt(
  elf: Elf,
  table: ElfSection,
  addresses: ReadonlyMap<number, unknown>,
): Generator<{ at: number; symbolIndex: number; addend: number }> {
  const source = elf.source.slice(table.offset, table.size);
  for (let start = 0; start < source.size; start += RELA_SIZE * RELAS_PER_READ) {
    const bytes = source.peek(start, RELA_SIZE * RELAS_PER_READ);
    for (let entry = 0; entry + RELA_SIZE <= bytes.length; entry += RELA_SIZE) {
      const at = elf.word(bytes, entry);
      if (!addresses.has(at)) continue;
      yield { at, symbolIndex: elf.u32(bytes, entry + (elf.bigEndian ? 8 : 12)), addend: elf.word(bytes, entry + 16) };
    }
  }
}
