// What a linked ELF file tells the dynamic loader (System V gABI; LSB, "Symbol Versioning"; ld.so(8)).
//   .dynamic        a run of  tag:word  value:word
//   .gnu.version    for each symbol, the index:u16 of its version. 0 and 1 mean none
//   .gnu.version_d  a chain of  revision:u16  flags:u16  index:u16  count:u16  hash:u32  toName:u32  toNext:u32
//   .gnu.version_r  a chain of  revision:u16  count:u16  library:u32  toVersions:u32  toNext:u32,
//                   each with a chain of  hash:u32  flags:u16  index:u16  name:u32  toNext:u32
import { Cursor } from '../../bytes/cursor.js';
import { cStringEnd, viewOf } from '../../bytes/fields.js';
import { checkLimit, corrupt } from '../../bytes/format-error.js';
import { occurrences, skipZeros } from '../../bytes/search.js';
import type { Linking } from '../../inventory/code.js';
import { hashAt, packNameSet } from '../../inventory/name-set.js';
import { byText, distinct, groupBy } from '../../util/collections.js';
import { type Elf, type ElfSection, EM_X86_64, PT_LOAD, SHN_UNDEF, SHT, STB_LOCAL, STT } from '../elf.js';

const DT = { null: 0, needed: 1, strtab: 5, symtab: 6, soname: 14, rpath: 15, runpath: 29 };
const SHT_GNU = { hash: 0x6ffffff6, definitions: 0x6ffffffd, needs: 0x6ffffffe, versions: 0x6fffffff };
const PT_GNU_STACK = 0x6474e551;
const PF_X = 1;
const PAGE_SIZE = 4096;
const STB_GLOBAL = 1;
const VERSION_IS_WEAK = 2;
const SYMBOL_TYPES = [STT.none, STT.object, STT.func, STT.common, STT.tls, STT.ifunc];
/** The type of a copy relocation, by machine: x86-64, AArch64, POWER and RISC-V. */
const COPY_TYPES: Record<number, number> = { 62: 5, 183: 1024, 21: 19, 243: 4 };
/** The C and C++ runtimes never drop a symbol from a version, so the version alone is recorded. */
const TOOLCHAIN_VERSION = /^(GLIBC|GLIBCXX|CXXABI|GCC)_/;

export function linkingOf(elf: Elf, isProgram: boolean): Linking | undefined {
  const dynamic = elf.sectionOfType(SHT.dynamic);
  if (!dynamic?.stored) return undefined;
  const names = new Names(elf, dynamic);
  const entries = entriesOf(elf, dynamic);
  const texts = (tag: number): string[] =>
    entries.filter((entry) => entry.tag === tag).map(({ value }) => names.textAt(value));
  const [runPath] = texts(DT.runpath);
  const [rpath] = runPath === undefined ? texts(DT.rpath) : [];
  const stack = elf.segments().find(({ type }) => type === PT_GNU_STACK);
  // On x86-64, a file that says nothing gets an executable stack.
  const executableStack = stack ? (stack.flags & PF_X) !== 0 : elf.header.machine === EM_X86_64;
  return {
    needed: distinct(texts(DT.needed)),
    soname: texts(DT.soname)[0],
    runPath: (runPath ?? rpath)?.split(':'),
    isRpath: rpath !== undefined || undefined,
    executableStack: executableStack || undefined,
    ...symbolsOf(elf, isProgram),
  };
}

/** Throws if ld.so would refuse the file, or crash on its tables. */
export function checkLoadable(elf: Elf): void {
  elf.checkSegments();
  const loads = elf.segments().filter(({ type }) => type === PT_LOAD);
  if (loads.some(({ offset, address }) => (offset - address) % PAGE_SIZE !== 0))
    throw corrupt('a LOAD segment is misaligned, so the dynamic loader refuses it. Some versions of strip cause this');
  const dynamic = elf.sectionOfType(SHT.dynamic);
  if (!dynamic?.stored) return;

  const types = [SHT.dynamic, SHT.hash, SHT_GNU.hash, SHT_GNU.definitions, SHT_GNU.needs];
  const tables = [...elf.sections.filter(({ type }) => types.includes(type)), ...elf.dynamicRelocations()];
  // A file with no symbols still has the empty symbol 0, and its empty name.
  const symbols = elf.sectionOfType(SHT.dynsym);
  if (symbols && elf.symbolAt(symbols, 1)) tables.push(symbols, elf.sections[symbols.link] ?? symbols);
  const zeroed = tables.find((table) => table.stored && skipZeros(elf.window(table), 0) === table.size);
  if (zeroed) throw corrupt(`its table ${zeroed.name} is all zeros, so the dynamic loader cannot use it`);

  const entries = entriesOf(elf, dynamic);
  const addresses = [DT.strtab, DT.symtab].map((wanted) => entries.find(({ tag }) => tag === wanted)?.value);
  if (!addresses.every((address) => address && elf.mappedAt(address)))
    throw corrupt('its table .dynamic does not lead the dynamic loader to its symbols');
}

