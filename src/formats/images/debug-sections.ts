// A compressed section (SHF_COMPRESSED) starts with  type:u32  reserved:u32 (64-bit only)  size:word  alignment:word
import zlib from 'node:zlib';
import { Cursor } from '../../bytes/cursor.js';
import { corrupt, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { entryOf } from '../../util/collections.js';
import { type Elf, SHF } from '../elf.js';

const ZLIB = 1;
const MAX_HEADER_SIZE = 24;
/** A name is not worth unpacking more of a section than this. */
const MAX_UNPACKED = 32 * 2 ** 20;

/** Reads small pieces of an image's debug sections. An absent section is empty. */
export class DebugSections {
  private readonly opened = new Map<string, ByteSource | Deflated>();

  constructor(private readonly elf: Elf) {}

  sizeOf(name: string): number {
    return this.open(name).size;
  }

  /** Returns a cursor over up to `length` bytes of the named section. */
  cursor(name: string, offset: number, length: number): Cursor {
    return new Cursor(this.open(name).peek(offset, length), this.elf);
  }

  private open(name: string): ByteSource | Deflated {
    const { elf } = this;
    return entryOf(this.opened, name, () => {
      const section = elf.sections.find((each) => each.name === name);
      if (!section) return elf.source.slice(0, 0);
      const source = elf.window(section);
      if (!(section.flags & SHF.compressed)) return source;
      const header = new Cursor(source.peek(0, MAX_HEADER_SIZE), elf);
      if (header.u32() !== ZLIB) throw unsupported('debug sections that are not compressed with zlib');
      const size = header.seek(elf.wordSize).word();
      return new Deflated(source.slice(header.offset + elf.wordSize), size);
    });
  }
}

/** Inflates only as much of a stream's start as is asked for. */
class Deflated {
  private unpacked: Buffer = Buffer.alloc(0);
  private consumed = 0;

  constructor(
    private readonly stream: ByteSource,
    readonly size: number,
  ) {}

  peek(offset: number, length: number): Buffer {
    const { stream, size } = this;
    const end = Math.min(offset + length, size);
    if (end > MAX_UNPACKED) throw unsupported('debug sections too large to unpack');
    while (this.unpacked.length < end && this.consumed < stream.size) {
      const estimate = Math.ceil((1.1 * end * stream.size) / size) + 1024;
      this.consumed = Math.min(stream.size, Math.max(estimate, 2 * this.consumed));
      this.unpacked = inflateStart(stream.peek(0, this.consumed));
    }
    return this.unpacked.subarray(offset, end);
  }
}

function inflateStart(input: Buffer): Buffer {
  try {
    const finishFlush = zlib.constants.Z_SYNC_FLUSH;
    return zlib.inflateSync(input, { finishFlush, chunkSize: 65_536, maxOutputLength: 2 * MAX_UNPACKED });
  } catch {
    throw corrupt('a debug section does not unpack');
  }
}
