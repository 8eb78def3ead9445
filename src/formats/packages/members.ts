import { checkLimit, corrupt } from '../../bytes/format-error.js';
import { ByteSource } from '../../bytes/source.js';
import { spool } from '../../bytes/spool.js';
import type { StreamReader } from '../../bytes/stream.js';
import { HEAD_SIZE, type Member } from '../format.js';

/** A member whose bytes can be read where they lie. */
export function storedMember(name: string, source: ByteSource): Member {
  return {
    type: 'file',
    name,
    size: source.size,
    head: () => source.peek(0, HEAD_SIZE),
    open: () => ({ source, close() {} }),
  };
}

export function emptyMember(name: string): Member {
  return storedMember(name, ByteSource.ofBytes(Buffer.alloc(0)));
}

/** A member that is the next `size` bytes of an archive. */
export function nextMember(name: string, size: number, stream: StreamReader): Member {
  const source = stream.window(size);
  if (source) return storedMember(name, source);
  checkLimit('unpacked', stream.position + size);
  return streamedMember(name, size, stream);
}

export function streamedMember(name: string, size: number, stream: StreamReader): Member {
  return {
    type: 'file',
    name,
    size,
    sequential: true,
    async head() {
      const head = await stream.peek(Math.min(size, HEAD_SIZE));
      if (head.length < Math.min(size, HEAD_SIZE)) throw corrupt('it is cut short in a member');
      return head;
    },
    open: () => spool(stream.chunks(size), size),
  };
}
