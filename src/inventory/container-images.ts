import { containersOf } from '../util/paths.js';
import type { FileRecord } from './inventory.js';

export function containerImagesIn(files: FileRecord[]): Set<string> {
  return new Set(files.flatMap(({ form, path }) => (form === 'image' ? path : [])));
}

/** Whether a path leads into one of these container images, at any depth. */
export function isInImage(path: string, images: Set<string>): boolean {
  return containersOf(path).some((container) => images.has(container));
}
