import { hasMagic } from '../../bytes/fields.js';
import { estimateSaving } from '../../bytes/zlib.js';
import { isZstd } from '../../bytes/zstd-frames.js';
import type { Format } from '../format.js';

/** Tensile's solution tables. They hold no device code and have no magic, but they ship with a target's kernels. */
export const tensileIndex: Format = {
  kind: 'index',
  matches: (_, path) =>
    /(^|\/)(Tensile|hipblaslt|hipsparselt)\w*Library[^/]*\.(dat|yaml)(\.(zlib|zstd?|gz))?$/.test(path),
  read(source, { record }) {
    const head = source.peek(0, 4);
    const isZlib = head.length >= 2 && head[0] === 0x78 && head.readUInt16BE(0) % 31 === 0;
    if (!isZlib && !isZstd(head) && !hasMagic(head, '\x1f\x8b')) record.compressible = estimateSaving(source);
  },
};
