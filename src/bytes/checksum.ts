// A checksum for telling code apart. Reports store it, so a change here must raise DIGESTS_SINCE.
// node:zlib's CRC takes up to twice as long, and needs a new view of the bytes for each of a million kernels.
import { viewOf } from './fields.js';
import type { ByteSource } from './source.js';

/** Adds a 32-bit value to a checksum. For one state, no two values give the same result, so no single flipped bit is missed. */
export function mix(state: number, value: number): number {
  const product = Math.imul(state ^ value, 0x9e3779b1);
  return (product << 13) | (product >>> 19);
}

/** Adds a checksum to a total that does not depend on the order. Scrambling it first keeps two changes from cancelling out. */
export function addUnordered(total: number, sum: number): number {
  const once = Math.imul(sum ^ (sum >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (total + (twice ^ (twice >>> 16))) | 0;
}

export function checksum(view: DataView, start: number, end: number, seed = 0): number {
  // Four independent sums keep the processor busy.
  let a = mix(seed, end - start);
  let b = 1;
  let c = 2;
  let d = 3;
  let at = start;
  for (const last = end - 16; at <= last; at += 16) {
    a = mix(a, view.getInt32(at, true));
    b = mix(b, view.getInt32(at + 4, true));
    c = mix(c, view.getInt32(at + 8, true));
    d = mix(d, view.getInt32(at + 12, true));
  }
  a = mix(mix(mix(mix(a, 0), b), c), d);
  for (; at + 4 <= end; at += 4) a = mix(a, view.getInt32(at, true));
  for (; at < end; at++) a = mix(a, view.getUint8(at));
  return a;
}

export function checksumOf(source: ByteSource, seed = 0): number {
  let sum = seed;
  for (const chunk of source.recycling().chunks()) sum = checksum(viewOf(chunk), 0, chunk.length, sum);
  return sum;
}

export function checksumOfText(text: string, seed = 0): number {
  const bytes = Buffer.from(text);
  return checksum(viewOf(bytes), 0, bytes.length, seed);
}
