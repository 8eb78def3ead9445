import { corrupt, FormatError } from '../../bytes/format-error.js';
import type { Chunks } from '../../bytes/spool.js';
import { breathe } from '../../bytes/stream.js';
import { messageOf } from '../../util/errors.js';

export const BLOCK = 512;

interface Parser {
  write(chunk: Buffer): boolean;
  end(chunk: null): unknown;
  destroy(error?: Error): void;
  on(event: 'drain' | 'close' | 'error', listener: () => void): unknown;
}

/** Writes a stream into tar-stream, and tells the stream's own errors from the parser's. */
export class Feed {
  size = 0;
  /** Exact up to two blocks, which is what ends an archive. */
  zerosAtEnd = 0;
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
        const tail = chunk.subarray(-2 * BLOCK);
        const last = tail.findLastIndex((byte) => byte !== 0);
        this.zerosAtEnd = last < 0 ? this.zerosAtEnd + tail.length : tail.length - 1 - last;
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
