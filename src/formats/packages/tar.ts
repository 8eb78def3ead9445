import { alignUp, hasMagic } from '../../bytes/fields.js';
import { corrupt, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import type { Chunks } from '../../bytes/spool.js';
import { StreamReader } from '../../bytes/stream.js';

import { quote } from '../../util/words.js';
import type { Format, Member } from '../format.js';
import { storedMember, streamedMember } from './members.js';
import { BLOCK, Feed } from './tar-feed.js';

interface Header {
  name: string;
  size: number;
  type: string | null;
  byteOffset: number;
  pax?: Record<string, string> | null;
}

export const tar: Format = {
  kind: 'package',
  matches: isTar,
  read: (source, file) => file.enter(tarMembers(source.chunks(), source)),
};

/** The oldest format has no magic, only the header's checksum. */
export function isTar(head: Buffer): boolean {
  if (hasMagic(head, 'ustar\0', 257) || hasMagic(head, 'ustar  \0', 257)) return true;
  const checksum =
    head.length < BLOCK ? undefined : /^ *([0-7]{4,7})[ \0]/.exec(head.toString('latin1', 148, 156))?.[1];
  if (checksum === undefined) return false;
  return (
    head.subarray(0, BLOCK).reduce((total, byte, at) => total + (at >= 148 && at < 156 ? 32 : byte), 0) ===
    parseInt(checksum, 8)
  );
}

/** With `whole`, the archive as it lies on disk, members are read in place instead of being spooled. */
export async function* tarMembers(chunks: Chunks, whole?: ByteSource): AsyncGenerator<Member> {
  const parser = (await import('tar-stream')).default.extract({ allowUnknownFormat: true } as object);
  const feed = new Feed(chunks, parser);
  let end = 0;
  let isAfterSparse = false;
  try {
    for await (const entry of parser) {
      const { name, size, type, byteOffset, pax } = entry.header as unknown as Header;
      const stream = new StreamReader(feed.guard(entry));
      isAfterSparse = type === null && size > 0;
      if (isAfterSparse || Object.keys(pax ?? {}).some((key) => key.startsWith('GNU.sparse'))) {
        yield unreadable(pax?.['GNU.sparse.name'] ?? name, size);
      } else if (type === 'file' || type === 'contiguous-file') {
        if (!Number.isSafeInteger(size) || size < 0) throw corrupt(`its member ${quote(name)} has no valid size`);
        yield whole
          ? storedMember(name, whole.slice(byteOffset, size, `its member ${quote(name)}`))
          : streamedMember(name, size, stream);
      }
      // A folder may declare a size. It has no data, and tar-stream never ends its stream.
      if (type !== 'directory') await stream.skip();
      end = alignUp(byteOffset + stream.position, BLOCK);
    }
  } catch (error) {
    // A GNU sparse member can have more header blocks, which tar-stream takes for data. What follows is then not damaged.
    if (isAfterSparse) throw unsupported('sparse tar members, and the rest of it was not read');
    throw feed.explain(error);
  } finally {
    await feed.stop();
  }
  // A cut after a long name's record leaves bytes after the last member too, but not zeros.
  const isEnded = feed.size >= end + BLOCK && feed.zerosAtEnd >= Math.min(2 * BLOCK, feed.size - end);
  if (!isEnded) throw corrupt('it is cut short: the blocks that end a tar archive are missing');
}

function unreadable(name: string, size: number): Member {
  const refuse = (): never => {
    throw unsupported('a sparse or unknown kind of tar member');
  };
  return { name, size: Number.isSafeInteger(size) && size > 0 ? size : 0, head: refuse, open: refuse };
}
