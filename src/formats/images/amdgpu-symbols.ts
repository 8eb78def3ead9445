// What the symbol table of an AMDGPU code object tells: its kernels, the size of their code, and its variables.
// A kernel's descriptor starts with  ldsSize:u32  scratchSize:u32  argumentsSize:u32  reserved:u32  entryOffset:i64
import { cString, cStringEnd, hasMagic } from '../../bytes/fields.js';
import { checkLimit } from '../../bytes/format-error.js';
import { groupBy, sum } from '../../util/collections.js';
import { type Elf, type ElfSection, type ElfSymbol, SHF, SHN_UNDEF, STB_LOCAL, STT } from '../elf.js';
import { type KernelFacts, newKernel } from './facts.js';
import type { NameTable } from './name-table.js';

export const DESCRIPTOR_SIZE = 64;
const ENTRY_OFFSET_FIELD = 16;
const DESCRIPTOR_SUFFIX = '.kd';
const STT_KERNEL_V2 = 10;

/**
 * What compilers, device libraries and HIP's headers add to a unit by themselves, such as `__hip_cuid_<hash>`, vtables
 * and the members of `threadIdx`. A managed variable has a second symbol that ends in `.managed`.
 */
const COMPILER_MADE =
  /^(__(hip|oclc|ockl|ocml|omp|llvm|clang|asan|odr_asan|prof[cdn]|unnamed)_|__const\.|llvm\.|\.|_ZT[CISTV]|_ZN\d+__(HIP|hip)_|(threadIdx|blockIdx|blockDim|gridDim)$)|\.managed$/;

type Code = Pick<ElfSymbol, 'section' | 'value' | 'size'>;

export class Symbols {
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
    const functions = this.functions(names);
    const unnamed = kernels.filter(({ name }) => !functions.has(name));
    const all = [...functions.values()];
    if (unnamed.length > 0) this.followDescriptors(unnamed, functions, all, names);
    if (all.some(({ size }) => size === 0)) this.estimateSizes(all);
    for (const kernel of kernels) kernel.size = functions.get(kernel.name)?.size ?? 0;
    return sum(all, ({ size }) => size);
  }

  private functions(names: NameTable): Map<number, Code> {
    const functions = new Map<number, Code>();
    this.elf.eachSymbol(this.table, [STT.func, STT_KERNEL_V2], (symbol) => {
      if (symbol.section === SHN_UNDEF) return;
      // A size that no section could hold is as good as none.
      if (symbol.size > this.elf.source.size) symbol.size = 0;
      const name = names.idAt(this.strings, symbol.name);
      this.countName(names.lengthOf(name));
      functions.set(name, symbol);
    });
    return functions;
  }

  /** The loader needs only a kernel's descriptor, so the symbol of its code may have been stripped. */
  private followDescriptors(kernels: KernelFacts[], functions: Map<number, Code>, all: Code[], names: NameTable): void {
    const wanted = new Set(kernels.map(({ name }) => name));
    const byAddress = new Map(all.map((code) => [code.value, code]));
    const codeSections = this.elf.sections.filter(({ stored, flags }) => stored && flags & SHF.code);
    for (const descriptor of this.kernelSymbols()) {
      const name = this.kernelName(descriptor, names);
      const value = wanted.has(name) ? this.entryOf(descriptor) : undefined;
      if (value === undefined) continue;
      const section = codeSections.find(
        ({ address, size }) => address > 0 && value >= address && value < address + size,
      );
      if (!section) continue;
      if (!byAddress.has(value)) {
        all.push({ section: section.index, value, size: 0 });
        byAddress.set(value, all.at(-1)!);
      }
      functions.set(name, byAddress.get(value)!);
    }
  }

  private entryOf({ section: index, value }: ElfSymbol): number | undefined {
    const section = this.elf.sections[index];
    const offset = value - (section?.address ?? 0);
    if (!section?.stored || offset < 0 || offset + DESCRIPTOR_SIZE > section.size) return undefined;
    return (
      value +
      this.elf
        .cursor(section.offset + offset, DESCRIPTOR_SIZE)
        .seek(ENTRY_OFFSET_FIELD)
        .i64()
    );
  }

  /** Assembly kernels often have size 0. Such a kernel reaches to the next function or the end of its section. */
  private estimateSizes(functions: Code[]): void {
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

/** The variables that a host can register: those that the loader can find by name, and that a person declared. */
export function countVariables(elf: Elf, table: ElfSection): number {
  const names = elf.namesOf(table);
  let count = 0;
  elf.eachSymbol(table, [STT.object], ({ name, binding, section }) => {
    if (section !== SHN_UNDEF && binding !== STB_LOCAL && !COMPILER_MADE.test(cString(names.peek(name, 1024)))) count++;
  });
  return count;
}
