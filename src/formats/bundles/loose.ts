// Device code in a file of its own: bundles, or a bare code object or cubin.
import { hasMagic } from '../../bytes/fields.js';
import { estimateSaving } from '../../bytes/zlib.js';
import { elfKind, EM_AMDGPU, EM_CUDA, isElf } from '../elf.js';
import type { Format } from '../format.js';
import { ccob } from './ccob.js';
import { decodeCodeObject } from './code-object.js';
import { recordBundle } from './contents.js';
import { fatbin } from './fatbin.js';
import { offloadBinary } from './offload-binary.js';
import { plain } from './plain.js';
import { readBundles } from './walk.js';

const READERS = [plain, ccob, offloadBinary, fatbin];

export const looseBundles: Format = {
  kind: 'device',
  // Text can start with "CCOB" too, but does not go on with two small numbers.
  matches: (head) =>
    READERS.some((reader) => hasMagic(head, reader.magic) && (reader !== ccob || (head[5] === 0 && head[7] === 0))),
  async read(source, file) {
    await readBundles({ source, offset: 0, readers: READERS }, file);
    if (file.record.bundles.every(({ format }) => format === 'plain'))
      file.record.compressible = estimateSaving(source);
  },
};

export const looseCodeObject: Format = {
  kind: 'device',
  matches: (head) => isElf(head) && [EM_AMDGPU, EM_CUDA].includes(elfKind(head).machine),
  async read(source, file) {
    const decoded = await decodeCodeObject(source, file);
    recordBundle(file, { format: 'code-object', offset: 0, storedSize: source.size }, decoded);
    if (elfKind(source.peek(0, 20)).machine === EM_AMDGPU) file.record.compressible = estimateSaving(source);
  },
};
