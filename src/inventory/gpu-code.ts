import type { FileRecord } from './inventory.js';

/** Whether a file holds GPU code, sound or damaged, or names the kpack archives that hold its code. */
export function hasGpuCode({ bundles, pack = [], kpack }: FileRecord): boolean {
  return (
    bundles.some(({ images, unreadable }) => images.length > 0 || unreadable) ||
    pack.some(({ size }) => size > 0) ||
    kpack !== undefined
  );
}
