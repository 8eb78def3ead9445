// A cubin has no public specification; this follows what nvcc writes and cuobjdump shows.
import { mix } from '../../bytes/checksum.js';
import { viewOf } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { isZero } from '../../bytes/search.js';
import { type Resource, RESOURCES, TRAITS } from '../../inventory/code.js';
import { sum } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import { type Elf, type ElfSection, SHN_UNDEF, SHT, STT } from '../elf.js';
import { digestOfName, eachAttribute, SectionDigests } from './cubin-digests.js';
import { addOccupancy, type ImageFacts, type KernelFacts, newKernel, sectionSizes } from './facts.js';
import type { NameTable } from './name-table.js';

const STO_ENTRY = 0x10;
const OSABI_CUDA_13 = 65;
/** The OS ABI and ABI version of the headers whose flags we have seen. */
const KNOWN_ABIS = ['51 7', '65 8'];
/** A function's register count and the size of its stack frame, each as  symbolIndex:u32  value:u32. */
const ATTRIBUTES = new Map<number, Resource>([
  [0x2f, 'vgprs'],
  [0x11, 'scratch'],
]);

/** The largest block, and the only one allowed, each as x, y and z. */
const BLOCK_SIZES = [0x05, 0x10];

const ARCH_SPECIFIC_FLAGS: Record<number, number> = { 7: 0x800, 8: 0x8 };
/** In .nv.compat: attribute 9 is 1. */
const ARCH_SPECIFIC = '\x02\x09\x01\x00';
const INSTRUCTION_SIZE = 16;
const MAX_HOLLOW_SIZE = 512;
/** From sm_70 on, the low 12 bits of NOP, EXIT, BRA, BPT, and the three ways to load the stack pointer. */
const IDLE_OPCODES = [0x918, 0x94d, 0x947, 0x95c, 0xa02, 0x624, 0xb82];

export function readCubin(elf: Elf, names: NameTable | false): ImageFacts {
  const { flags, osAbi, abiVersion } = elf.header;
  if (flags === 0) throw corrupt('its ELF header names no processor');
  const number = (osAbi === OSABI_CUDA_13 ? flags >> 8 : flags) & 0xff;
  const { code, data, debug, metadata, symbols } = sectionSizes(elf);
  const kernels = kernelsOf(elf, names);
  const own = names ? sum(kernels, ({ kernel }) => kernel.size) : 0;
  addOccupancy(
    kernels.map(({ kernel }) => kernel),
    `sm_${number}`,
  );
  const tools = textOf(elf, '.note.nv.tkinfo');
  return {
    fileType: 'cubin',
    target: `sm_${number}${suffixOf(elf, number, tools)}`,
    isTargetCertain: KNOWN_ABIS.includes(`${osAbi} ${abiVersion}`),
    toolkit: abiVersion === 7 ? versionOf(elf.header.version) : /release (\d\d\.\d+)/.exec(tools)?.[1],
    kernelCount: kernels.length,
    kernels: names ? kernels.map(({ kernel }) => kernel) : undefined,
    ...(names && readCode(elf, kernels, number, names)),
    parts: { kernels: own, shared: code - own + data, debug, metadata, symbols },
  };
}

function suffixOf(elf: Elf, number: number, tools: string): string {
  const { flags, abiVersion } = elf.header;
  const compatibility = textOf(elf, '.nv.compat');
  const isFlagged = !tools.includes('release 13') && (flags & (ARCH_SPECIFIC_FLAGS[abiVersion] ?? 0)) !== 0;
  if (number >= 90 && (isFlagged || compatibility.includes(ARCH_SPECIFIC))) return 'a';
  return new RegExp(`-arch[ =]sm_${number}f`).test(tools) ? 'f' : '';
}

/** 129 is 12.9. */
function versionOf(number: number): string | undefined {
  return number >= 90 && number < 300 ? `${Math.floor(number / 10)}.${number % 10}` : undefined;
}

function textOf(elf: Elf, name: string): string {
  const section = elf.sections.find((each) => each.name === name);
  return section ? elf.window(section).peek(0, 4096).toString('latin1') : '';
}

