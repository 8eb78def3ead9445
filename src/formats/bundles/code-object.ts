// A code object or cubin with no bundle around it: a file of its own, or what a HIP wrapper record points at.
import { corrupt } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { Elf, ELF_MAGIC, EM_AMDGPU } from '../elf.js';
import type { FileContext } from '../format.js';
import { type BundleReader, bundleTask, type Decoded, readingCost } from './contents.js';

/** Code objects that ship loose, such as Tensile's, have far more names and notes for their size. */
const TABLE_HEAVY = 4;

export const bareCodeObject: BundleReader = {
  format: 'code-object',
  magic: ELF_MAGIC,
  needsPointer: true,
  measure(source) {
    const elf = new Elf(source);
    if (elf.header.machine !== EM_AMDGPU) throw corrupt('it is an ELF file that is not for an AMD GPU');
    const whole = source.slice(0, elf.end());
    return { size: whole.size, decode: (file) => decodeCodeObject(whole, file) };
  },
};

export function decodeCodeObject(source: ByteSource, file: FileContext): Promise<Decoded> {
  return file.run(codeObjectTask, source, undefined, TABLE_HEAVY * readingCost(source, file.options));
}

export const codeObjectTask = bundleTask('code-object', (contents, source) => contents.add(source, {}));
