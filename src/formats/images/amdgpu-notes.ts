// An ELF note: nameSize:u32 dataSize:u32 type:u32 name data, with name and data each padded to 4.
// Linking N objects leaves N metadata notes, so all are read.
import { Cursor } from '../../bytes/cursor.js';
import { alignUp, cString } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { decodeMsgpack, isRecord, MsgpackReader } from '../../bytes/msgpack.js';
import type { Resource } from '../../inventory/code.js';
import { normaliseTarget } from '../../targets/target.js';
import { type Elf, SHT } from '../elf.js';
import type { Kernel } from './facts.js';

const NOTE_HEADER_SIZE = 12;
const METADATA = 'AMDGPU 32';
const V2_ISA_VERSION = 'AMD 3';
const V2_ISA_NAME = 'AMD 11';

const RESOURCE_KEYS: Record<Resource, string> = {
  sgprs: '.sgpr_count',
  vgprs: '.vgpr_count',
  sgprSpills: '.sgpr_spill_count',
  vgprSpills: '.vgpr_spill_count',
  scratch: '.private_segment_fixed_size',
  lds: '.group_segment_fixed_size',
};
const FIELDS = Object.keys(RESOURCE_KEYS) as Resource[];
const KERNEL_KEYS = [...Object.values(RESOURCE_KEYS), '.symbol', '.name'];
const TOP_KEYS = ['amdhsa.kernels'];

/** Undefined if there is no metadata note. Sizes are left for the symbol table. */
export function kernelsInNotes(elf: Elf): Kernel[] | undefined {
  let kernels: Kernel[] | undefined;
  for (const { kind, data } of notesOf(elf)) {
    if (kind !== METADATA) continue;
    kernels ??= [];
    const reader = new MsgpackReader(data, 'its metadata note');
    for (let keys = reader.mapLength(); keys > 0; keys--) {
      if (reader.key(TOP_KEYS) < 0) reader.skip();
      else for (let count = reader.arrayLength(); count > 0; count--) kernels.push(readKernel(reader));
    }
  }
  return kernels;
}

/** For version 2, whose header names no processor, and for processors that are newer than our table. */
export function targetInNotes(elf: Elf): string | undefined {
  let fromVersion: string | undefined;
  for (const { kind, data } of notesOf(elf)) {
    if (kind === V2_ISA_NAME) return /gfx[\da-f]+/.exec(cString(data))?.[0];
    if (kind === V2_ISA_VERSION && data.length >= 16) {
      const cursor = new Cursor(data, elf);
      const isa = { nameSizes: cursor.u32(), major: cursor.u32(), minor: cursor.u32(), stepping: cursor.u32() };
      fromVersion = `gfx${isa.major}${isa.minor}${isa.stepping.toString(16)}`;
    }
    if (kind !== METADATA) continue;
    const metadata = decodeMsgpack(data, 'its metadata note');
    const id = isRecord(metadata) ? metadata['amdhsa.target'] : undefined;
    if (typeof id === 'string' && id.includes('gfx')) return normaliseTarget(id.slice(id.indexOf('gfx')));
  }
  return fromVersion;
}

function readKernel(reader: MsgpackReader): Kernel {
  const kernel: Kernel = { name: '', size: 0 };
  for (let keys = reader.mapLength(); keys > 0; keys--) {
    const index = reader.key(KERNEL_KEYS);
    if (index < 0) reader.skip();
    else if (index < FIELDS.length) kernel[FIELDS[index]!] = reader.count();
    // `.name` may be a source-level name; `.symbol` always leads to the code.
    else if (index === FIELDS.length) kernel.name = reader.string().replace(/\.kd$/, '');
    else if (kernel.name) reader.skip();
    else kernel.name = reader.string();
  }
  return kernel;
}

function* notesOf(elf: Elf): Generator<{ kind: string; data: Buffer }> {
  for (const section of elf.sections) {
    if (section.type !== SHT.note) continue;
    const bytes = elf.contents(section);
    for (const cursor = new Cursor(bytes, elf); cursor.remaining >= NOTE_HEADER_SIZE;) {
      const { nameSize, dataSize, type } = { nameSize: cursor.u32(), dataSize: cursor.u32(), type: cursor.u32() };
      const start = cursor.offset + alignUp(nameSize, 4);
      const end = start + dataSize;
      if (end > bytes.length) throw corrupt('a note runs past the end of its section', end, bytes.length);
      const owner = cString(bytes, cursor.offset, Math.min(nameSize, 16));
      yield { kind: `${owner} ${type}`, data: bytes.subarray(start, end) };
      cursor.seek(alignUp(end, 4));
    }
  }
}
