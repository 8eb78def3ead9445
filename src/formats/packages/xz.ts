import { alignUp } from '../../bytes/fields.js';
import { corrupt } from '../../bytes/format-error.js';
import { LIMITS } from '../../bytes/limits.js';
import { asBuffer, type ByteSource } from '../../bytes/source.js';
import type { Opened } from '../../bytes/spool.js';
import { breathe } from '../../bytes/stream.js';
import { readXzBlocks, type XzBlock } from '../../bytes/xz-index.js';
import { sum } from '../../util/collections.js';
import { type FileContext, HEAD_SIZE, type Task } from '../format.js';
import { unlessDamaged } from '../hints.js';

/** A larger block is streamed on this thread instead of being unpacked whole on another. */
const MAX_PARALLEL_BLOCK = 64 * 2 ** 20;
const MAX_READ_AHEAD = 192 * 2 ** 20;
const MIN_SIZE_FOR_SYSTEM = 4 * 2 ** 20;
const MAX_RATIO = 2 ** 21 / 6;
/** A byte of xz takes several times as long as a byte of zstd. */
const COST = 6;

export async function* unxz(source: ByteSource, file: FileContext): AsyncGenerator<Buffer> {
  yield* unpackBlocks(source, indexOf(source, file).blocks, file);
}

/** Undefined where the system's xz is not worth starting, or does not do the whole job. */
export async function unxzAtOnce(
  source: ByteSource,
  file: FileContext,
  isWanted: (head: Buffer) => boolean,
): Promise<Opened | undefined> {
  const { blocks, size } = indexOf(source, file);
  if (size < MIN_SIZE_FOR_SYSTEM || size > LIMITS.spooled.max) return undefined;
  const { readBlockHeader, unpackXzBlock } = await import('../../bytes/xz-block.js');
  const isWorthIt = unlessDamaged(() => {
    // What only the system's xz could read must not pass on some machines and fail on others.
    for (const block of blocks) readBlockHeader(dataOf(block, source), block);
    const first = blocks.find((block) => block.size > 0)!;
    const [head] = unpackXzBlock(dataOf(first, source), first);
    return head && isWanted(head.subarray(0, HEAD_SIZE));
  });
  if (!isWorthIt) return undefined;
  return (await import('../../bytes/system-xz.js')).unpackWithSystemXz(source, size, file.jobs);
}

function indexOf(source: ByteSource, file: FileContext): { blocks: XzBlock[]; size: number } {
  const blocks = readXzBlocks(source);
  if (blocks.some(({ size, unpaddedSize }) => size > MAX_RATIO * unpaddedSize))
    throw corrupt('its xz data has a damaged index');
  const size = sum(blocks, (block) => block.size);
  file.foresee(size);
  return { blocks, size };
}

function dataOf(block: XzBlock, source: ByteSource): ByteSource {
  return source.slice(block.offset, alignUp(block.unpaddedSize, 4));
}

/** Unpacks blocks ahead on all threads, and gives them in order. */
async function* unpackBlocks(source: ByteSource, blocks: XzBlock[], file: FileContext): AsyncGenerator<Buffer> {
  const ahead: Promise<Uint8Array>[] = [];
  let aheadSize = 0;
  const next = async (): Promise<Buffer> => {
    const bytes = asBuffer(await ahead.shift()!);
    aheadSize -= bytes.length;
    return bytes;
  };
  try {
    for (const block of blocks) {
      if (block.size > MAX_PARALLEL_BLOCK) {
        while (ahead.length > 0) yield await next();
        yield* streamBlock(source, block);
        continue;
      }
      while (ahead.length >= 2 * file.jobs || (ahead.length > 0 && aheadSize + block.size > MAX_READ_AHEAD))
        yield await next();
      const unpacking = file.run(xzBlockTask, dataOf(block, source), block, COST * block.size);
      // Its failure is thrown when its turn comes.
      unpacking.catch(() => {});
      ahead.push(unpacking);
      aheadSize += block.size;
    }
    while (ahead.length > 0) yield await next();
  } finally {
    await Promise.allSettled(ahead);
  }
}

export const xzBlockTask: Task<XzBlock, Uint8Array> = {
  name: 'xz-block',
  async run(data, block) {
    const output = new Uint8Array(block.size);
    let size = 0;
    for await (const chunk of chunksOf(data, block)) {
      output.set(chunk, size);
      size += chunk.length;
    }
    return output;
  },
};

/** Unpacks one block of an xz file on this thread. */
export async function* streamBlock(source: ByteSource, block: XzBlock): AsyncGenerator<Buffer> {
  for await (const chunk of chunksOf(dataOf(block, source), block)) yield Buffer.from(chunk);
}

/** The decoder reuses its memory, so a chunk is valid only until the next is asked for. */
async function* chunksOf(data: ByteSource, block: XzBlock): AsyncGenerator<Buffer> {
  const { unpackXzBlock } = await import('../../bytes/xz-block.js');
  for (const chunk of unpackXzBlock(data, block)) {
    yield chunk;
    await breathe();
  }
}
