// A cubin has no public specification; this follows what nvcc writes and cuobjdump shows.
// .nv.info is a run of attributes: format:u8 id:u8 then a u16 that is the value or, for format 4, the length of one.
import { cString } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { sum } from '../../util/collections.js';
import type { Resource } from '../../inventory/code.js';
import { type Elf, SHT, STT } from '../elf.js';
import { type ImageFacts, type Kernel, sectionSizes } from './facts.js';

const STO_ENTRY = 0x10;
const OSABI_CUDA_13 = 65;
/** The OS ABI and ABI version of the headers whose flags we have seen. */
const KNOWN_ABIS = ['51 7', '65 8'];
const SIZED_VALUE = 4;
const ATTRIBUTES = new Map<number, Resource>([
  [0x2f, 'vgprs'],
  [0x11, 'scratch'],
]);

export function readCubin(elf: Elf, listKernels: boolean): ImageFacts {
  if (elf.flags === 0) throw corrupt('its ELF header names no processor');
  const number = (elf.header[7] === OSABI_CUDA_13 ? elf.flags >> 8 : elf.flags) & 0xff;
  const { code, data, debug, metadata, symbols } = sectionSizes(elf);
  const kernels = kernelsOf(elf);
  const own = listKernels ? sum(kernels, ({ size }) => size) : 0;
  return {
    fileType: 'cubin',
    target: `sm_${number}`,
    isTargetCertain: KNOWN_ABIS.includes(`${elf.header[7]} ${elf.header[8]}`),
    kernelCount: kernels.length,
    kernels: listKernels ? kernels : undefined,
    parts: { kernels: own, shared: code - own + data, debug, metadata, symbols },
  };
}

function kernelsOf(elf: Elf): Kernel[] {
  const section = elf.sections.find(({ type }) => type === SHT.symtab);
  if (!section) return [];
  const table = elf.symbols(section);
  const byName = new Map(elf.sections.map((each) => [each.name, each]));
  const kernels = new Map<number, Kernel>();
  for (let index = 1; index < table.count; index++) {
    const symbol = table.at(index);
    if (symbol.type !== STT.func || !(symbol.other & STO_ENTRY) || symbol.section === 0) continue;
    const name = cString(table.names, symbol.name);
    const lds = Math.min(2 ** 32, byName.get(`.nv.shared.${name}`)?.size ?? 0);
    kernels.set(index, { name, size: Math.min(symbol.size, elf.source.size), lds });
  }

  const info = byName.get('.nv.info');
  const bytes = info ? elf.contents(info) : Buffer.alloc(0);
  for (let at = 0; at + 12 <= bytes.length;) {
    const length = bytes[at] === SIZED_VALUE ? bytes.readUInt16LE(at + 2) : 0;
    const resource = length === 8 ? ATTRIBUTES.get(bytes[at + 1]!) : undefined;
    const kernel = kernels.get(bytes.readUInt32LE(at + 4));
    if (resource && kernel) kernel[resource] = bytes.readUInt32LE(at + 8);
    at += 4 + length;
  }
  return [...kernels.values()];
}
