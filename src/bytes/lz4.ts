// An LZ4 raw block is a run of sequences: token, literals, u16 distance, match.
// Each half of the token is a length, and 15 means that more length bytes follow. The last sequence has no match.
import { checkLimit, corrupt } from './format-error.js';

const MAX_RATIO = 255;

export function unpackLz4Block(input: Buffer, size: number): Buffer {
  const damaged = (): Error => corrupt(`its LZ4 data does not unpack to the declared ${size} bytes`, size);
  if (size > MAX_RATIO * input.length) throw damaged();
  checkLimit('table', size);
  const output = Buffer.allocUnsafe(size);
  let from = 0;
  let to = 0;
  const length = (start: number): number => {
    let total = start;
    for (let more = start === 15; more; more = input[from++] === 255) total += input[from] ?? 0;
    return total;
  };

  while (from < input.length) {
    const token = input[from++]!;
    const literals = length(token >> 4);
    if (from + literals > input.length || to + literals > size) throw damaged();
    for (const end = from + literals; from < end;) output[to++] = input[from++]!;
    if (from === input.length) break;

    const distance = input[from++]! | ((input[from++] ?? 0) << 8);
    const end = to + length(token & 15) + 4;
    if (from > input.length || distance === 0 || distance > to || end > size) throw damaged();
    for (; to < end; to++) output[to] = output[to - distance]!;
  }
  if (to !== size) throw damaged();
  return output;
}
