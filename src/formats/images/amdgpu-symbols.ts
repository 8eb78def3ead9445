// What the symbol table of an AMDGPU code object tells: its kernels, the size of their code, and its variables.
// A kernel's descriptor starts with  ldsSize:u32  scratchSize:u32  argumentsSize:u32  reserved:u32  entryOffset:i64
import { cString, cStringEnd, hasMagic } from '../../bytes/fields.js';
import { checkLimit } from '../../bytes/format-error.js';
import { stableName } from '../../inventory/kernel-names.js';
import { entryOf, groupBy, sum } from '../../util/collections.js';
import { type Elf, type ElfSection, type ElfSymbol, SHF, SHN_UNDEF, STB_LOCAL, STT } from '../elf.js';
import { type KernelFacts, newKernel } from './facts.js';
import type { NameTable } from './name-table.js';

export const DESCRIPTOR_SIZE = 64;
export const ENTRY_OFFSET_FIELD = 16;
const DESCRIPTOR_SUFFIX = '.kd';
const STT_KERNEL_V2 = 10;

/**
 * What compilers, device libraries and HIP's headers add to a unit by themselves, such as `__hip_cuid_<hash>`, vtables
 * and the members of `threadIdx`. A managed variable has a second symbol that ends in `.managed`.
 */
const COMPILER_MADE =
  /^(__(hip|oclc|ockl|ocml|omp|llvm|clang|asan|odr_asan|prof[cdn]|unnamed)_|__const\.|llvm\.|\.|_ZT[CISTV]|_ZN\d+__(HIP|hip)_|(threadIdx|blockIdx|blockDim|gridDim)$)|\.managed$/;

/** clang's ID symbol for each compilation. It is not a device variable. */
const UNIT_MARKER = /^__hip_cuid_/;

export type Placed = Pick<ElfSymbol, 'section' | 'value' | 'size'>;

export interface Variable extends Placed {
  /** Its name, as it is in every build. */
  text: string;
  binding: number;
}

export class Symbols {
  /** These three are filled in by `measure`. Kernels are functions too. */
  readonly functions: Placed[] = [];
  readonly variables: Variable[] = [];
  readonly markers: Placed[] = [];
  /** By the number of their name. */
  private readonly code: (Placed | undefined)[] = [];
  private readonly descriptorsByName: (ElfSymbol | undefined)[] = [];
  private readonly strings: Buffer;
  /** The bytes of all names looked at. Symbols may share a name, so the size of the table does not bound the work. */
  private nameBytes = 0;

  constructor(
    private readonly elf: Elf,
    private readonly table: ElfSection,
  ) {
    const source = elf.namesOf(table);
    this.strings = source.read(0, source.size);
  }

  kernelSymbols(): ElfSymbol[] {
    const found: ElfSymbol[] = [];
    this.elf.eachSymbol(this.table, [STT.object, STT_KERNEL_V2], (symbol) => {
      if (symbol.section !== SHN_UNDEF && (symbol.type === STT_KERNEL_V2 || this.isDescriptor(symbol)))
        found.push(symbol);
    });
    return found;
  }

  /** For a code object with no metadata note. */
  kernels(names: NameTable): KernelFacts[] {
    return this.kernelSymbols().map((symbol) => newKernel(this.kernelName(symbol, names)));
  }

  /** Fills in the size of each kernel's code, and gives the size of all functions, kernels included. */
  measure(kernels: KernelFacts[], names: NameTable): number {
    const { functions, code } = this;
    this.elf.eachSymbol(this.table, [STT.func, STT_KERNEL_V2, STT.object], (symbol) => {
      if (symbol.section !== SHN_UNDEF) this.add(symbol, names);
    });
    const unnamed = kernels.filter(({ name }) => !code[name]);
    if (unnamed.length > 0) this.followDescriptors(unnamed);
    if (functions.some(({ size }) => size === 0)) this.estimateSizes(functions);
    for (const kernel of kernels) kernel.size = code[kernel.name]?.size ?? 0;
    return sum(functions, ({ size }) => size);
  }

  codeOf(name: number): Placed | undefined {
    return this.code[name];
  }

  /** Undefined also if the file does not hold the descriptor's bytes. */
  descriptorOf(name: number): Placed | undefined {
    const symbol = this.descriptorsByName[name];
    const section = symbol && this.elf.sections[symbol.section];
    if (!section?.stored) return undefined;
    const offset = symbol!.value - section.address;
    return offset >= 0 && offset + DESCRIPTOR_SIZE <= section.size ? symbol : undefined;
  }

