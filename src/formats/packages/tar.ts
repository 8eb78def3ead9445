import { alignUp, hasMagic } from '../../bytes/fields.js';
import { corrupt, FormatError, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import type { Chunks } from '../../bytes/spool.js';
import { breathe, StreamReader } from '../../bytes/stream.js';
import { messageOf } from '../../model/errors.js';
import { quote } from '../../model/words.js';
import type { Format, Member } from '../format.js';
import { storedMember, streamedMember } from './members.js';

const BLOCK = 512;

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
  if (feed.size < end + BLOCK) throw corrupt('it is cut short: the blocks that end a tar archive are missing');
}

function unreadable(name: string, size: number): Member {
  const refuse = (): never => {
    throw unsupported('a sparse or unknown kind of tar member');
  };
  return { name, size: Number.isSafeInteger(size) && size > 0 ? size : 0, head: refuse, open: refuse };
}

interface Parser {
  write(chunk: Buffer): boolean;
  end(chunk: null): unknown;
  destroy(error?: Error): void;
  on(event: 'drain' | 'close' | 'error', listener: () => void): unknown;
}

/** Writes a stream into tar-stream, and tells the stream's own errors from the parser's. */
class Feed {
  size = 0;
  private failure: unknown;
  private closed = false;
  private resume = (): void => {};
  private readonly running: Promise<void>;

  constructor(
    chunks: Chunks,
    private readonly parser: Parser,
  ) {
    parser.on('drain', () => this.resume());
    parser.on('error', () => {});
    parser.on('close', () => {
      this.closed = true;
      this.resume();
    });
    this.running = this.run(chunks);
  }

  async *guard(entry: AsyncIterable<unknown>): AsyncGenerator<Buffer> {
    try {
      yield* entry as AsyncIterable<Buffer>;
    } catch (error) {
      throw this.explain(error);
    }
  }

  explain(error: unknown): unknown {
    if (this.failure) return this.failure;
    if (error instanceof FormatError) return error;
    return corrupt(
      /end of data|destroyed/i.test(messageOf(error)) ? 'its tar data is cut short' : 'a tar header in it is invalid',
    );
  }

  async stop(): Promise<void> {
    this.closed = true;
    this.parser.destroy();
    this.resume();
    await this.running;
  }

  private async run(chunks: Chunks): Promise<void> {
    try {
      for await (const chunk of chunks) {
        if (this.closed) return;
        this.size += chunk.length;
        if (!this.parser.write(chunk)) await new Promise<void>((resolve) => (this.resume = resolve));
        await breathe();
      }
      this.parser.end(null);
    } catch (error) {
      this.failure = error;
      this.parser.destroy(new Error('The input failed.'));
    }
  }
}
