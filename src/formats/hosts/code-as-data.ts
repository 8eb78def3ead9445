// A program may keep GPU code in an array, and hand it to a module loader by itself.
import { hasMagic } from '../../bytes/fields.js';
import { occurrences } from '../../bytes/search.js';
import { FATBIN_MAGIC } from '../bundles/fatbin.js';
import { PLAIN_MAGIC } from '../bundles/plain.js';
import { ELF_MAGIC, elfKind, EM_AMDGPU, EM_CUDA } from '../elf.js';
import type { Host } from './host.js';

const MODULE_LOADERS = [
  'hipModuleLoadData',
  'hipLibraryLoadData',
  'cuModuleLoadData',
  'cuModuleLoadFatBinary',
  'cuLibraryLoadData',
  'cudaLibraryLoadData',
];

/** Code that looks for these forms holds their magics too, so each is known by what follows. */
const FORMS: [magic: string, matches: (head: Buffer) => boolean][] = [
  [ELF_MAGIC, (head) => [EM_AMDGPU, EM_CUDA].includes(elfKind(head).machine)],
  [PLAIN_MAGIC, (head) => head[24] !== 0 && hasMagic(head, '\0\0\0\0\0\0\0', 25)],
  ['CCOB', (head) => head[4] !== 0 && head[4]! < 8 && head[5] === 0 && head[6]! < 2 && head[7] === 0],
  [`${FATBIN_MAGIC}\x01\0\x10\0`, () => true],
  ['.version ', (head) => /^\.version \d+\.\d+\s+\.target sm_\d/.test(head.toString('latin1'))],
];

/** A library that compiles at run time imports a loader too, and may hold no code. */
export function holdsCodeAsData(host: Host): boolean {
  if (!host.imports?.(MODULE_LOADERS)) return false;
  const magics = FORMS.map(([magic]) => magic);
  for (const { name, source } of host.sections) {
    for (const offset of source && /^\.l?(ro?)?data\b/.test(name) ? occurrences(source, magics) : []) {
      const head = source!.peek(offset, 64);
      if (FORMS.some(([magic, matches]) => hasMagic(head, magic) && matches(head))) return true;
    }
  }
  return false;
}
