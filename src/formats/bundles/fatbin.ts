// NVIDIA fatbin, little-endian. It has no public specification; this follows nvcc 13 and cuobjdump.
//   container:  magic:u32  version:u16  headerSize:u16  entriesSize:u64
//   entry:      kind:u16  0x0101:u16  headerSize:u32  payloadSize:u64  compressedSize:u32 @16
//               sm:u32 @28  flags:u64 @40  uncompressedSize:u64 @56
import { hasMagic, u64 } from '../../bytes/fields.js';
import { checkLimit, corrupt, unsupported } from '../../bytes/format-error.js';
import { unpackLz4Block } from '../../bytes/lz4.js';
import { ByteSource } from '../../bytes/source.js';
import type { Opened } from '../../bytes/spool.js';
import { spoolZstd } from '../../bytes/zstd.js';
import { sum } from '../../util/collections.js';
import type { Task } from '../format.js';
import type { BundleReader } from './bundle-format.js';
import { Contents, type Decoded } from './contents.js';

export const FATBIN_MAGIC = '\x50\xed\x55\xba';
const HEADER_SIZE = 16;
const MIN_ENTRY_HEADER = 48;
const FLAGS = { lz4: 0x2000, zstd: 0x8000, obfuscated: 0x10000, a: 0x100000, f: 0x200000 };
const KINDS = new Map<number, { prefix: string; type?: 'ptx' | 'lto-ir' }>([
  [1, { prefix: 'compute', type: 'ptx' }],
  [2, { prefix: 'sm' }],
  [8, { prefix: 'lto', type: 'lto-ir' }],
]);

interface Entry {
  kind: number;
  sm: number;
  flags: number;
  offset: number;
  payloadSize: number;
  compressedSize: number;
  uncompressedSize: number;
}

export const fatbin: BundleReader = {
  format: 'fatbin',
  magic: FATBIN_MAGIC,
  declaredSize: (head) =>
    head.length < HEADER_SIZE ? undefined : BigInt(head.readUInt16LE(6)) + head.readBigUInt64LE(8),
  measure(source) {
    const { entries, end } = readEntries(source);
    const cost = sum(entries, (entry) => Math.max(entry.payloadSize / 4, entry.uncompressedSize));
    const cubin = entries.find((entry) => entry.kind === 2 && compressionOf(entry));
    return {
      size: end,
      // nvcc compresses PTX by default, so only cubins show the project's choice.
      compression: cubin && compressionOf(cubin),
      decode: (file) => file.run(fatbinTask, source.slice(0, end), undefined, cost),
    };
  },
};

export const fatbinTask: Task<undefined, Decoded> = {
  name: 'fatbin',
  async run(source, _, options) {
    const contents = new Contents(options);
    await addFatbin(contents, source);
    return contents.finish();
  },
};

export async function addFatbin(contents: Contents, source: ByteSource): Promise<void> {
  for (const entry of readEntries(source).entries) {
    let payload: Opened | undefined;
    try {
      const kind = KINDS.get(entry.kind);
      if (!kind) throw unsupported(`fatbin entry kind ${entry.kind}; 1 (PTX), 2 (cubin) and 8 (LTO-IR) are known`);
      if (entry.sm < 10 || entry.sm > 999) throw corrupt(`an entry names no processor: its SM number is ${entry.sm}`);
      if (entry.flags & FLAGS.obfuscated && kind.type !== 'lto-ir') throw unsupported('an obfuscated fatbin entry');
      const stored = source.slice(entry.offset, entry.payloadSize);
      payload = kind.type === 'lto-ir' ? undefined : await unpack(stored, entry);
      const bytes = payload?.source ?? stored;
      const suffix = entry.flags & FLAGS.a ? 'a' : entry.flags & FLAGS.f ? 'f' : '';
      const label = {
        target: `${kind.prefix}_${entry.sm}${suffix}`,
        triple: 'nvptx64-nvidia-cuda',
        offloadKind: 'cuda',
      };
      contents.add(kind.type === 'ptx' ? withoutPadding(bytes) : bytes, label, kind.type);
    } catch (error) {
      contents.fail(error);
    } finally {
      payload?.close();
    }
  }
}

/** Follows the entries for as long as they go on, whatever size the container declares. */
function readEntries(source: ByteSource): { entries: Entry[]; end: number } {
  const container = source.read(0, HEADER_SIZE, 'its header');
  const version = container.readUInt16LE(4);
  if (version !== 1) throw unsupported(`fatbin version ${version}; only 1 is known`);
  let at = container.readUInt16LE(6);
  if (at < HEADER_SIZE || at > source.size) throw corrupt(`its header size is ${at}`, at, HEADER_SIZE);
  const declaredEnd = at + u64(container, 8);

  const entries: Entry[] = [];
  for (;;) {
    const start = source.peek(at, 4);
    const isOther = start.length < 4 || start.readUInt32LE(0) === 0 || hasMagic(start, FATBIN_MAGIC);
    if (isOther || (at >= declaredEnd && start.readUInt16LE(2) !== 0x0101)) return { entries, end: at };

    const headerSize = source.read(at + 4, 4, 'an entry header').readUInt32LE(0);
    if (headerSize < MIN_ENTRY_HEADER) throw corrupt(`an entry's header size is ${headerSize}`, headerSize);
    const header = source.read(at, Math.min(headerSize, 64), 'an entry header');
    const entry = {
      kind: header.readUInt16LE(0),
      sm: header.readUInt32LE(28),
      flags: header.readUInt32LE(40),
      offset: at + headerSize,
      payloadSize: u64(header, 8),
      compressedSize: header.readUInt32LE(16),
      uncompressedSize: header.length === 64 ? u64(header, 56) : 0,
    };
    source.check(entry.offset, entry.payloadSize, 'an entry');
    checkLimit('entries', entries.push(entry));
    at = entry.offset + entry.payloadSize;
  }
}

function compressionOf({ flags }: Entry): 'zstd' | 'lz4' | undefined {
  return flags & FLAGS.zstd ? 'zstd' : flags & FLAGS.lz4 ? 'lz4' : undefined;
}

async function unpack(stored: ByteSource, entry: Entry): Promise<Opened | undefined> {
  const compression = compressionOf(entry);
  if (!compression) {
    if (entry.compressedSize > 0) throw unsupported('a fatbin compression method other than LZ4 and zstd');
    return undefined;
  }
  const data = stored.slice(0, entry.compressedSize, "an entry's compressed data");
  if (compression === 'zstd') return spoolZstd(data, entry.uncompressedSize, "an entry's uncompressed size");
  return { source: ByteSource.ofBytes(unpackLz4Block(data.read(0, data.size), entry.uncompressedSize)), close() {} };
}

function withoutPadding(text: ByteSource): ByteSource {
  const start = Math.max(0, text.size - 64);
  return text.slice(0, start + text.peek(start, 64).findLastIndex((byte) => byte !== 0) + 1);
}
