// A cubin has no public specification; this follows what nvcc writes and cuobjdump shows.
// .nv.info is a run of attributes: format:u8 id:u8 then a u16 that is the value or, for format 4, the length of one.
import { Cursor } from '../../bytes/cursor.js';
import { cString } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { sum } from '../../util/collections.js';
import { type Resource, RESOURCES } from '../../inventory/code.js';
import { type Elf, SHN_UNDEF, SHT, STT } from '../elf.js';
import { type ImageFacts, type KernelFacts, newKernel, sectionSizes } from './facts.js';
import type { NameTable } from './name-table.js';

const STO_ENTRY = 0x10;
const OSABI_CUDA_13 = 65;
/** The OS ABI and ABI version of the headers whose flags we have seen. */
const KNOWN_ABIS = ['51 7', '65 8'];
const SIZED_VALUE = 4;
/** An attribute of one function: its header, symbolIndex:u32 and value:u32. */
const FUNCTION_ATTRIBUTE_SIZE = 12;
/** The register count and the size of the stack frame, which is where a cubin's spills go. */
const ATTRIBUTES = new Map<number, Resource>([
  [0x2f, 'vgprs'],
  [0x11, 'scratch'],
]);

export function readCubin(elf: Elf, names: NameTable | false): ImageFacts {
  const { flags, osAbi, abiVersion } = elf.header;
  if (flags === 0) throw corrupt('its ELF header names no processor');
  const number = (osAbi === OSABI_CUDA_13 ? flags >> 8 : flags) & 0xff;
  const { code, data, debug, metadata, symbols } = sectionSizes(elf);
  const kernels = kernelsOf(elf, names);
  const own = names ? sum(kernels, ({ size }) => size) : 0;
  return {
    fileType: 'cubin',
    target: `sm_${number}`,
    isTargetCertain: KNOWN_ABIS.includes(`${osAbi} ${abiVersion}`),
    kernelCount: kernels.length,
    kernels: names ? kernels : undefined,
    parts: { kernels: own, shared: code - own + data, debug, metadata, symbols },
  };
}

function kernelsOf(elf: Elf, names: NameTable | false): KernelFacts[] {
  const table = elf.sectionOfType(SHT.symtab);
  if (!table) return [];
  const source = elf.namesOf(table);
  const strings = source.read(0, source.size);
  const byName = new Map(elf.sections.map((each) => [each.name, each]));
  const kernels = new Map<number, KernelFacts>();
  elf.eachSymbol(table, [STT.func], (symbol, index) => {
    if (!(symbol.other & STO_ENTRY) || symbol.section === SHN_UNDEF) return;
    const name = cString(strings, symbol.name);
    const kernel = newKernel(names ? names.idOf(Buffer.from(name)) : 0, Math.min(symbol.size, elf.source.size));
    kernel.resources[RESOURCES.indexOf('lds')] = Math.min(2 ** 32, byName.get(`.nv.shared.${name}`)?.size ?? 0);
    kernels.set(index, kernel);
  });

  const info = byName.get('.nv.info');
  const cursor = new Cursor(info ? elf.contents(info) : Buffer.alloc(0));
  while (cursor.remaining >= FUNCTION_ATTRIBUTE_SIZE) {
    const { format, id, length } = { format: cursor.u8(), id: cursor.u8(), length: cursor.u16() };
    if (format !== SIZED_VALUE) continue;
    const end = cursor.offset + length;
    const resource = length === 8 ? ATTRIBUTES.get(id) : undefined;
    const kernel = kernels.get(cursor.u32());
    if (resource && kernel) kernel.resources[RESOURCES.indexOf(resource)] = cursor.u32();
    cursor.seek(end);
  }
  return [...kernels.values()];
}
