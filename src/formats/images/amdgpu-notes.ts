// An ELF note: nameSize:u32 dataSize:u32 type:u32 name data, with name and data each padded to 4.
// Linking N objects leaves N metadata notes, so all are read.
import { Cursor } from '../../bytes/cursor.js';
import { alignUp, cString } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { decodeMsgpack, isRecord, MsgpackReader } from '../../bytes/msgpack.js';
import { type Resource, RESOURCES } from '../../inventory/code.js';
import { normaliseTarget } from '../../targets/target.js';
import { type Elf, SHT } from '../elf.js';
import { stemEnd } from './amdgpu-symbols.js';
import { type Kernel, newKernel } from './facts.js';
import type { NameTable } from './name-table.js';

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
const KERNEL_KEYS = [...RESOURCES.map((resource) => RESOURCE_KEYS[resource]), '.symbol', '.name', '.args'];
const [SYMBOL, NAME, ARGUMENTS] = ['.symbol', '.name', '.args'].map((key) => KERNEL_KEYS.indexOf(key));
/** MessagePack writes a string of up to 31 bytes as 0xa0 plus its length, and then the bytes. */
const SHORT_STRING = 0xa0;
const KEYS_BY_LENGTH = Array.from({ length: 32 }, (_, length) =>
  KERNEL_KEYS.map((key, index) => ({ index, bytes: Buffer.from(key) })).filter(({ bytes }) => bytes.length === length),
);
const TOP_KEYS = ['amdhsa.kernels'];

/** Undefined if there is no metadata note. Sizes are left for the symbol table. */
export function kernelsInNotes(elf: Elf, names: NameTable): Kernel[] | undefined {
  let kernels: Kernel[] | undefined;
  for (const { kind, data } of notesOf(elf)) {
    if (kind !== METADATA) continue;
    kernels ??= [];
    const reader = new MetadataReader(data, 'its metadata note');
    for (let keys = reader.mapLength(); keys > 0; keys--) {
      if (reader.key(TOP_KEYS) < 0) reader.skip();
      else for (let count = reader.arrayLength(); count > 0; count--) kernels.push(reader.kernel(names));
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

/** It is given a whole note, so its window never moves. */
class MetadataReader extends MsgpackReader {
  private lastArgumentsStart = 0;
  private lastArgumentsEnd = 0;

  kernel(names: NameTable): Kernel {
    const kernel = newKernel(0);
    let start = 0;
    let end = 0;
    for (let keys = this.mapLength(); keys > 0; keys--) {
      const key = this.kernelKey();
      if (key >= 0 && key < RESOURCES.length) kernel.resources[key] = this.count() ?? null;
      // `.name` may be a source-level name; `.symbol` always leads to the code.
      else if (key === SYMBOL || (key === NAME && start === end)) {
        const length = this.stringLength();
        start = this.at;
        this.at += length;
        end = key === SYMBOL ? stemEnd(this.window, start, this.at) : this.at;
      } else if (key === ARGUMENTS) this.skipArguments();
      else this.skip();
    }
    kernel.name = names.idOf(this.window, start, end);
    return kernel;
  }

  /** Argument lists are most of a note, and most equal the one before, which is quicker to compare than to parse. */
  private skipArguments(): void {
    const { window, at, lastArgumentsStart: start, lastArgumentsEnd: end } = this;
    const sameEnd = at + end - start;
    if (end > start && sameEnd <= window.length && window.compare(window, start, end, at, sameEnd) === 0)
      this.at = sameEnd;
    else this.skip();
    this.lastArgumentsStart = at;
    this.lastArgumentsEnd = this.at;
  }

  /** As `key(KERNEL_KEYS)`, but several times faster. */
  private kernelKey(): number {
    const { window, at } = this;
    const length = (window[at] ?? 0) - SHORT_STRING;
    if (length < 0 || length >= KEYS_BY_LENGTH.length) return this.key(KERNEL_KEYS);
    this.at += 1 + length;
    for (const { index, bytes } of KEYS_BY_LENGTH[length]!) {
      let same = 0;
      while (same < length && window[at + 1 + same] === bytes[same]) same++;
      if (same === length) return index;
    }
    return -1;
  }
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
