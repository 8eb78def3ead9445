// zstd for a Node that has none of its own.
import { decompress, Decompress } from 'fzstd';
import xxhash from 'xxhash-wasm';
import { corrupt } from './format-error.js';
import { ByteSource } from './source.js';
import { breathe } from './stream.js';
import { type Frame, narrowedHeader } from './zstd-frames.js';

/** fzstd's streaming class moves its whole window for each block, so a frame not far above its window goes in one piece. */
const ONE_PIECE_WINDOWS = 8;
const MAX_ONE_PIECE = 2 ** 30;
const hashing = xxhash();

export async function* unpackInScript(data: ByteSource, frame: Frame): AsyncGenerator<Buffer> {
  // fzstd ignores the frame checksum: the low 32 bits of the content's XXH64.
  const hash = frame.checksum ? (await hashing).create64() : undefined;
  const onePiece = Math.min(ONE_PIECE_WINDOWS * frame.window, MAX_ONE_PIECE);
  const isSmall = frame.contentSize !== undefined && frame.contentSize <= onePiece && data.size < MAX_ONE_PIECE / 2;
  const bytes = isSmall && data.read(0, data.size);
  // The last chunk is kept back from a frame that fails its checksum, as node:zlib does.
  let last: Buffer | undefined;
  for (const piece of bytes ? [guarded(() => decompress(bytes))] : inBlocks(data, frame)) {
    for (const chunk of ByteSource.ofBytes(piece).chunks()) {
      if (last) yield last;
      last = chunk;
      hash?.update(chunk);
    }
    await breathe();
  }
  if (hash && Number(hash.digest() & 0xffffffffn) !== data.read(data.size - 4, 4).readUInt32LE(0)) throw undecodable();
  if (last) yield last;
}

function* inBlocks(data: ByteSource, frame: Frame): Generator<Uint8Array> {
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => blocks.push(block));
  // Small steps, because each four bytes of input can become a whole block.
  for (let at = 0; at < data.size; at += 2048) {
    const bytes = Uint8Array.from(data.peek(at, 2048));
    if (at === 0) bytes.set(narrowedHeader(data, frame));
    guarded(() => decoder.push(bytes, at + 2048 >= data.size));
    yield* blocks.splice(0);
  }
}

function guarded<T>(decode: () => T): T {
  try {
    return decode();
  } catch {
    throw undecodable();
  }
}

/** In the words that node:zlib's errors get, so that every Node gives the same report. */
function undecodable(): Error {
  return corrupt('its zstd data does not decode or fails its checksum');
}
