// What a linked ELF file tells the dynamic loader (System V gABI; ld.so(8)).
//   .dynamic is a run of  tag:word  value:word.  .gnu.version has a u16 for each symbol, which is above 1 if it has a version.
import { Cursor } from '../../bytes/cursor.js';
import { cStringEnd, viewOf } from '../../bytes/fields.js';
import { checkLimit, corrupt } from '../../bytes/format-error.js';
import { occurrences } from '../../bytes/search.js';
import type { Linking } from '../../inventory/code.js';
import { hashAt, packNameSet } from '../../inventory/name-set.js';
import { byText, distinct } from '../../util/collections.js';
import { type Elf, type ElfSection, SHN_UNDEF, SHT, STB_LOCAL, STT } from '../elf.js';

const DT = { null: 0, needed: 1, rpath: 15, runpath: 29 };
const SHT_VERSIONS = 0x6fffffff;
const STB_WEAK = 2;
const SYMBOL_TYPES = [STT.none, STT.object, STT.func, STT.common, STT.tls, STT.ifunc];

export function linkingOf(elf: Elf): Linking | undefined {
  const [dynamic, symbols] = [elf.sectionOfType(SHT.dynamic), elf.sectionOfType(SHT.dynsym)];
  if (!dynamic?.stored) return undefined;
  const names = new Names(elf, dynamic);
  const texts = new Map([DT.needed, DT.rpath, DT.runpath].map((tag): [number, string[]] => [tag, []]));
  const cursor = new Cursor(elf.contents(dynamic), elf);
  for (let tag; cursor.remaining >= 2 * elf.wordSize && (tag = cursor.word()) !== DT.null;) {
    const value = cursor.word();
    texts.get(tag)?.push(names.textAt(value));
  }
  const runPath = texts.get(DT.runpath)![0] ?? texts.get(DT.rpath)![0];
  return {
    needed: distinct(texts.get(DT.needed)!),
    runPath: runPath?.split(':'),
    ...(symbols && symbolsOf(elf, symbols, symbols.link === dynamic.link ? names : undefined)),
  };
}

/** The indexes of the functions that it imports and whose names start with one of these. */
export function importsNamed(elf: Elf, table: ElfSection | undefined, prefixes: readonly string[]): number[] {
  // Few files have such a name at all, and searching the names is much quicker than visiting each symbol.
  const names = new Set(table ? occurrences(elf.namesOf(table), prefixes) : []);
  if (!table || names.size === 0) return [];
  const indexes: number[] = [];
  elf.eachSymbol(table, [STT.none, STT.func], ({ name, section }, index) => {
    if (section === SHN_UNDEF && names.has(name)) indexes.push(index);
  });
  return indexes;
}

function symbolsOf(elf: Elf, table: ElfSection, names = new Names(elf, table)): Partial<Linking> {
  const versionTable = elf.sectionOfType(SHT_VERSIONS);
  const versions = new Cursor(versionTable ? elf.contents(versionTable) : Buffer.alloc(0), elf);
  const hasVersion = (index: number): boolean =>
    versions.seek(2 * index).remaining >= 2 && (versions.u16() & 0x7fff) > 1;
  const [imports, strong, weak]: [string[], number[], number[]] = [[], [], []];
  elf.eachSymbol(table, SYMBOL_TYPES, ({ name, binding, section }, index) => {
    if (binding === STB_LOCAL || name === 0) return;
    if (section !== SHN_UNDEF) (binding === STB_WEAK ? weak : strong).push(names.hashAt(name));
    else if (binding !== STB_WEAK && !hasVersion(index)) imports.push(names.textAt(name));
  });
  return {
    imports: imports.length > 0 ? distinct(imports).sort(byText) : undefined,
    exports: packNameSet(strong),
    weakExports: packNameSet(weak),
  };
}

class Names {
  private readonly bytes: Buffer;
  private readonly view: DataView;
  /** Entries may share a name, so the size of the table does not bound the work. */
  private read = 0;

  constructor(elf: Elf, { link }: ElfSection) {
    if (elf.sections[link]?.type !== SHT.strtab) throw corrupt('its tables for the dynamic loader have no names');
    this.bytes = elf.contents(elf.sections[link]);
    this.view = viewOf(this.bytes);
  }

  textAt(offset: number): string {
    return this.bytes.toString('utf8', offset, this.endOf(offset));
  }

  hashAt(offset: number): number {
    return hashAt(this.view, offset, this.endOf(offset));
  }

  private endOf(offset: number): number {
    if (offset >= this.bytes.length) throw corrupt('a name for the dynamic loader is outside its string table');
    const end = cStringEnd(this.bytes, offset);
    checkLimit('table', (this.read += end - offset));
    return end;
  }
}