/** The indexes of the imported functions whose names start with one of these prefixes. */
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

function entriesOf(elf: Elf, dynamic: ElfSection): { tag: number; value: number }[] {
  const cursor = new Cursor(elf.contents(dynamic), elf);
  const entries = [];
  for (let tag; cursor.remaining >= 2 * elf.wordSize && (tag = cursor.word()) !== DT.null;)
    entries.push({ tag, value: cursor.word() });
  return entries;
}

function symbolsOf(elf: Elf, isProgram: boolean): Partial<Linking> {
  const table = elf.sectionOfType(SHT.dynsym);
  if (!table) return { versionsNeeded: [] };
  const names = new Names(elf, table);
  const defined = definedVersions(elf, names);
  const needed = neededVersions(elf, names);
  const indexes = cursorOver(elf, SHT_GNU.versions);
  const copies = isProgram ? copiesIn(elf) : new Map<number, number>();
  const imports: string[] = [];
  const strong: number[] = [];
  const weak: number[] = [];
  elf.eachSymbol(table, SYMBOL_TYPES, ({ name, binding, section, value }, index) => {
    if (binding === STB_LOCAL || name === 0) return;
    const versionIndex = indexes.seek(2 * index).remaining >= 2 ? indexes.u16() & 0x7fff : 0;
    if (section !== SHN_UNDEF && !copies.has(value)) {
      const hash = names.hashAt(name);
      (binding === STB_GLOBAL ? strong : weak).push(hash);
      defined.get(versionIndex)?.hashes.push(hash);
    } else if (section === SHN_UNDEF ? binding === STB_GLOBAL : copies.get(value) === index) {
      const version = needed.get(versionIndex)?.name;
      if (version === undefined) imports.push(names.textAt(name));
      else if (!TOOLCHAIN_VERSION.test(version)) imports.push(`${names.textAt(name)}@${version}`);
    }
  });
  const versions = [...defined.values()].map(({ name, hashes }) => ({ name, exports: packNameSet(hashes) }));
  const required = [...needed.values()].filter(({ isWeak }) => !isWeak);
  return {
    imports: imports.length > 0 ? distinct(imports).sort(byText) : undefined,
    exports: packNameSet(strong),
    weakExports: packNameSet(weak),
    versions: versions.length > 0 ? versions : undefined,
    versionsNeeded: [...groupBy(required, ({ library }) => library)].map(([library, own]) => ({
      library,
      versions: own.map(({ name }) => name),
    })),
  };
}

/** Maps the address of each variable that a program copies from a library to the index of its symbol. */
function copiesIn(elf: Elf): Map<number, number> {
  const copies = new Map<number, number>();
  for (const table of elf.dynamicRelocations())
    elf.eachRelocation(
      table,
      ({ at, type, symbol }) => type === COPY_TYPES[elf.header.machine] && copies.set(at, symbol),
    );
  return copies;
}

/** By index, the versions that the file defines. Index 1 is the file's own name. */
function definedVersions(elf: Elf, names: Names): Map<number, { name: string; hashes: number[] }> {
  const cursor = cursorOver(elf, SHT_GNU.definitions);
  const versions = new Map<number, { name: string; hashes: number[] }>();
  for (const at of chain(cursor, 0, 16)) {
    const index = cursor.seek(at + 4).u16();
    const toName = cursor.seek(at + 12).u32();
    if (index > 1) versions.set(index, { name: names.textAt(cursor.seek(at + toName).u32()), hashes: [] });
  }
  return versions;
}

/** By index, the versions that the file asks of its libraries. */
function neededVersions(elf: Elf, names: Names): Map<number, { library: string; name: string; isWeak: boolean }> {
  const cursor = cursorOver(elf, SHT_GNU.needs);
  const versions = new Map<number, { library: string; name: string; isWeak: boolean }>();
  for (const start of chain(cursor, 0, 12)) {
    const library = names.textAt(cursor.seek(start + 4).u32());
    for (const at of chain(cursor, start + cursor.u32(), 12)) {
      const isWeak = (cursor.seek(at + 4).u16() & VERSION_IS_WEAK) !== 0;
      const index = cursor.u16() & 0x7fff;
      if (index <= 1 || versions.has(index)) return versions;
      versions.set(index, { library, name: names.textAt(cursor.u32()), isWeak });
    }
  }
  return versions;
}

/** The offsets of records that each hold, in the field at `nextField`, the distance to the next record. */
function* chain(cursor: Cursor, start: number, nextField: number): Generator<number> {
  for (let at = start, step = 1; step > 0 && cursor.seek(at + nextField).remaining >= 4; at += step) {
    step = cursor.u32();
    yield at;
  }
}

function cursorOver(elf: Elf, type: number): Cursor {
  const section = elf.sectionOfType(type);
  return new Cursor(section ? elf.contents(section) : Buffer.alloc(0), elf);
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
