import { concat, u32 } from './bytes.js';
import { codeObject } from './code-object.js';
import { xz } from './compress.js';
import { zip } from './packages.js';

/**
 * An AOTriton pack, from entry name to image. Each header field is right unless given as a function of the right value,
 * and `content` may change the directory and images before they are compressed.
 */
export function aks2(images, { content: change = (bytes) => bytes, ...fields } = {}) {
  let end = 0;
  const directory = concat(
    Object.entries(images).map(([name, { length }]) => [
      [0, 0, (end += length) - length, length, Buffer.byteLength(name) + 1].map(u32),
      `${name}\0`,
    ]),
  );
  const content = change(concat(directory, Object.values(images)));
  const header = {
    unpackedSize: content.length,
    entryCount: Object.keys(images).length,
    directorySize: directory.length,
  };
  return concat(
    'AKS2',
    Object.entries(header).map(([name, right]) => u32(fields[name]?.(right) ?? right)),
    xz(content),
  );
}

/**
 * What lies in `aotriton.images`, from a pack folder such as `gfx11xx` to the processors in it. Each processor has one
 * image, and one that failed to compile. `zipped` is the layout from AOTriton 0.13.
 */
export function aotritonImages(packs, { zipped = false } = {}) {
  const files = Object.entries(packs).flatMap(([folder, targets]) => {
    const entries = targets.flatMap((target) => {
      const tail = `${zipped ? ';;arch=' : '--Arch_'}${target}`;
      return [
        [`attn_fwd__P__64${tail}`, codeObject(target, ['attn_fwd'])],
        [`attn_fwd__P__128${tail}`, ''],
      ];
    });
    const pack = aks2(Object.fromEntries(entries));
    return [
      [`amd-${folder}/__signature__`, '0123\n'],
      zipped
        ? [`amd-${folder}/flash/attn_fwd.zip`, zip({ 'Q=*fp16:16;BLOCK_DMODEL=64': pack }, { method: 0 })]
        : [`amd-${folder}/flash/attn_fwd/FONLY__＊fp16@16_64___${folder}.aks2`, pack],
    ];
  });
  return Object.fromEntries(files);
}
