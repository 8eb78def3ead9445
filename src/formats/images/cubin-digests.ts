// The digests of a cubin. inventory/digests.ts says what they leave out.
// Each function has a section `.text.NAME`, and further sections that name it in their `info`: its attributes,
// relocations, constants and shared memory. Code holds no address, since the driver fills those in by relocations.
// From sm_100 on, the sections `.nv.capmerc.*` and `.nv.merc.*` hold all of it again in a second encoding.
import { addUnordered, checksum, checksumOfText, mix } from '../../bytes/checksum.js';
import { cString, viewOf } from '../../bytes/fields.js';
import { stableName } from '../../inventory/kernel-names.js';
import { memoised } from '../../util/collections.js';
import { type Elf, type ElfSection, type ElfSymbol, SHF, SHN_UNDEF, SHT, STT } from '../elf.js';

const LEFT_OUT = /^(\.rela?)?\.(z?debug|nv_debug|(sh)?strtab|symtab_shndx|note\.nv\.tkinfo|nv\.(callgraph|prototype)$)/;
/** Memory that the driver sets aside. The file has no bytes for it. */
const RESERVED = /^\.nv\.(shared|local|global$)/;
const CAPSULE = '.nv.capmerc.';
const SYMBOL_TYPES = Array.from({ length: 16 }, (_, type) => type);
const STT_SECTION = 3;
const SIZED_VALUE = 4;
/** The attributes whose value starts with a symbol's number: the bank of the arguments, stack sizes and registers. */
const ABOUT_A_SYMBOL = [0x0a, 0x11, 0x12, 0x23, 0x2f, 0x3b];
/** The attribute that lists the undefined symbols that a function uses. */
const EXTERNS = 0x0f;

/** Visits the attributes in a `.nv.info` section:  format:u8  id:u8  and a u16 that is the value or, in format 4, its length. */
export function eachAttribute(view: DataView, visit: (id: number, value: number, end: number) => void): void {
  for (let at = 0; at + 4 <= view.byteLength;) {
    const length = view.getUint8(at) === SIZED_VALUE ? view.getUint16(at + 2, true) : 0;
    const end = Math.min(at + 4 + length, view.byteLength);
    visit(view.getUint8(at + 1), at + 4, end);
    at = end;
  }
}

/** Returns a digest for each function and each section of the whole image, by the index of its section. */
export function digestsBySection(elf: Elf): (number | undefined)[] {
  const digests = elf.sections.map((): number | undefined => undefined);
  const owners = elf.sections.map(({ index }) => findOwner(elf, index));
  // A symbol in no section, such as an absolute one, counts for section 0.
  const ownerOf = (section: number): number => owners[section] ?? 0;
  const add = (section: number, digest: number): void => {
    digests[ownerOf(section)] = addUnordered(digests[ownerOf(section)] ?? 0, digest);
  };
  const tableAt = memoised((index: number) => new SymbolTable(elf, elf.sections[index]));
  const digestOfKind = memoised(checksumOfText);

  for (const section of elf.sections) {
    const { index } = section;
    const name = section.name.startsWith('.nv.merc.') ? section.name.slice('.nv.merc'.length) : section.name;
    if (section.size === 0 || section.type === SHT.null || LEFT_OUT.test(name)) continue;
    const isOfFunction = elf.sections[ownerOf(index)]!.flags & SHF.code;
    const kind = digestOfKind(isOfFunction ? section.name.slice(0, section.name.lastIndexOf('.')) : section.name);

    if (name === '.symtab') {
      tableAt(index).symbols.forEach(({ type, section: home, value, size, binding, other }, number) => {
        if (type === STT_SECTION || type === STT.file || home === SHN_UNDEF) return;
        if (elf.sections[ownerOf(home)]!.flags & SHF.code) return;
        add(home, [type, value, size, binding, other].reduce(mix, tableAt(index).nameOf(number)));
      });
    } else if (name.startsWith('.rel.') || name.startsWith('.rela.')) {
      const table = tableAt(section.link);
      elf.eachRelocation({ ...section, type: name.startsWith('.rela.') ? SHT.rela : SHT.rel }, (relocation) => {
        const { at, type, symbol, addend } = relocation;
        const { section: home = 0, value = 0 } = table.symbols[symbol] ?? {};
        // A kernel refers to itself and to its own variables, and is the same under another name.
        const target = isOfFunction && ownerOf(home) === ownerOf(index) ? value : table.nameOf(symbol);
        add(index, mix(mix(mix(mix(kind, at), type), addend), target));
      });
    } else if (name.startsWith('.nv.info')) {
      const table = tableAt(section.link);
      const view = viewOf(elf.contents(section));
      eachAttribute(view, (id, value, end) => {
        const head = mix(kind, view.getInt32(value - 4, true));
        if (id === EXTERNS) {
          for (let at = value; at + 4 <= end; at += 4) add(index, mix(head, table.nameOf(view.getUint32(at, true))));
        } else if (ABOUT_A_SYMBOL.includes(id) && value + 4 <= end) {
          const home = table.symbols[view.getUint32(value, true)]?.section;
          add(isOfFunction || !home ? index : home, checksum(view, value + 4, end, head));
        } else add(index, checksum(view, value, end, head));
      });
    } else {
      const view = viewOf(RESERVED.test(name) ? Buffer.alloc(0) : elf.contents(section));
      const start = name.startsWith(CAPSULE) ? Math.min(4, view.byteLength) : 0;
      add(index, checksum(view, start, view.byteLength, mix(mix(kind, section.flags), section.size)));
    }
  }
  return digests;
}

/** Returns the section that this one describes or belongs to, and otherwise the section itself. */
function findOwner(elf: Elf, index: number, depth = 0): number {
  const section = elf.sections[index];
  if (!section || section.flags & SHF.code || section.type === SHT.note || depth > 3) return index;
  // A capsule starts with the index of the code that it encodes.
  const isCapsule = section.name.startsWith(CAPSULE) && section.stored && section.size >= 4;
  const owner = isCapsule ? elf.cursor(section.offset, 4).u32() : section.info;
  return owner > 0 && owner < elf.sections.length ? findOwner(elf, owner, depth + 1) : index;
}

class SymbolTable {
  readonly symbols: ElfSymbol[] = [];
  private readonly strings: Buffer = Buffer.alloc(0);

  constructor(elf: Elf, table: ElfSection | undefined) {
    if (!table?.name.endsWith('.symtab')) return;
    const names = elf.namesOf(table);
    this.strings = names.read(0, names.size);
    elf.eachSymbol(table, SYMBOL_TYPES, (symbol, number) => (this.symbols[number] = symbol));
  }

  /** Returns a checksum of the symbol's name. */
  readonly nameOf = memoised((number: number): number =>
    digestOfName(cString(this.strings, this.symbols[number]?.name ?? 0, 4096)),
  );
}

export function digestOfName(name: string, seed = 0): number {
  // nvcc puts `$_` before the mangled name of a function's own variable.
  return checksumOfText(stableName(name.replace(/^\$_*(?=_Z)/, '')), seed);
}
