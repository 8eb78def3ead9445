// A set of names that can only be asked whether it holds one. It is stored as sorted 48-bit hashes in base64, which
// take a tenth of the room of mangled names.
import { checksum } from '../bytes/checksum.js';
import { viewOf } from '../bytes/fields.js';

const HASH_SIZE = 6;

export function hashAt(view: DataView, start: number, end: number): number {
  return (checksum(view, start, end) >>> 0) * 2 ** 16 + (checksum(view, Math.min(start + 1, end), end, 1) >>> 16);
}

export function hashOfName(name: string): number {
  const bytes = Buffer.from(name);
  return hashAt(viewOf(bytes), 0, bytes.length);
}

/** Undefined for no names. */
export function packNameSet(hashes: number[]): string | undefined {
  const bytes = Buffer.alloc(HASH_SIZE * hashes.length);
  Float64Array.from(hashes)
    .sort()
    .forEach((hash, index) => bytes.writeUIntBE(hash, HASH_SIZE * index, HASH_SIZE));
  return bytes.toString('base64') || undefined;
}

export function hashesIn(set = ''): number[] {
  const bytes = Buffer.from(set, 'base64');
  const hashes: number[] = [];
  for (let at = 0; at + HASH_SIZE <= bytes.length; at += HASH_SIZE) hashes.push(bytes.readUIntBE(at, HASH_SIZE));
  return hashes;
}
