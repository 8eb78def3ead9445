// tar, cpio and ar do not say how many members they have. Hopping from header to header tells far sooner than
// reading the members does, so that an archive past the limit is refused quickly.
import { FormatError } from '../../bytes/format-error.js';
import { LIMITS } from '../../bytes/limits.js';
import type { Chunks } from '../../bytes/spool.js';
import { StreamReader } from '../../bytes/stream.js';

/** The count gives up where members are larger than this on average, since it unpacks them a second time. */
const BYTES_PER_MEMBER = 4096;
const SPARE_BYTES = 16 * 2 ** 20;
const STEP = 65_536;

export interface HeaderLayout {
  size: number;
  /** The bytes from this header to the next. Undefined or NaN if it is no header. */
  span(bytes: Buffer, at: number): number | undefined;
  /** False if in doubt. */
  isMember(bytes: Buffer, at: number): boolean;
}

/** Gives a number of members that the archive has at least. Damage is left for the real reading to report. */
export async function countMembers(chunks: Chunks, layout: HeaderLayout): Promise<number> {
  const stream = new StreamReader(chunks);
  let count = 0;
  try {
    while (count <= LIMITS.members.max) {
      const bytes = await stream.peek(STEP);
      if (bytes.length < layout.size) break;
      let at = 0;
      while (at + layout.size <= bytes.length) {
        const span = layout.span(bytes, at);
        if (!span) return count;
        if (layout.isMember(bytes, at)) count++;
        at += span;
      }
      if (stream.position + at > SPARE_BYTES + BYTES_PER_MEMBER * count) break;
      await stream.skip(at);
    }
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
  } finally {
    await stream.close();
  }
  return count;
}

/** A number written in `width` digits or fewer, up to a space or NUL. NaN if there is anything else. */
export function digitsAt(bytes: Buffer, at: number, width: number, radix: number): number {
  let value = 0;
  for (const end = at + width; at < end && bytes[at]! > 0x20; at++) value = radix * value + DIGITS[bytes[at]!]!;
  return value;
}

const DIGITS = Array.from({ length: 256 }, (_, byte) => parseInt(String.fromCharCode(byte), 16));