  private add(symbol: ElfSymbol, names: NameTable): void {
    if (symbol.type !== STT.object) {
      // A size that no section could hold is as good as none.
      if (symbol.size > this.elf.source.size) symbol.size = 0;
      const name = names.idAt(this.strings, symbol.name);
      this.countName(names.lengthOf(name));
      this.functions.push((this.code[name] = symbol));
      return;
    }
    if (this.isDescriptor(symbol)) {
      this.descriptorsByName[this.kernelName(symbol, names)] = symbol;
      return;
    }
    const text = this.strings.toString('utf8', symbol.name, this.nameEnd(symbol));
    if (UNIT_MARKER.test(text)) this.markers.push(symbol);
    else this.variables.push({ ...symbol, text: stableName(text) });
  }

  /** The loader needs only a kernel's descriptor, so the symbol of its code may have been stripped. */
  private followDescriptors(kernels: KernelFacts[]): void {
    const byAddress = new Map(this.functions.map((code) => [code.value, code]));
    const codeSections = this.elf.sections.filter(({ stored, flags }) => stored && flags & SHF.code);
    for (const { name } of kernels) {
      const descriptor = this.descriptorOf(name);
      const value = descriptor ? this.entryPointOf(descriptor) : -1;
      const section = codeSections.find(
        ({ address, size }) => address > 0 && value >= address && value < address + size,
      );
      if (!section) continue;
      this.code[name] = entryOf(
        byAddress,
        value,
        () => this.functions[this.functions.push({ section: section.index, value, size: 0 }) - 1]!,
      );
    }
  }

  private entryPointOf({ section, value }: Placed): number {
    const { offset, address } = this.elf.sections[section]!;
    return value + this.elf.cursor(offset + value - address + ENTRY_OFFSET_FIELD, 8).i64();
  }

  /** Assembly kernels often have size 0. Such a kernel reaches to the next function or the end of its section. */
  private estimateSizes(functions: Placed[]): void {
    for (const [index, symbols] of groupBy(functions, ({ section }) => section)) {
      const section = this.elf.sections[index];
      if (!section?.stored) continue;
      let end = section.address + section.size;
      for (const symbol of symbols.sort((a, b) => b.value - a.value)) {
        if (symbol.size === 0) symbol.size = Math.max(0, Math.min(section.size, end - symbol.value));
        end = Math.min(end, symbol.value);
      }
    }
  }

  private isDescriptor(symbol: ElfSymbol): boolean {
    if (symbol.size !== DESCRIPTOR_SIZE) return false;
    const end = this.nameEnd(symbol);
    return stemEnd(this.strings, symbol.name, end) < end;
  }

  private kernelName(symbol: ElfSymbol, names: NameTable): number {
    return names.idOf(this.strings, symbol.name, stemEnd(this.strings, symbol.name, this.nameEnd(symbol)));
  }

  private nameEnd({ name }: ElfSymbol): number {
    const end = cStringEnd(this.strings, name);
    this.countName(end - name);
    return end;
  }

  private countName(length: number): void {
    checkLimit('table', (this.nameBytes += length));
  }
}

/** Where a kernel's name ends in that of its descriptor. */
export function stemEnd(bytes: Buffer, start: number, end: number): number {
  const suffix = end - DESCRIPTOR_SUFFIX.length;
  return suffix > start && hasMagic(bytes, DESCRIPTOR_SUFFIX, suffix) ? suffix : end;
}

/** As a rule each function has a descriptor, and then the names need not be read. They are most of the bytes. */
export function countKernels(elf: Elf, table: ElfSection): number {
  let [functions, descriptors] = [0, 0];
  elf.eachSymbol(table, [STT.func, STT.object], ({ type, size, section }) => {
    if (type === STT.object) descriptors += Number(size === DESCRIPTOR_SIZE);
    else if (section !== SHN_UNDEF) functions++;
  });
  return functions === descriptors && functions > 1 ? functions : new Symbols(elf, table).kernelSymbols().length;
}

/** The variables that a host can register: those that the loader can find by name, and that a person declared. */
export function countVariables(elf: Elf, table: ElfSection): number {
  const names = elf.namesOf(table);
  let count = 0;
  elf.eachSymbol(table, [STT.object], ({ name, binding, section }) => {
    if (section !== SHN_UNDEF && binding !== STB_LOCAL && !COMPILER_MADE.test(cString(names.peek(name, 1024)))) count++;
  });
  return count;
}
