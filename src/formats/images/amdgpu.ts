// An AMDGPU code object (LLVM, AMDGPUUsage). From version 3 on, a kernel is a function symbol, a 64-byte descriptor
// `<name>.kd`, and an entry in a metadata note. In version 2 it is one symbol of type 10.
import { cString } from '../../bytes/fields.js';

import { groupBy, sum } from '../../util/collections.js';
import { PROCESSOR_BY_NUMBER } from '../../targets/processors.js';
import { formatTarget, type Mode } from '../../targets/target.js';
import { type Elf, type ElfSymbol, SHT, STT, type SymbolTable } from '../elf.js';
import { kernelsInNotes, targetInNotes } from './amdgpu-notes.js';
import { type ImageFacts, type Kernel, sectionSizes } from './facts.js';

const STT_KERNEL_V2 = 10;
const DESCRIPTOR_SIZE = 64;
const OSABI_HSA = 64;
const MODES: (Mode | undefined)[] = [undefined, undefined, '-', '+'];

export function readCodeObject(elf: Elf, listKernels: boolean): ImageFacts {
  const version = elf.header[7] === OSABI_HSA ? elf.header[8]! + 2 : undefined;
  const symtab = elf.sections.find(({ type }) => type === SHT.symtab);
  const dynsym = elf.sections.find(({ type }) => type === SHT.dynsym);
  const { code, data, debug, metadata, symbols } = sectionSizes(elf);
  const facts = {
    fileType: 'elf' as const,
    target: targetOf(elf, version),
    isTargetCertain: version !== 2,
    codeObjectVersion: version,
    stripped: !symtab,
  };

  // Only .symtab has the functions that kernels call; .dynsym is smaller and enough for counting.
  const section = listKernels ? (symtab ?? dynsym) : (dynsym ?? symtab);
  const table = section && elf.symbols(section);
  if (!listKernels) {
    const kernelCount = table && kernelSymbols(table).length;
    return { ...facts, kernelCount, parts: { shared: code + data, debug, metadata, symbols } };
  }

  const functions = table ? functionsOf(elf, table) : new Map<string, ElfSymbol>();
  const kernels = kernelsInNotes(elf) ?? (table ? kernelsInSymbols(table) : []);
  for (const kernel of kernels) kernel.size = functions.get(kernel.name)?.size ?? 0;
  const own = sum(kernels, ({ size }) => size);
  const called = Math.max(
    0,
    Math.min(
      code,
      sum(functions.values(), ({ size }) => size),
    ) - own,
  );
  const descriptors = Math.min(data, DESCRIPTOR_SIZE * kernels.length);
  const parts = { kernels: own, shared: called + data - descriptors, debug, metadata: metadata + descriptors, symbols };
  return { ...facts, kernels, kernelCount: kernels.length, parts };
}

/** Undefined for a processor number that is newer than our table. */
function targetOf(elf: Elf, version: number | undefined): string | undefined {
  if (version === 2) return targetInNotes(elf);
  const processor = PROCESSOR_BY_NUMBER.get(elf.flags & 0xff);
  if (!processor) return version === undefined ? undefined : targetInNotes(elf);
  // Version 3 has one bit per feature, and no way to say "any".
  const mode = (bit: number, shift: number): Mode | undefined =>
    version === 3 ? (elf.flags & bit ? '+' : undefined) : MODES[(elf.flags >> shift) & 3];
  return formatTarget({ vendor: 'amd', processor, xnack: mode(0x100, 8), sramecc: mode(0x200, 10) });
}

function kernelSymbols(table: SymbolTable): ElfSymbol[] {
  const found: ElfSymbol[] = [];
  for (let index = 1; index < table.count; index++) {
    const symbol = table.at(index);
    if (symbol.section === 0) continue;
    if (symbol.type === STT_KERNEL_V2 || (symbol.type === STT.object && isDescriptor(table.names, symbol)))
      found.push(symbol);
  }
  return found;
}

function isDescriptor(names: Buffer, { name, size }: ElfSymbol): boolean {
  const end = size === DESCRIPTOR_SIZE ? names.indexOf(0, name) : -1;
  return end - name > 3 && names[end - 3] === 0x2e && names[end - 2] === 0x6b && names[end - 1] === 0x64;
}

function kernelsInSymbols(table: SymbolTable): Kernel[] {
  return kernelSymbols(table).map(({ name }) => ({ name: cString(table.names, name).replace(/\.kd$/, ''), size: 0 }));
}

function functionsOf(elf: Elf, table: SymbolTable): Map<string, ElfSymbol> {
  const functions = new Map<string, ElfSymbol>();
  let allSized = true;
  for (let index = 1; index < table.count; index++) {
    const symbol = table.at(index);
    if ((symbol.type !== STT.func && symbol.type !== STT_KERNEL_V2) || symbol.section === 0) continue;
    // A size that no section could hold is as good as none.
    if (symbol.size > elf.source.size) symbol.size = 0;
    allSized &&= symbol.size > 0;
    functions.set(cString(table.names, symbol.name), symbol);
  }
  if (!allSized) estimateSizes(elf, functions.values());
  return functions;
}

/** Assembly kernels often have size 0. Such a kernel reaches to the next function or the end of its section. */
function estimateSizes(elf: Elf, functions: Iterable<ElfSymbol>): void {
  for (const [index, symbols] of groupBy(functions, ({ section }) => section)) {
    const section = elf.sections[index];
    if (!section?.stored) continue;
    let end = section.address + section.size;
    for (const symbol of symbols.sort((a, b) => b.value - a.value)) {
      if (symbol.size === 0) symbol.size = Math.max(0, Math.min(section.size, end - symbol.value));
      end = Math.min(end, symbol.value);
    }
  }
}
