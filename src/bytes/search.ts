import { type ByteSource, CHUNK_SIZE } from './source.js';

const ZEROS = Buffer.alloc(CHUNK_SIZE);

export function isZero(bytes: Buffer): boolean {
  for (let at = 0; at < bytes.length; at += ZEROS.length) {
    const part = bytes.subarray(at, at + ZEROS.length);
    if (!part.equals(ZEROS.subarray(0, part.length))) return false;
  }
  return true;
}

/** The offset of the first byte in `from..to` that is not zero, or `to`. */
export function skipZeros(source: ByteSource, from: number, to = source.size): number {
  for (let at = from, step = 64; at < to; at += step, step = Math.min(8 * step, CHUNK_SIZE)) {
    const bytes = source.peek(at, Math.min(step, to - at));
    if (!isZero(bytes)) return at + bytes.findIndex((byte) => byte !== 0);
  }
  return to;
}

/** Each offset from `from` on at which one of the magics occurs, in order. */
export function* occurrences(source: ByteSource, magics: readonly string[], from = 0): Generator<number> {
  const overlap = Math.max(...magics.map((magic) => magic.length)) - 1;
  for (let at = from, step = 65_536; at < source.size; at += step, step = Math.min(2 * step, CHUNK_SIZE)) {
    const bytes = source.peek(at, step + overlap);
    const found: number[] = [];
    for (const magic of magics) {
      for (let i = -1; (i = bytes.indexOf(magic, i + 1, 'latin1')) >= 0 && i < step;) found.push(at + i);
    }
    yield* found.sort((a, b) => a - b);
  }
}
