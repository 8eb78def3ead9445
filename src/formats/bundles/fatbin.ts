// NVIDIA fatbin, little-endian. It has no public specification; this follows nvcc 13 and cuobjdump.
// A container is a header and a run of entries, each with a header of its own size and a payload.
import { Cursor } from '../../bytes/cursor.js';
import { cString, hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, unsupported } from '../../bytes/format-error.js';
import { unpackLz4Block } from '../../bytes/lz4.js';
import { skipZeros } from '../../bytes/search.js';
import { ByteSource } from '../../bytes/source.js';
import type { Opened } from '../../bytes/spool.js';
import { spoolZstd } from '../../bytes/zstd.js';
import { byText, sum } from '../../util/collections.js';
import type { Declared } from '../images/image.js';
import { type BundleReader, bundleTask, Contents } from './contents.js';

export const FATBIN_MAGIC = '\x50\xed\x55\xba';
const HEADER_SIZE = 16;
const MIN_ENTRY_HEADER = 48;
/** Older toolkits end an entry's header before its uncompressed size. */
const FULL_ENTRY_HEADER = 64;
const ENTRY_MARK = 0x0101;
const ENTRY_MARK_SIZE = 2;
const MAX_NAME_LENGTH = 4096;
const FLAGS = { lz4: 0x2000, zstd: 0x8000, obfuscated: 0x10000, a: 0x100000, f: 0x200000 };
const KINDS = new Map<number, { prefix: string; type?: Declared }>([
  [1, { prefix: 'compute', type: 'ptx' }],
  [2, { prefix: 'sm' }],
  [8, { prefix: 'lto', type: 'lto-ir' }],
  [0x80, { prefix: 'tile', type: 'tile-ir' }],
]);

interface FatbinEntry {
  kind: number;
  sm: number;
  flags: number;
  /** Where the payload starts. */
  offset: number;
  headerSize: number;
  /** For PTX, the version of its ISA. */
  minor: number;
  major: number;
  payloadSize: number;
  compressedSize: number;
  uncompressedSize: number;
  /** The paths of its source files, with spaces between them. */
  name: ByteSource | undefined;
}

