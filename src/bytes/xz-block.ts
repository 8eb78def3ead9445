// Drives xz-decompress's WebAssembly directly. Its stream class holds a global lock, so xz inside xz would
// deadlock, and it never ends on cut input. Each block is wrapped as a stream of its own, which lets blocks run in
// parallel and lets us take over the SHA-256 check that the decoder lacks.
import wasm from 'inline:xz-wasm';
import { createHash } from '../util/hash.js';
import { Cursor } from './cursor.js';
import { checkLimit, corrupt, FormatError, unsupported } from './format-error.js';
import { type ByteSource, CHUNK_SIZE } from './source.js';
import { CHECKS, streamEnd, streamHeader, withCrc, type XzBlock } from './xz-index.js';

const LZMA2 = 0x21;
const SHA256_SIZE = 32;
const [OK, STREAM_END] = [0, 1];
/** The u32 fields at the start of a decoder context. */
const [BUFFER_SIZE, INPUT, INPUT_POSITION, INPUT_SIZE, OUTPUT, OUTPUT_POSITION] = [0, 1, 2, 3, 4, 5];

interface Decoder {
  memory: WebAssembly.Memory;
  create_context(): number;
  destroy_context(context: number): void;
  supply_input(context: number, length: number): void;
  get_next_output(context: number): number;
}

let compiled: WebAssembly.Module | undefined;
const idle: Decoder[] = [];

/** `data` is the block with its padding and check. Each chunk is valid only until the next is asked for. */
export function* unpackXzBlock(data: ByteSource, block: XzBlock): Generator<Buffer> {
  const hash = block.check === CHECKS.sha256 ? createHash('sha256') : undefined;
  const [check, left] = hash ? [CHECKS.none, SHA256_SIZE] : [block.check, 0];
  const header = readBlockHeader(data, block);
  const body = data.slice(header.length, data.size - header.length - left, 'an xz block');
  const stream = (function* () {
    yield* [streamHeader(check), header];
    yield* body.chunks();
    yield streamEnd(block.unpaddedSize - left, block.size, check);
  })();

  let size = 0;
  for (const chunk of decode(stream)) {
    if ((size += chunk.length) > block.size) throw corrupt('its xz data does not decode');
    hash?.update(chunk);
    yield chunk;
  }
  if (hash && !hash.digest().equals(data.read(data.size - left, left))) throw corrupt('its xz data fails its checksum');
}

/** The header, with its dictionary cut down to the block's size so that the decoder allocates no more. */
export function readBlockHeader(data: ByteSource, block: XzBlock): Buffer {
  const stored = data.read(0, (data.read(0, 1, 'an xz block')[0]! + 1) * 4, 'an xz block header');
  const header = Buffer.from(stored.subarray(0, -4));
  if (header.length === 0 || !withCrc(header).equals(stored)) throw corrupt('its xz data has a damaged block header');
  const flags = header[1]!;
  const numbers = new Cursor(header).seek(2);
  for (const optionalSize of [0x40, 0x80]) if (flags & optionalSize) numbers.uleb128();
  if ((flags & 3) !== 0 || numbers.uleb128() !== LZMA2) throw unsupported('an xz filter other than LZMA2, such as BCJ');
  numbers.uleb128();

  const dictionarySize = (code: number): number => (2 + (code % 2)) * 2 ** (Math.floor(code / 2) + 11);
  let code = header[numbers.offset] ?? 0;
  while (code > 0 && dictionarySize(code - 1) >= Math.max(block.size, CHUNK_SIZE)) code--;
  checkLimit('dictionary', dictionarySize(code));
  header[numbers.offset] = code;
  return withCrc(header);
}

/**
 * The first bytes that a stream in the old .lzma format holds, or none if it has fewer or is damaged there.
 * Its header is  properties:u8  dictionarySize:u32  size:u64, and what follows is coded as an LZMA2 chunk is.
 */
export function startOfLzma(source: ByteSource, length: number): Buffer {
  const data = Buffer.alloc(4 * length);
  source.peek(13, data.length).copy(data);
  const chunk = Buffer.from([0xe0, 0, 0, 0, 0, source.read(0, 1)[0]!]);
  chunk.writeUInt16BE(length - 1, 1);
  chunk.writeUInt16BE(data.length - 1, 3);
  const header = withCrc(Buffer.from([2, 0, LZMA2, 1, 8, 0, 0, 0]));
  try {
    // The decoder gives the chunk's bytes before it finds that the stream goes on.
    const [start] = decode([Buffer.concat([streamHeader(CHECKS.none), header, chunk, data])].values());
    return Buffer.from(start ?? []);
  } catch (error) {
    if (error instanceof FormatError) return Buffer.alloc(0);
    throw error;
  }
}

function* decode(stream: Iterator<Buffer>): Generator<Buffer> {
  compiled ??= new WebAssembly.Module(Buffer.from(wasm, 'base64'));
  const decoder = idle.pop() ?? (new WebAssembly.Instance(compiled).exports as unknown as Decoder);
  const context = decoder.create_context();
  // Views are made anew after each call, since the memory may have grown.
  const fields = (): Uint32Array => new Uint32Array(decoder.memory.buffer, context, 6);
  let input: Buffer = Buffer.alloc(0);

  for (let status = OK; status !== STREAM_END;) {
    if (fields()[INPUT_POSITION] === fields()[INPUT_SIZE]) {
      if (input.length === 0) input = (stream.next().value as Buffer | undefined) ?? input;
      const piece = input.subarray(0, fields()[BUFFER_SIZE]);
      input = input.subarray(piece.length);
      new Uint8Array(decoder.memory.buffer).set(piece, fields()[INPUT]);
      decoder.supply_input(context, piece.length);
    }
    const starved = fields()[INPUT_SIZE] === 0;
    status = decoder.get_next_output(context);
    const length = fields()[OUTPUT_POSITION]!;
    if (length > 0) yield Buffer.from(decoder.memory.buffer, fields()[OUTPUT], length);
    if (status > STREAM_END || (status === OK && starved && length === 0)) {
      throw corrupt('its xz data does not decode or fails its checksum');
    }
    fields()[OUTPUT_POSITION] = 0;
  }
  decoder.destroy_context(context);
  idle.push(decoder);
}
