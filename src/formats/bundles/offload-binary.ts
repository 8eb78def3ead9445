// LLVM OffloadBinary, little-endian (llvm/Object/OffloadBinary.h). Offsets count from the magic.
//   header:  magic[4]  version:u32  totalSize:u64  entryOffset:u64  entrySize:u64 (version 2: entryCount)
//   entry:   imageKind:u16  offloadKind:u16  flags:u32  stringOffset:u64  stringCount:u64  imageOffset:u64  imageSize:u64
//   string:  keyOffset:u64  valueOffset:u64  (version 2: valueSize:u64)
import { Cursor } from '../../bytes/cursor.js';
import { alignUp, cString, hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, unsupported } from '../../bytes/format-error.js';
import type { ByteSource } from '../../bytes/source.js';
import { normaliseTarget, parseTarget } from '../../targets/target.js';
import { type BundleReader, bundleTask, Contents, type EntryLabel } from './contents.js';
import { addFatbin, FATBIN_MAGIC } from './fatbin.js';

const MAGIC = '\x10\xff\x10\xad';
const HEADER_SIZE = 32;
const ENTRY_SIZE = 40;
const IMAGE_PTX = 5;
const METADATA_ONLY = 1;
const MAX_STRINGS = 256;
// HIP changed from 3 to 4 with no new version.
const OFFLOAD_KINDS: Record<number, string> = { 1: 'openmp', 2: 'cuda', 3: 'hip', 4: 'hip', 8: 'sycl', 16: 'openacc' };

interface Structure {
  version: number;
  entries: { label: EntryLabel; isPtx: boolean; offset: number; size: number }[];
  end: number;
}

export const offloadBinary: BundleReader = {
  format: 'offload-binary',
  magic: MAGIC,
  declaredSize: (head) => (head.length < HEADER_SIZE ? undefined : readHeader(head).totalSize),
  measure(source) {
    const { version, end } = readLayout(source);
    const isUnpadded = Number(readHeader(source.read(0, HEADER_SIZE)).totalSize) === end;
    const size = isUnpadded ? end : Math.min(alignUp(end, 8), source.size);
    return { size, version, decode: (file) => file.run(offloadBinaryTask, source.slice(0, size), undefined, size / 8) };
  },
};

export const offloadBinaryTask = bundleTask('offload-binary', (contents, source) =>
  addImages(contents, source, { binaries: 0 }).catch((error: unknown) => contents.fail(error)),
);

/** Entries may share bytes, so nested binaries are counted in all rather than by depth. */
async function addImages(contents: Contents, source: ByteSource, seen: { binaries: number }): Promise<void> {
  checkLimit('entries', ++seen.binaries);
  for (const { label, isPtx, offset, size } of readLayout(source).entries) {
    const image = source.slice(offset, size);
    const head = image.peek(0, 4);
    if (hasMagic(head, MAGIC)) await addImages(contents, image, seen);
    else if (hasMagic(head, FATBIN_MAGIC)) await addFatbin(contents, image);
    else if (isPtx) contents.add(image, { ...label, target: label.target?.replace('sm_', 'compute_') }, 'ptx');
    else contents.add(image, label);
  }
}

function readHeader(bytes: Buffer): { version: number; totalSize: bigint; tableOffset: number; entryCount: number } {
  const cursor = new Cursor(bytes).skip(MAGIC.length);
  return { version: cursor.u32(), totalSize: cursor.exactU64(), tableOffset: cursor.u64(), entryCount: cursor.u64() };
}

function readLayout(source: ByteSource): Structure {
  const { version, tableOffset, entryCount } = readHeader(source.read(0, HEADER_SIZE, 'its header'));
  if (version !== 1 && version !== 2) throw unsupported(`OffloadBinary version ${version}; 1 and 2 are known`);
  const layout: Structure = { version, entries: [], end: HEADER_SIZE };
  const claim = (offset: number, size: number, what: string): void => {
    source.check(offset, size, what);
    if (size > 0 && offset < HEADER_SIZE) throw corrupt(`${what} starts inside its header`, offset);
    layout.end = Math.max(layout.end, offset + size);
  };
  const text = (offset: number, size?: number): string => {
    const value = cString(source.peek(offset, Math.min(size ?? Infinity, 4096)));
    claim(offset, size ?? Math.min(value.length + 1, Math.max(1, source.size - offset)), 'a string');
    return value;
  };

  const [count, stride] = version === 1 ? [1, 16] : [entryCount, 24];
  claim(tableOffset, count * ENTRY_SIZE, 'its entry table');
  checkLimit('entries', count);
  for (let index = 0; index < count; index++) {
    const cursor = new Cursor(source.read(tableOffset + index * ENTRY_SIZE, ENTRY_SIZE));
    const entry = { imageKind: cursor.u16(), offloadKind: cursor.u16(), flags: cursor.u32() };
    const stringsOffset = cursor.u64();
    const stringCount = cursor.u64();
    const offset = cursor.u64();
    const size = cursor.u64();
    claim(stringsOffset, stringCount * stride, 'its string table');
    const strings = new Map<string, string>();
    const records = new Cursor(source.peek(stringsOffset, Math.min(stringCount, MAX_STRINGS) * stride));
    while (records.remaining > 0) {
      const key = text(records.u64());
      strings.set(key, text(records.u64(), version === 1 ? undefined : records.u64()));
    }
    if (version === 2 && entry.flags & METADATA_ONLY) continue;

    claim(offset, size, 'its image');
    const arch = strings.get('arch') ?? '';
    const target = parseTarget(arch) ? normaliseTarget(arch) : undefined;
    const label = { target, triple: strings.get('triple'), offloadKind: OFFLOAD_KINDS[entry.offloadKind] };
    layout.entries.push({ label, isPtx: entry.imageKind === IMAGE_PTX, offset, size });
  }
  return layout;
}
