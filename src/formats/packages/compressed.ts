import { hasMagic } from '../../bytes/fields.js';
import type { ByteSource } from '../../bytes/source.js';
import { type Chunks, type Opened, spool } from '../../bytes/spool.js';
import { SourceReader, StreamReader } from '../../bytes/stream.js';
import { XZ_MAGIC } from '../../bytes/xz-index.js';
import { gunzip } from '../../bytes/zlib.js';
import { isZstd, measureZstd } from '../../bytes/zstd-frames.js';
import { unzstd } from '../../bytes/zstd.js';
import { sum } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import { type FileContext, type Format, HEAD_SIZE } from '../format.js';
import { cpio, enterCpio } from './cpio.js';
import { storedMember } from './members.js';
import { enterTar, tar } from './tar.js';
import { unxz, unxzAtOnce } from './xz.js';

interface Method {
  matches(head: Buffer): boolean;
  unpack(source: ByteSource, file: FileContext): AsyncIterable<Buffer>;
  /** The least that it unpacks to, where that can be told without unpacking. */
  minSize?(source: ByteSource): number;
  /** A faster way, which may decline. */
  unpackAtOnce?(source: ByteSource, file: FileContext, isWanted: IsWanted): Promise<Opened | undefined>;
}

/** Whether content that starts like this will be read to its end. */
type IsWanted = (head: Buffer) => boolean;

const METHODS: Method[] = [
  { matches: (head) => hasMagic(head, '\x1f\x8b\x08'), unpack: gunzip },
  { matches: (head) => hasMagic(head, XZ_MAGIC), unpack: unxz, unpackAtOnce: unxzAtOnce },
  {
    matches: isZstd,
    unpack: unzstd,
    minSize: (source) => sum(measureZstd(source).frames, (frame) => frame.minSize),
  },
  // A bzip2 stream starts with a block, or if it is empty with its end.
  {
    matches: (head) => hasMagic(head, 'BZh') && ['1AY&SY', '\x17rE8P\x90'].some((magic) => hasMagic(head, magic, 4)),
    unpack: bunzip,
  },
];

/** A compressed tar or cpio archive is one package, read in one pass. Any other binary is its only member. */
export const compressed: Format = {
  kind: 'package',
  matches: (head) => METHODS.some((method) => method.matches(head)),
  async read(source, file) {
    const { path } = file.record;
    const name = baseName(path).replace(/(?<=.)\.(gz|xz|zstd?|bz2)$/, '');
    const isWanted: IsWanted = (head) => tar.matches(head, path) || file.recognises(head, name);
    return decompress(source, file, isWanted, async ({ stream, whole, again }) => {
      const head = await stream.peek(HEAD_SIZE);
      if (tar.matches(head, path)) return enterTar(file, stream, again);
      if (cpio.matches(head, '')) return enterCpio(file, stream, again);
      if (!isWanted(head)) return 'foreign';
      const unpacked = whole ? { source: whole, close() {} } : await spool(stream.chunks());
      try {
        if (!file.recognises(head, name, unpacked.source)) return 'foreign';
        return await file.enter([storedMember(name, unpacked.source)]);
      } finally {
        unpacked.close();
      }
    });
  },
};

interface Content {
  stream: StreamReader;
  /** Present if all was unpacked at once. */
  whole: ByteSource | undefined;
  /** The content once more from its start. Reading it spends nothing of the limit on unpacked bytes. */
  again: () => Chunks;
}

/** Lends `use` the content of a source that `compressed` matches. */
export async function decompress<Result>(
  source: ByteSource,
  file: FileContext,
  isWanted: IsWanted,
  use: (content: Content) => Promise<Result>,
): Promise<Result> {
  const start = source.peek(0, HEAD_SIZE);
  const method = METHODS.find((each) => each.matches(start))!;
  const whole = await method.unpackAtOnce?.(source, file, isWanted);
  let spent = 0;
  const metered = async function* (): AsyncGenerator<Buffer> {
    for await (const chunk of method.unpack(source, file)) {
      file.spend(chunk.length);
      spent += chunk.length;
      yield chunk;
    }
  };
  const stream = whole ? new SourceReader(whole.source) : new StreamReader(metered());
  try {
    if (whole) file.spend(whole.source.size);
    else if (method.minSize && isWanted(await stream.peek(HEAD_SIZE))) file.foresee(method.minSize(source) - spent);
    return await use({
      stream,
      whole: whole?.source,
      again: () => whole?.source.chunks() ?? method.unpack(source, file),
    });
  } finally {
    await stream.close();
    whole?.close();
  }
}

/** Few builds hold bzip2, so its decoder is loaded late. */
export async function* bunzip(source: ByteSource): AsyncGenerator<Buffer> {
  yield* (await import('../../bytes/bzip2.js')).bunzip(source);
}
