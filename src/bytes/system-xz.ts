import { spawn } from 'node:child_process';
import { pipeline, Readable } from 'node:stream';
import type { ByteSource } from './source.js';
import type { XzBlock } from './xz-index.js';

/**
 * Unpacks with the system's `xz`, which is several times faster than the WebAssembly. It is only a shortcut: if there
 * is none, or it fails, this ends early and quietly, and the caller goes on from there and finds the error itself.
 * So that the result is the same either way, a block of up to `maxHeld` bytes is given only once its check has passed.
 */
export async function* unpackWithSystemXz(
  source: ByteSource,
  blocks: readonly XzBlock[],
  threads: number,
  maxHeld: number,
): AsyncGenerator<Buffer> {
  // Windows would look for the program in the folder that is being scanned.
  if (process.platform === 'win32') return;
  const child = spawn('xz', ['--decompress', '--stdout', `--threads=${threads}`], {
    env: { PATH: process.env.PATH },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const exit = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  if (child.pid === undefined) return;
  pipeline(Readable.from(source.chunks(), { highWaterMark: 1 }), child.stdin, () => {});

  const held: Buffer[] = [];
  let index = -1;
  let left = 0;
  try {
    for await (let chunk of child.stdout as AsyncIterable<Buffer>) {
      while (chunk.length > 0) {
        if (left === 0) {
          if (++index === blocks.length) return;
          left = blocks[index]!.size;
          yield* held.splice(0);
          continue;
        }
        if (blocks[index]!.size > maxHeld) yield* held.splice(0);
        const piece = chunk.subarray(0, left);
        held.push(piece);
        left -= piece.length;
        chunk = chunk.subarray(piece.length);
      }
    }
    if ((await exit) === 0) yield* held;
  } finally {
    child.kill();
  }
}
