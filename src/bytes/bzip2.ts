// seek-bzip's own loop writes a whole file before it returns, and accepts one that is cut between two blocks.
// So this drives its decoder a block at a time, and package.json pins its version.
import Bunzip from 'seek-bzip';
import { hasMagic } from './fields.js';
import { corrupt, unsupported } from './format-error.js';
import { skipZeros } from './search.js';
import { type ByteSource, CHUNK_SIZE } from './source.js';
import { breathe } from './stream.js';

/** Unpacks a source that holds bzip2 streams, as parallel compressors write several, and at most zero padding. */
export async function* bunzip(source: ByteSource): AsyncGenerator<Buffer> {
  const [input, output] = [new BzipInput(source), new Output()];
  try {
    do {
      const decoder = new Bunzip(input, output);
      while (decoder._init_block()) {
        decoder._read_bunzip();
        yield output.take();
        await breathe();
      }
      if (decoder.reader.read(32) >>> 0 !== decoder.streamCRC) throw damaged();
    } while (hasMagic(source.peek(input.position, 3), 'BZh'));
  } catch (error) {
    if (!(error instanceof Error && 'errorCode' in error)) throw error;
    throw error.errorCode === Bunzip.Err.OBSOLETE_INPUT
      ? unsupported('the randomised blocks of early bzip2')
      : damaged();
  }
  if (skipZeros(source, input.position) < source.size)
    throw corrupt(`stray bytes follow its bzip2 data, at offset ${input.position}`);
}

function damaged(): Error {
  return corrupt('its bzip2 data does not decode or fails its checksum');
}

class BzipInput {
  private chunk: Buffer = Buffer.alloc(0);
  private chunkStart = 0;
  private at = 0;

  constructor(private readonly source: ByteSource) {}

  get position(): number {
    return this.chunkStart + this.at;
  }

  readByte(): number {
    if (this.at === this.chunk.length) {
      [this.chunkStart, this.at] = [this.position, 0];
      this.source.markReached(this.chunkStart);
      this.chunk = this.source.peek(this.chunkStart, CHUNK_SIZE);
      if (this.chunk.length === 0) throw corrupt('its bzip2 data is cut short');
    }
    return this.chunk[this.at++]!;
  }

  read(buffer: Buffer, offset: number, length: number): number {
    for (let index = 0; index < length; index++) buffer[offset + index] = this.readByte();
    return length;
  }
}

/** Holds one block, which is at most 46 MB. */
class Output {
  private bytes = Buffer.allocUnsafe(65_536);
  private length = 0;

  writeByte(byte: number): void {
    if (this.length === this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * this.length);
    this.bytes[this.length++] = byte;
  }

  take(): Buffer {
    const block = Buffer.from(this.bytes.subarray(0, this.length));
    this.length = 0;
    return block;
  }
}
