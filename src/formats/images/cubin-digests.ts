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

/** Sums up a digest for each function and for each section of the whole image. */
export class SectionDigests {
  /** By the index of a section. 0 for one that counts for another section, or for none. */
  readonly digests: Int32Array;
  private readonly owners: Int32Array;
  private readonly tableAt = memoised((index: number) => new SymbolTable(this.elf, this.elf.sections[index]));

  constructor(private readonly elf: Elf) {
    this.digests = new Int32Array(elf.sections.length);
    this.owners = this.digests.map((_, index) => findOwner(elf, index));
    const digestOfKind = memoised(checksumOfText);
    for (const section of elf.sections) {
      const name = section.name.startsWith('.nv.merc.') ? section.name.slice('.nv.merc'.length) : section.name;
      if (section.size === 0 || section.type === SHT.null || LEFT_OUT.test(name)) continue;
      // A function's section is named after it, and that name is compared apart from the digest.
      const kind = digestOfKind(
        this.isOfFunction(section.index) ? section.name.slice(0, section.name.lastIndexOf('.')) : section.name,
      );
      if (name === '.symtab') this.addVariables(this.tableAt(section.index));
      else if (/^\.rela?\./.test(name))
        this.addRelocations({ ...section, type: name[4] === 'a' ? SHT.rela : SHT.rel }, kind);
      else if (name.startsWith('.nv.info')) this.addAttributes(section, kind);
      else this.addContents(section, RESERVED.test(name) ? Buffer.alloc(0) : elf.contents(section), kind);
    }
  }

  private addVariables(table: SymbolTable): void {
    table.symbols.forEach(({ type, section, value, size, binding, other }, number) => {
      if (type === STT_SECTION || type === STT.file || section === SHN_UNDEF || this.isOfFunction(section)) return;
      this.add(section, [type, value, size, binding, other].reduce(mix, table.nameOf(number)));
    });
  }

  private addRelocations(section: ElfSection, kind: number): void {
    const table = this.tableAt(section.link);
    const ownFunction = this.isOfFunction(section.index) && this.owners[section.index];
    this.elf.eachRelocation(section, ({ at, type, symbol: number, addend }) => {
      const symbol = table.symbols[number];
      // A kernel refers to itself and to its own variables, and is the same under another name.
      const target = symbol && this.owners[symbol.section] === ownFunction ? symbol.value : table.nameOf(number);
      this.add(section.index, mix(mix(mix(mix(kind, at), type), addend), target));
    });
  }

  private addAttributes(section: ElfSection, kind: number): void {
    const { index } = section;
    const table = this.tableAt(section.link);
    const view = viewOf(this.elf.contents(section));
    eachAttribute(view, (id, value, end) => {
      const head = mix(kind, view.getInt32(value - 4, true));
      if (id === EXTERNS) {
        for (let at = value; at + 4 <= end; at += 4) this.add(index, mix(head, table.nameOf(view.getUint32(at, true))));
      } else if (ABOUT_A_SYMBOL.includes(id) && value + 4 <= end) {
        const home = table.symbols[view.getUint32(value, true)]?.section;
        this.add(this.isOfFunction(index) || !home ? index : home, checksum(view, value + 4, end, head));
      } else this.add(index, checksum(view, value, end, head));
    });
  }

  private addContents({ index, name, flags, size }: ElfSection, bytes: Buffer, kind: number): void {
    const start = name.startsWith(CAPSULE) ? Math.min(4, bytes.length) : 0;
    this.add(index, checksum(viewOf(bytes), start, bytes.length, mix(mix(kind, flags), size)));
  }

  /** A symbol in no section, such as an absolute one, counts for section 0. */
  private add(section: number, digest: number): void {
    const owner = this.owners[section] ?? 0;
    this.digests[owner] = addUnordered(this.digests[owner]!, digest);
  }

  private isOfFunction(section: number): boolean {
    return (this.elf.sections[this.owners[section] ?? 0]!.flags & SHF.code) !== 0;
  }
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
