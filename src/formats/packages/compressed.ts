import { hasMagic } from '../../bytes/fields.js';
import type { ByteSource } from '../../bytes/source.js';
import { spool } from '../../bytes/spool.js';
import { StreamReader } from '../../bytes/stream.js';
import { XZ_MAGIC } from '../../bytes/xz-index.js';
import { gunzip } from '../../bytes/zlib.js';
import { isZstd } from '../../bytes/zstd-frames.js';
import { unzstd } from '../../bytes/zstd.js';
import { baseName } from '../../util/paths.js';
import { type FileContext, type Format, HEAD_SIZE } from '../format.js';
import { cpio, cpioMembers } from './cpio.js';
import { storedMember } from './members.js';
import { tar, tarMembers } from './tar.js';
import { unxz } from './xz.js';

interface Method {
  matches(head: Buffer): boolean;
  unpack(source: ByteSource, file: FileContext): AsyncIterable<Buffer>;
}

const METHODS: Method[] = [
  { matches: (head) => hasMagic(head, '\x1f\x8b\x08'), unpack: gunzip },
  { matches: (head) => hasMagic(head, XZ_MAGIC), unpack: unxz },
  { matches: isZstd, unpack: unzstd },
];

/** A compressed tar or cpio archive is one package, read in one pass. Any other binary is its only member. */
export const compressed: Format = {
  kind: 'package',
  matches: (head) => METHODS.some((method) => method.matches(head)),
  async read(source, file) {
    const stream = new StreamReader(decompress(source, file)!);
    try {
      const head = await stream.peek(HEAD_SIZE);
      if (tar.matches(head, file.record.path)) return await file.enter(tarMembers(stream, file));
      if (cpio.matches(head, '')) return await file.enter(cpioMembers(stream));
      const name = baseName(file.record.path).replace(/(?<=.)\.(gz|xz|zstd?)$/, '');
      if (!file.recognises(head, name)) return 'foreign';
      const unpacked = await spool(stream.chunks());
      try {
        if (!file.recognises(head, name, unpacked.source)) return 'foreign';
        return await file.enter([storedMember(name, unpacked.source)]);
      } finally {
        unpacked.close();
      }
    } finally {
      await stream.close();
    }
  },
};

/** Undefined if the source is in none of the methods. */
export function decompress(source: ByteSource, file: FileContext): AsyncIterable<Buffer> | undefined {
  const head = source.peek(0, 8);
  const method = METHODS.find((each) => each.matches(head));
  return method && metered(method.unpack(source, file), file);
}

async function* metered(chunks: AsyncIterable<Buffer>, file: FileContext): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    file.spend(chunk.length);
    yield chunk;
  }
}
