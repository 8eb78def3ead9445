// An LZ4 raw block is a run of sequences: token, literals, u16 distance, match.
// Each half of the token is a length, and 15 means that more length bytes follow. The last sequence has no match.
import { viewOf } from './fields.js';
import { checkLimit, corrupt } from './format-error.js';

const MAX_RATIO = 255;
const MIN_MATCH = 4;
const WORD = 4;

export function unpackLz4Block(input: Buffer, size: number): Buffer {
  const damaged = (): Error => corrupt(`its LZ4 data does not unpack to the declared ${size} bytes`, size);
  if (size > MAX_RATIO * input.length) throw damaged();
  checkLimit('table', size);
  // A match is copied in whole words, and the last may pass its end.
  const output = Buffer.allocUnsafe(size + WORD);
  const view = viewOf(output);
  let from = 0;
  let to = 0;

  while (from < input.length) {
    const token = input[from++]!;
    const literals = lengthAt(input, from, token >> 4);
    from += extraBytesOf(literals);
    if (from + literals > input.length || to + literals > size) throw damaged();
    for (const end = from + literals; from < end;) output[to++] = input[from++]!;
    if (from === input.length) break;

    const distance = input[from++]! | ((input[from++] ?? 0) << 8);
    const length = lengthAt(input, from, token & 15);
    from += extraBytesOf(length);
    const end = to + MIN_MATCH + length;
    if (from > input.length || distance === 0 || distance > to || end > size) throw damaged();
    if (distance < WORD) for (let at = to; at < end; at++) output[at] = output[at - distance]!;
    else for (let at = to; at < end; at += WORD) view.setInt32(at, view.getInt32(at - distance, true), true);
    to = end;
  }
  if (to !== size) throw damaged();
  return output.subarray(0, size);
}

/** Returns the length that starts with `half` of a token. Its further bytes go on for as long as they are 255. */
function lengthAt(input: Buffer, at: number, half: number): number {
  let length = half;
  for (let more = half === 15; more; more = input[at++] === 255) length += input[at] ?? 0;
  return length;
}

function extraBytesOf(length: number): number {
  return length < 15 ? 0 : 1 + Math.floor((length - 15) / 255);
}
