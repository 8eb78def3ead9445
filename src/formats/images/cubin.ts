// A cubin has no public specification; this follows what nvcc writes and cuobjdump shows.
// .nv.info is a run of attributes: format:u8 id:u8 then a u16 that is the value or, for format 4, the length of one.
import { checksum, checksumOfText, mix } from '../../bytes/checksum.js';
import { Cursor } from '../../bytes/cursor.js';
import { viewOf } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { isZero } from '../../bytes/search.js';
import { type Resource, RESOURCES, TRAITS } from '../../inventory/code.js';
import { stableName } from '../../inventory/kernel-names.js';
import { sum } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import { type Elf, type ElfSection, SHF, SHN_UNDEF, SHT, STT } from '../elf.js';
import { referencesIn } from './cubin-references.js';
import { addOccupancy, type ImageFacts, type KernelFacts, newKernel, sectionSizes } from './facts.js';
import type { NameTable } from './name-table.js';

const STO_ENTRY = 0x10;
const OSABI_CUDA_13 = 65;
/** The OS ABI and ABI version of the headers whose flags we have seen. */
const KNOWN_ABIS = ['51 7', '65 8'];
const SIZED_VALUE = 4;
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
/** Constants and variables. Bank 0 is only room for a kernel's arguments. */
const DATA = /^\.nv\.(constant(?!0\b)|global\.init)/;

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

/** Code holds no address: the driver fills those in, by relocations. */
function readCode(
  elf: Elf,
  kernels: Located[],
  number: number,
  names: NameTable,
): Pick<ImageFacts, 'digests' | 'damage'> {
  const isDebug = elf.sections.some(({ name }) => name === '.nv_debug_info_reg_sass');
  const bySection = new Map(kernels.map(({ kernel, section }) => [section, kernel]));
  const referencesOf = referencesIn(elf);
  const digests: number[] = [];
  let damage: string | undefined;
  for (const section of elf.sections) {
    if (!section.stored || !(section.flags & SHF.code || DATA.test(section.name))) continue;
    const bytes = elf.contents(section);
    const sum = checksum(viewOf(bytes), 0, bytes.length, referencesOf(section));
    const kernel = bySection.get(section.index);
    if (!kernel) {
      // Code calls a function by its name.
      const [, name] = /^\.text\.(.*)/.exec(section.name) ?? [];
      digests.push(name ? checksumOfText(stableName(name), sum) : sum);
      continue;
    }
    kernel.digest = kernel.resources.reduce((state: number, value) => mix(state, value ?? 0), mix(sum, kernel.threads));
    kernel.traits = (isDebug ? TRAITS.unoptimised : 0) | (number >= 70 && isHollow(bytes) ? TRAITS.hollow : 0);
    if (bytes[0] === 0 && isZero(bytes))
      damage ??= `the code of its kernel ${quote(names.textOf(kernel.name))} is all zeros`;
  }
  return { digests, damage };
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
    new Map(names ? elf.sections.flatMap((each) => (each.name.startsWith(prefix) ? [[each.info, each]] : [])) : []);
  const [shared, attributes] = [sectionsOf('.nv.shared.'), sectionsOf('.nv.info.')];
  const kernels = new Map<number, Located>();
  elf.eachSymbol(table, [STT.func], (symbol, index) => {
    if (!(symbol.other & STO_ENTRY) || symbol.section === SHN_UNDEF) return;
    const kernel = newKernel(names ? names.idAt(strings, symbol.name) : 0, Math.min(symbol.size, elf.source.size));
    const lds = shared.get(symbol.section)?.size ?? 0;
    kernel.resources[RESOURCES.indexOf('lds')] = Math.min(2 ** 32, lds);
    eachAttribute(elf, attributes.get(symbol.section), (id, value) => {
      if (BLOCK_SIZES.includes(id) && value.remaining >= 12)
        kernel.threads = Math.min(1024, value.u32() * value.u32() * value.u32());
    });
    kernels.set(index, { kernel, section: symbol.section });
  });

  eachAttribute(
    elf,
    elf.sections.find(({ name }) => name === '.nv.info'),
    (id, value) => {
      const resource = ATTRIBUTES.get(id);
      const kernel = resource && value.remaining >= 8 ? kernels.get(value.u32())?.kernel : undefined;
      if (kernel) kernel.resources[RESOURCES.indexOf(resource!)] = value.u32();
    },
  );
  return [...kernels.values()];
}

/** Visits the attributes that have a length, with a cursor at each one's value. */
function eachAttribute(elf: Elf, section: ElfSection | undefined, visit: (id: number, value: Cursor) => void): void {
  if (!section) return;
  const cursor = new Cursor(elf.contents(section));
  while (cursor.remaining >= 4) {
    const [format, id, length] = [cursor.u8(), cursor.u8(), cursor.u16()];
    if (format !== SIZED_VALUE) continue;
    const end = cursor.offset + length;
    visit(id, cursor);
    cursor.seek(end);
  }
}