interface Located {
  kernel: KernelFacts;
  /** Each kernel has a section of its own. */
  section: number;
}

/** Fills in each kernel's digest and traits, and returns what the code shows of the whole image. */
function readCode(
  elf: Elf,
  kernels: Located[],
  number: number,
  names: NameTable,
): Pick<ImageFacts, 'digests' | 'damage'> {
  const isDebug = elf.sections.some(({ name }) => name === '.nv_debug_info_reg_sass');
  const bySection = new SectionDigests(elf).digests;
  let damage: string | undefined;
  for (const { kernel, section } of kernels) {
    kernel.digest = bySection[section] ?? 0;
    const code = elf.sections[section];
    if (!code?.stored) continue;
    const start = elf.window(code).peek(0, MAX_HOLLOW_SIZE + 1);
    kernel.traits = (isDebug ? TRAITS.unoptimised : 0) | (number >= 70 && isHollow(start) ? TRAITS.hollow : 0);
    if (start[0] === 0 && isZero(elf.contents(code)))
      damage ??= `the code of its kernel ${quote(names.textOf(kernel.name))} is all zeros`;
  }
  for (const { section } of kernels) bySection[section] = 0;
  // Code calls a function by its name.
  const others = [...bySection].flatMap((digest, index) =>
    digest === 0 ? [] : digestOfName(elf.sections[index]!.name.replace(/^\.text\./, ''), digest),
  );
  const { osAbi, abiVersion, flags } = elf.header;
  return { digests: [mix(mix(osAbi, abiVersion << 8), flags), ...others], damage };
}

function isHollow(code: Buffer): boolean {
  if (code.length > MAX_HOLLOW_SIZE) return false;
  for (let at = 0; at + INSTRUCTION_SIZE <= code.length; at += INSTRUCTION_SIZE)
    if (!IDLE_OPCODES.includes(code.readUInt16LE(at) & 0xfff)) return false;
  return true;
}

function kernelsOf(elf: Elf, names: NameTable | false): Located[] {
  const table = elf.sectionOfType(SHT.symtab);
  if (!table) return [];
  const source = elf.namesOf(table);
  const strings = source.read(0, source.size);
  // A kernel's further sections name its code section in their `info`.
  const sectionsOf = (prefix: string): Map<number, ElfSection> =>
    new Map(elf.sections.filter(({ name }) => names && name.startsWith(prefix)).map((each) => [each.info, each]));
  const [shared, attributes] = [sectionsOf('.nv.shared.'), sectionsOf('.nv.info.')];
  const kernels = new Map<number, Located>();
  elf.eachSymbol(table, [STT.func], (symbol, index) => {
    if (!(symbol.other & STO_ENTRY) || symbol.section === SHN_UNDEF) return;
    const kernel = newKernel(names ? names.idAt(strings, symbol.name) : 0, Math.min(symbol.size, elf.source.size));
    const lds = shared.get(symbol.section)?.size ?? 0;
    kernel.resources[RESOURCES.indexOf('lds')] = Math.min(2 ** 32, lds);
    const own = viewOfSection(elf, attributes.get(symbol.section));
    eachAttribute(own, (id, at, end) => {
      if (BLOCK_SIZES.includes(id) && at + 12 <= end)
        kernel.threads = Math.min(
          1024,
          own.getUint32(at, true) * own.getUint32(at + 4, true) * own.getUint32(at + 8, true),
        );
    });
    kernels.set(index, { kernel, section: symbol.section });
  });

  const all = viewOfSection(
    elf,
    elf.sections.find(({ name }) => name === '.nv.info'),
  );
  eachAttribute(all, (id, at, end) => {
    const resource = ATTRIBUTES.get(id);
    const kernel = resource && at + 8 <= end ? kernels.get(all.getUint32(at, true))?.kernel : undefined;
    if (kernel) kernel.resources[RESOURCES.indexOf(resource!)] = all.getUint32(at + 4, true);
  });
  return [...kernels.values()];
}

function viewOfSection(elf: Elf, section: ElfSection | undefined): DataView {
  return viewOf(section ? elf.contents(section) : Buffer.alloc(0));
}
