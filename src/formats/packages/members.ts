import type { ByteSource } from '../../bytes/source.js';
import { spool } from '../../bytes/spool.js';
import type { StreamReader } from '../../bytes/stream.js';
import { HEAD_SIZE, type Member } from '../format.js';

/** A member whose bytes can be read where they lie. */
export function storedMember(name: string, source: ByteSource): Member {
  return { name, size: source.size, head: () => source.peek(0, HEAD_SIZE), open: () => ({ source, close() {} }) };
}

/** A member that is the next `size` bytes of a stream. */
export function streamedMember(name: string, size: number, stream: StreamReader): Member {
  return {
    name,
    size,
    sequential: true,
    head: () => stream.peek(Math.min(size, HEAD_SIZE)),
    open: () => spool(stream.chunks(size), size),
  };
}
