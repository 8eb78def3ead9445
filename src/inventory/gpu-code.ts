import type { FileRecord } from './inventory.js';

/** Whether a file holds GPU code, sound or damaged, or loads its code from kpack archives or a Tensile folder. */
export function hasGpuCode({ bundles, pack = [], kpack, loadsTensile }: FileRecord): boolean {
  return (
    bundles.some(({ images, unreadable }) => images.length > 0 || unreadable) ||
    pack.some(({ size }) => size > 0) ||
    (kpack ?? loadsTensile) !== undefined
  );
}
