// An ELF note: nameSize:u32 dataSize:u32 type:u32 name data, with name and data each padded to 4.
// Linking N objects leaves N metadata notes, so all are read.
import { checksum, checksumOfText } from '../../bytes/checksum.js';
import { Cursor } from '../../bytes/cursor.js';
import { alignUp, cString, hasMagic, sameBytes, viewOf } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { decodeMsgpack, isRecord, MsgpackReader } from '../../bytes/msgpack.js';
import { TRAITS } from '../../inventory/code.js';
import { normaliseTarget } from '../../targets/target.js';
import { type Elf, SHT } from '../elf.js';
import { stemEnd } from './amdgpu-symbols.js';
import { type KernelFacts, newKernel } from './facts.js';
import type { NameTable } from './name-table.js';

const NOTE_HEADER_SIZE = 12;
const METADATA = 'AMDGPU 32';
const BUILD_ID = 'GNU 3';
const V2_ISA_VERSION = 'AMD 3';
const V2_ISA_NAME = 'AMD 11';

/** In the order of RESOURCES. */
const RESOURCE_KEYS = [
  '.sgpr_count',
  '.vgpr_count',
  '.sgpr_spill_count',
  '.vgpr_spill_count',
  '.private_segment_fixed_size',
  '.group_segment_fixed_size',
];
const OTHER_KEYS = ['.symbol', '.name', '.uses_dynamic_stack', '.max_flat_workgroup_size', '.wavefront_size'];
const KERNEL_KEYS = [...RESOURCE_KEYS, ...OTHER_KEYS];
const [SYMBOL, NAME, DYNAMIC_STACK, THREADS, WAVE_SIZE] = OTHER_KEYS.map((key) => KERNEL_KEYS.indexOf(key));
/** MessagePack writes a string of up to 31 bytes as 0xa0 plus its length, and then the bytes. */
const SHORT_STRING = 0xa0;
const TRUE = 0xc3;
/** The kind of a kernel's argument, with the byte before it. A search for its first, rare byte is very quick. */
const HOSTCALL = '\xb6hidden_hostcall_buffer';
const KEY_SIZE = 32;
const NO_TYPE = 0xc1;
const KEY_BYTES = viewOf(Buffer.from(KERNEL_KEYS.map((key) => key.padEnd(KEY_SIZE)).join('')));
const KEYS_BY_LENGTH = Array.from({ length: KEY_SIZE }, (_, length) =>
  KERNEL_KEYS.flatMap((key, index) => (key.length === length ? [index] : [])),
);
const TOP_KEYS = ['amdhsa.kernels'];

/** Returns the kernels, unless there is no metadata note, and the digests of all else in the notes. Sizes are in the symbol table. */
export function readNotes(elf: Elf, names: NameTable): { kernels?: KernelFacts[]; digests: number[] } {
  let kernels: KernelFacts[] | undefined;
  const digests: number[] = [];
  for (const { kind, data } of notesOf(elf)) {
    if (kind !== METADATA) {
      if (kind !== BUILD_ID) digests.push(checksum(viewOf(data), 0, data.length, checksumOfText(kind)));
      continue;
    }
    kernels ??= [];
    const reader = new MetadataReader(data, 'its metadata note');
    let rest = 0;
    for (let keys = reader.mapLength(); keys > 0; keys--) {
      const start = reader.offset;
      if (reader.key(TOP_KEYS) < 0) {
        reader.skip();
        rest = checksum(reader.view, start, reader.offset, rest);
      } else for (let count = reader.arrayLength(); count > 0; count--) kernels.push(reader.kernel(names));
    }
    digests.push(rest);
  }
  return { kernels, digests };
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

/** Reads a whole note, so its window never moves. */
class MetadataReader extends MsgpackReader {
  readonly view = viewOf(this.window);

  private nextHostcall = this.findHostcall();

  /** Reads one kernel's map. Its digest starts with all of the map but the two names. */
  kernel(names: NameTable): KernelFacts {
    const kernel = newKernel(0);
    const { view } = this;
    let digested = this.at;
    const symbol = { start: 0, end: 0 };
    const name = { start: 0, end: 0 };
    for (let keys = this.mapLength(); keys > 0; keys--) {
      const key = this.kernelKey();
      if (key >= 0 && key < RESOURCE_KEYS.length) kernel.resources[key] = this.count() ?? null;
      else if (key === THREADS) kernel.threads = this.count() ?? 0;
      else if (key === WAVE_SIZE) kernel.waveSize = this.count() ?? 0;
      else if (key === SYMBOL || key === NAME) {
        kernel.digest = checksum(view, digested, this.at, kernel.digest);
        const length = this.stringLength();
        const text = key === NAME ? name : symbol;
        text.start = this.at;
        digested = this.at += length;
        text.end = key === NAME ? this.at : stemEnd(this.window, text.start, this.at);
      } else {
        if (key === DYNAMIC_STACK && this.window[this.at] === TRUE) kernel.traits |= TRAITS.dynamicStack;
        this.skip();
      }
    }
    this.checkEnd();
    kernel.digest = checksum(view, digested, this.at, kernel.digest);
    // `.symbol` always leads to the code. `.name` may be another name, by which the host asks for the kernel.
    const { start, end } = symbol.end > symbol.start ? symbol : name;
    if (end - start !== name.end - name.start || !sameBytes(view, start, view, name.start, end - start))
      kernel.digest = checksum(view, name.start, name.end, kernel.digest);
    if (this.nextHostcall < this.at) {
      kernel.traits |= TRAITS.hostcall;
      this.nextHostcall = this.findHostcall();
    }
    kernel.name = names.idOf(this.window, start, end);
    return kernel;
  }

  private findHostcall(): number {
    const { window } = this;
    let at = this.at - 1;
    while ((at = window.indexOf(HOSTCALL.charCodeAt(0), at + 1)) >= 0) if (hasMagic(window, HOSTCALL, at)) return at;
    return Infinity;
  }

  /** As `key(KERNEL_KEYS)`, but several times faster. */
  private kernelKey(): number {
    const { window, at } = this;
    const length = (window[at] ?? NO_TYPE) - SHORT_STRING;
    if (length < 0 || length >= KEY_SIZE || at + length >= window.length) return this.key(KERNEL_KEYS);
    this.at += 1 + length;
    const indexes = KEYS_BY_LENGTH[length]!;
    for (let i = 0; i < indexes.length; i++) {
      if (sameBytes(KEY_BYTES, indexes[i]! * KEY_SIZE, this.view, at + 1, length)) return indexes[i]!;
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
