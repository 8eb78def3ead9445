import { checksumOf } from '../../bytes/checksum.js';
import { hasMagic } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import type { FileType } from '../../inventory/code.js';
import { Elf, EM_AMDGPU, EM_CUDA, isElf } from '../elf.js';
import { readCodeObject } from './amdgpu.js';
import { readCubin } from './cubin.js';
import type { ImageFacts } from './facts.js';
import type { NameTable } from './name-table.js';
import { readPtx } from './ptx.js';

/** The types that only a fatbin entry can tell. */
export type Declared = 'ptx' | 'lto-ir' | 'tile-ir';

/** Raw, or behind the wrapper header that some targets add. */
export function isBitcode(head: Buffer): boolean {
  return hasMagic(head, 'BC\xc0\xde') || hasMagic(head, '\xde\xc0\x17\x0b');
}

/** `names` collects the kernels' names for all images of a bundle. Without it, kernels are only counted. */
export function readImage(source: ByteSource, names: NameTable | false, declared?: Declared): ImageFacts {
  const opaque = (fileType: FileType): ImageFacts => ({
    fileType,
    parts: {},
    digests: names ? [checksumOf(source)] : undefined,
  });
  if (declared === 'tile-ir' && !hasMagic(source.peek(0, 8), '\x7fTileIR'))
    throw corrupt('it is marked as Tile IR, and is none');
  if (declared && declared !== 'ptx') return opaque(declared);
  const head = source.peek(0, 4);
  if (isBitcode(head)) return opaque('bitcode');
  if (hasMagic(head, '\x03\x02\x23\x07')) return opaque('spirv');
  if (!isElf(head)) {
    if (declared === 'ptx') return readPtx(source, names);
    throw corrupt(source.size === 0 ? 'it is empty' : 'it is no ELF code object, bitcode or SPIR-V');
  }

  const elf = new Elf(source);
  if (elf.sections.length === 0) throw corrupt('it has no section table');
  elf.checkSegments();
  if (elf.header.machine === EM_AMDGPU) return readCodeObject(elf, names);
  if (elf.header.machine === EM_CUDA) return readCubin(elf, names);
  return { fileType: 'elf', parts: {}, forHost: true };
}