export const fatbin: BundleReader = {
  format: 'fatbin',
  magic: FATBIN_MAGIC,
  declaredSize(head) {
    if (head.length < HEADER_SIZE) return undefined;
    const { headerSize, entriesSize } = readHeader(head);
    return BigInt(headerSize) + entriesSize;
  },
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

export const fatbinTask = bundleTask('fatbin', addFatbin);

export async function addFatbin(contents: Contents, source: ByteSource): Promise<void> {
  for (const entry of readEntries(source).entries) {
    let payload: Opened | undefined;
    try {
      const kind = KINDS.get(entry.kind);
      if (!kind) throw unsupported(`fatbin entry kind ${entry.kind}; PTX, cubins, LTO-IR and Tile IR are known`);
      if (entry.sm < 10 || entry.sm > 999) throw corrupt(`an entry names no processor: its SM number is ${entry.sm}`);
      if (entry.flags & FLAGS.obfuscated && kind.type !== 'lto-ir') throw unsupported('an obfuscated fatbin entry');
      const stored = source.slice(entry.offset, entry.payloadSize);
      payload = kind.type === 'lto-ir' ? undefined : await unpack(stored, entry);
      if (entry.name) contents.addSources(cString(entry.name.peek(0, MAX_NAME_LENGTH)).split(/(?<=\.\w+) /));
      const bytes = payload?.source ?? stored;
      const label = {
        target: targetOf(entry),
        triple: 'nvptx64-nvidia-cuda',
        offloadKind: 'cuda',
        storedSize: entry.headerSize + entry.payloadSize,
        isZstd: compressionOf(entry) === 'zstd' || undefined,
        ptxVersion: kind.type === 'ptx' && entry.major > 0 ? `${entry.major}.${entry.minor}` : undefined,
      };
      contents.add(kind.type === 'ptx' ? withoutPadding(bytes) : bytes, label, kind.type);
    } catch (error) {
      contents.fail(error);
    } finally {
      payload?.close();
    }
  }
}

/** By target, the stored bytes of the entries of fatbins that lie back to back. Their payloads are not read. */
export function storedSizesIn(source: ByteSource): { target: string; size: number }[] {
  const sizes = new Map<string, number>();
  for (let at = skipZeros(source, 0); hasMagic(source.peek(at, FATBIN_MAGIC.length), FATBIN_MAGIC);) {
    const { entries, end } = readEntries(source.slice(at));
    for (const entry of entries.filter(({ kind }) => KINDS.has(kind)))
      sizes.set(targetOf(entry), (sizes.get(targetOf(entry)) ?? 0) + entry.headerSize + entry.payloadSize);
    at = skipZeros(source, at + end);
  }
  return [...sizes].map(([target, size]) => ({ target, size })).sort((a, b) => byText(a.target, b.target));
}

/** The number of a Tile IR entry says nothing of the GPUs that it can be compiled for. */
function targetOf({ kind, sm, flags }: FatbinEntry): string {
  const { prefix, type } = KINDS.get(kind)!;
  return type === 'tile-ir' ? type : `${prefix}_${sm}${flags & FLAGS.a ? 'a' : flags & FLAGS.f ? 'f' : ''}`;
}

/** Follows the entries for as long as they go on, whatever size the container declares. */
function readEntries(source: ByteSource): { entries: FatbinEntry[]; end: number } {
  const { version, headerSize, entriesSize } = readHeader(source.read(0, HEADER_SIZE, 'its header'));
  if (version !== 1) throw unsupported(`fatbin version ${version}; only 1 is known`);
  if (headerSize < HEADER_SIZE || headerSize > source.size)
    throw corrupt(`its header size is ${headerSize}`, headerSize, HEADER_SIZE);
  const declaredEnd = headerSize + Number(entriesSize);

  const entries: FatbinEntry[] = [];
  for (let at = headerSize; ;) {
    const start = source.peek(at, 4);
    const isOther = start.length < 4 || start.readUInt32LE(0) === 0 || hasMagic(start, FATBIN_MAGIC);
    if (isOther || (at >= declaredEnd && start.readUInt16LE(2) !== ENTRY_MARK)) return { entries, end: at };
    const entry = readEntry(source, at);
    source.check(entry.offset, entry.payloadSize, 'an entry');
    checkLimit('entries', entries.push(entry));
    at = entry.offset + entry.payloadSize;
  }
}

function readHeader(bytes: Buffer): { version: number; headerSize: number; entriesSize: bigint } {
  const cursor = new Cursor(bytes).skip(FATBIN_MAGIC.length);
  return { version: cursor.u16(), headerSize: cursor.u16(), entriesSize: cursor.exactU64() };
}

function readEntry(source: ByteSource, at: number): FatbinEntry {
  const start = new Cursor(source.read(at, 8, 'an entry header'));
  const kind = start.u16();
  const headerSize = start.skip(ENTRY_MARK_SIZE).u32();
  if (headerSize < MIN_ENTRY_HEADER) throw corrupt(`an entry's header size is ${headerSize}`, headerSize);
  const header = source.read(at, Math.min(headerSize, FULL_ENTRY_HEADER), 'an entry header');
  const cursor = new Cursor(header).seek(start.offset);
  const { nameOffset, nameLength, ...fields } = {
    payloadSize: cursor.u64(),
    compressedSize: cursor.u32(),
    optionsOffset: cursor.u32(),
    minor: cursor.u16(),
    major: cursor.u16(),
    sm: cursor.u32(),
    nameOffset: cursor.u32(),
    nameLength: cursor.u32(),
    flags: cursor.u32(),
    moreFlags: cursor.u32(),
    uncompressedSize: headerSize >= FULL_ENTRY_HEADER ? cursor.skip(8).u64() : 0,
  };
  const hasName = nameLength > 0 && nameOffset + nameLength <= Math.min(headerSize, source.size - at);
  const name = hasName ? source.slice(at + nameOffset, nameLength) : undefined;
  return { ...fields, kind, headerSize, offset: at + headerSize, name };
}

function compressionOf({ flags }: FatbinEntry): 'zstd' | 'lz4' | undefined {
  return flags & FLAGS.zstd ? 'zstd' : flags & FLAGS.lz4 ? 'lz4' : undefined;
}

async function unpack(stored: ByteSource, entry: FatbinEntry): Promise<Opened | undefined> {
  const compression = compressionOf(entry);
  if (!compression) {
    if (entry.compressedSize > 0) throw unsupported('a fatbin compression method other than LZ4 and zstd');
    return undefined;
  }
  const data = stored.read(0, entry.compressedSize, "an entry's compressed data");
  if (compression === 'lz4')
    return { source: ByteSource.ofBytes(unpackLz4Block(data, entry.uncompressedSize)), close() {} };
  return spoolZstd(ByteSource.ofBytes(data), entry.uncompressedSize, "an entry's uncompressed size");
}

function withoutPadding(text: ByteSource): ByteSource {
  const start = Math.max(0, text.size - 64);
  return text.slice(0, start + text.peek(start, 64).findLastIndex((byte) => byte !== 0) + 1);
}
