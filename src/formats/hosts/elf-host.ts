import { cString } from '../../bytes/fields.js';
import { baseName } from '../../util/paths.js';
import {
  Elf,
  elfKind,
  type ElfRelocation,
  type ElfSection,
  ET_EXEC,
  ET_REL,
  isElf,
  SHF,
  SHT,
  STB_LOCAL,
  STT,
} from '../elf.js';
import type { Format } from '../format.js';
import { readHost } from './device-sections.js';
import { checkLoadable, importsNamed, linkingOf } from './elf-linking.js';
import { placeOf, type Pointee, type Section } from './host.js';
import { registerCalls } from './register-calls.js';

const SHT_LLVM_OFFLOADING = 0x6fff4c0b;
const SHN_RESERVED = 0xff00;
const MAX_PATH_LENGTH = 4096;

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
    const hasInterpreter = elf.sections.some(({ name }) => name === '.interp');
    const isProgram = elf.header.type === ET_EXEC || (hasInterpreter && !/\.so\b/.test(baseName(file.record.path)));
    const symbols = elf.sectionOfType(elf.header.type === ET_REL ? SHT.symtab : SHT.dynsym);
    await readHost(
      {
        sections,
        bigEndian: elf.bigEndian,
        isProgram: elf.header.type === ET_REL ? undefined : isProgram,
        follow: (section, offsets) => (elf.wordSize === 8 ? follow(elf, sections, section, offsets) : []),
        imports: (prefixes) => importsNamed(elf, symbols, prefixes).length > 0,
        linking: () => linkingOf(elf, isProgram),
        registerCalls: () => registerCalls(elf).map((name) => (name === undefined ? name : placeOf(sections, name))),
        sourcesIn: (section, variable) => sourcesIn(elf, elf.sections[sections.indexOf(section)]!, variable),
        mappedAt: (address) => elf.mappedAt(address),
        checkLoadable: () => checkLoadable(elf),
      },
      file,
    );
  },
};

/**
 * A relocation at the pointer wins over what the field holds, since lld leaves the field at 0.
 * Its type need not be known: on every machine a pointer is the addend, plus the symbol if there is one.
 */
function follow(elf: Elf, sections: Section[], records: Section, offsets: number[]): (Pointee | undefined)[] {
  if (offsets.length === 0) return [];
  const isObject = elf.header.type === ET_REL;
  const places = new Map<number, Pointee | undefined>();
  const fields = elf.cursor(records.offset, records.source!.size);
  for (const offset of offsets) {
    const address = isObject ? 0 : fields.seek(offset).word();
    places.set(records.address + offset, address === 0 ? undefined : placeOf(sections, address));
  }

  const pointeeOf = (table: ElfSection, { symbol: index, addend }: ElfRelocation): Pointee | undefined => {
    const symbol = elf.symbolAt(elf.sections[table.link] ?? table, index);
    const section = symbol && symbol.section < SHN_RESERVED ? sections[symbol.section] : undefined;
    const offset = (symbol?.value ?? 0) + addend;
    if (!section?.source) return undefined;
    if (!isObject) return placeOf(sections, offset);
    return offset >= 0 && offset < section.source.size ? { section, offset } : { offset };
  };
  const tables = isObject
    ? elf.sections.filter(({ type, info }) => type === SHT.rela && sections[info] === records)
    : elf.dynamicRelocations();
  for (const table of tables) {
    elf.eachRelocation(table, (relocation) => {
      const { at, symbol, addend } = relocation;
      if (!places.has(at)) return;
      if (symbol !== 0) places.set(at, pointeeOf(table, relocation));
      else if (addend !== 0 && !isObject) places.set(at, placeOf(sections, addend));
    });
  }
  return offsets.map((offset) => places.get(records.address + offset));
}

/** A linker keeps the local symbols of each object together, after a symbol that names its source file. */
function sourcesIn(elf: Elf, { index, address }: ElfSection, variable: RegExp): Map<number, string> {
  const sources = new Map<number, string>();
  const table = elf.sectionOfType(SHT.symtab);
  if (!table) return sources;
  const names = elf.namesOf(table);
  const nameAt = (offset: number): string => cString(names.peek(offset, MAX_PATH_LENGTH));
  let fileName: number | undefined;
  elf.eachSymbol(table, [STT.file, STT.object, STT.none], ({ type, name, binding, section, value }) => {
    if (type === STT.file) fileName = name;
    else if (section === index && binding === STB_LOCAL && fileName !== undefined && variable.test(nameAt(name))) {
      sources.set(value - address, nameAt(fileName));
      // The next object may have been stripped of its own name.
      fileName = undefined;
    }
  });
  return sources;
}
