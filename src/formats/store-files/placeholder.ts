import { hasMagic } from '../../bytes/fields.js';
import type { ByteSource } from '../../bytes/source.js';
import type { FileRecord } from '../../inventory/inventory.js';

/** What stands in the place of a file that was not built or not fetched. */
export function placeholderOf(source: ByteSource): FileRecord['placeholder'] {
  if (source.size === 0) return 'empty';
  return hasMagic(source.peek(0, 32), 'version https://git-lfs') ? 'lfs' : undefined;
}

export const PLACEHOLDER_WORDS = { empty: 'it is empty', lfs: 'it is a Git LFS pointer' };
