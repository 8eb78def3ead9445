// An AMDGPU code object (LLVM, AMDGPUUsage). From version 3 on, a kernel is a function symbol, a 64-byte descriptor
// `<name>.kd`, and an entry in a metadata note. In version 2 it is one symbol of type 10.
import { mix } from '../../bytes/checksum.js';
import { PROCESSOR_BY_NUMBER } from '../../targets/processors.js';
import { formatTarget, type Mode } from '../../targets/target.js';
import { distinct, sum } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import { type Elf, ET_REL, SHT } from '../elf.js';
import { isaOf } from './amdgpu-code.js';
import { digestsOf } from './amdgpu-digests.js';
import { readNotes, targetInNotes } from './amdgpu-notes.js';
import { pointersIn } from './amdgpu-relocations.js';
import { countKernels, countVariables, DESCRIPTOR_SIZE, Symbols } from './amdgpu-symbols.js';
import { sourcesInDwarf } from './dwarf.js';
import { addOccupancy, type ImageFacts, sectionSizes } from './facts.js';
import type { NameTable } from './name-table.js';

const OSABI_HSA = 64;
const PROCESSOR_MASK = 0xff;
const MAX_UNRESOLVED = 20;
/** Where e_flags has each feature: two bits from version 4 on, and one bit in version 3. */
const FEATURES = { xnack: { shift: 8, v3Bit: 0x100 }, sramecc: { shift: 10, v3Bit: 0x200 } };
const MODES: (Mode | undefined)[] = [undefined, undefined, '-', '+'];
/** These have one xnack mode, whichever flag the compiler sets. */
const FIXED_XNACK = /^gfx12-?5/;

export function readCodeObject(elf: Elf, names: NameTable | false): ImageFacts {
  const version = elf.header.osAbi === OSABI_HSA ? elf.header.abiVersion + 2 : undefined;
  const [symtab, dynsym] = [elf.sectionOfType(SHT.symtab), elf.sectionOfType(SHT.dynsym)];
  const { code, data, debug, metadata, symbols: symbolBytes } = sectionSizes(elf);
  const facts: ImageFacts = {
    fileType: 'elf',
    target: targetOf(elf, version),
    isTargetCertain: version !== 2,
    // Version 3 has no way to say "any", and compilers write "on" for it.
    areFeaturesCertain: version !== undefined && version >= 4,
    codeObjectVersion: version,
    stripped: !symtab,
    readSources: debug > 0 ? () => sourcesInDwarf(elf) : undefined,
    parts: { shared: code + data, debug, metadata, symbols: symbolBytes },
  };

  const isRelocatable = elf.header.type === ET_REL;
  const pointers = isRelocatable ? [] : pointersIn(elf);
  facts.relocatable = isRelocatable;
  facts.unresolved = distinct(pointers.flatMap(({ undefinedSymbol }) => undefinedSymbol ?? [])).slice(
    0,
    MAX_UNRESOLVED,
  );

  // Only .symtab has the functions that kernels call; .dynsym is smaller and enough for counting.
  const table = names ? (symtab ?? dynsym) : (dynsym ?? symtab);
  if (names) {
    const symbols = table && new Symbols(elf, table);
    const notes = readNotes(elf, names);
    const kernels = notes.kernels ?? symbols?.kernels(names) ?? [];
    const functions = Math.min(code, symbols?.measure(kernels, names) ?? 0);
    const own = sum(kernels, ({ size }) => size);
    const descriptors = Math.min(data, DESCRIPTOR_SIZE * kernels.length);
    const shared = Math.max(0, functions - own) + data - descriptors;
    facts.parts = { kernels: own, shared, debug, metadata: metadata + descriptors, symbols: symbolBytes };
    facts.kernels = kernels;
    addOccupancy(kernels, facts.target);
    if (symbols && !isRelocatable) {
      const { others, zeroed } = digestsOf(elf, symbols, kernels, pointers, isaOf(facts.target ?? ''));
      const { osAbi, abiVersion, flags } = elf.header;
      facts.digests = [mix(mix(osAbi, abiVersion << 8), flags), ...notes.digests, ...others];
      facts.damage =
        zeroed && `the ${zeroed.part} of its kernel ${quote(names.textOf(zeroed.kernel.name))} is all zeros`;
    }
  }
  facts.kernelCount = facts.kernels?.length ?? (table && countKernels(elf, table));
  if (facts.kernelCount === 0 && table) facts.variableCount = countVariables(elf, dynsym ?? table);
  return facts;
}

/** Undefined for a processor number that is newer than our table. */
function targetOf(elf: Elf, version: number | undefined): string | undefined {
  if (version === 2) return targetInNotes(elf);
  const { flags } = elf.header;
  const processor = PROCESSOR_BY_NUMBER.get(flags & PROCESSOR_MASK);
  if (!processor) return version === undefined ? undefined : targetInNotes(elf);
  const mode = ({ shift, v3Bit }: typeof FEATURES.xnack): Mode | undefined =>
    version === 3 ? (flags & v3Bit ? '+' : undefined) : MODES[(flags >> shift) & 3];
  const xnack = FIXED_XNACK.test(processor) ? undefined : mode(FEATURES.xnack);
  return formatTarget({ vendor: 'amd', processor, xnack, sramecc: mode(FEATURES.sramecc) });
}
