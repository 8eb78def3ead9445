// AKS2, little-endian (AOTriton, python/aks2.py and v3src/packed_kernel_common.cc):
//   magic[4]  unpackedSize:u32  entryCount:u32  directorySize:u32   one xz stream: the directory, then the images
//   entry: ldsBytes:u32  threads:u32  offset:u32  size:u32  nameLength:u32   name, with its NUL
// An image's offset counts from the directory's end.
import { Cursor } from '../../../bytes/cursor.js';
import { hasMagic } from '../../../bytes/fields.js';
import { checkLimit, corrupt } from '../../../bytes/format-error.js';
import type { ByteSource } from '../../../bytes/source.js';
import { type Opened, spool } from '../../../bytes/spool.js';
import { exactly } from '../../../bytes/stream.js';
import { readXzBlocks } from '../../../bytes/xz-index.js';
import { streamBlock } from '../../packages/xz.js';

export const AKS2_MAGIC = 'AKS2';
const HEADER_SIZE = 16;
const ENTRY = { offset: 8, size: 12, nameLength: 16, name: 20 };

export interface PackHeader {
  unpackedSize: number;
  entryCount: number;
  directorySize: number;
}

export interface PackEntry {
  name: string;
  /** Empty for a configuration that failed to compile. */
  image: ByteSource;
}

export function readPackHeader(source: ByteSource): PackHeader {
  if (!hasMagic(source.peek(0, 4), AKS2_MAGIC)) throw corrupt(`it does not start with ${AKS2_MAGIC}`);
  const cursor = new Cursor(source.read(0, HEADER_SIZE, 'its header')).skip(AKS2_MAGIC.length);
  const unpackedSize = cursor.u32();
  const entryCount = cursor.u32();
  const directorySize = cursor.u32();
  if (directorySize > unpackedSize) {
    throw corrupt(
      `its directory has ${directorySize} bytes of a total of ${unpackedSize}`,
      directorySize,
      unpackedSize,
    );
  }
  if (entryCount * (ENTRY.name + 1) > directorySize) {
    throw corrupt(`its ${entryCount} entries do not fit a directory of ${directorySize} bytes`, entryCount);
  }
  checkLimit('pack-entries', entryCount);
  return { unpackedSize, entryCount, directorySize };
}

/** The directory and the images. */
export function unpack(source: ByteSource, { unpackedSize }: PackHeader): Promise<Opened> {
  return spool(exactly(unxz(source.slice(HEADER_SIZE)), unpackedSize, 'its unpacked size'), unpackedSize);
}

export function readEntries(content: ByteSource, { entryCount, directorySize }: PackHeader): PackEntry[] {
  const [directory, images] = [content.slice(0, directorySize), content.slice(directorySize)];
  const entries: PackEntry[] = [];
  let [at, total] = [0, 0];
  while (entries.length < entryCount) {
    const what = `entry ${entries.length + 1}`;
    const fields = directory.read(at, ENTRY.name, `${what} of its directory`);
    const name = directory.read(at + ENTRY.name, fields.readUInt32LE(ENTRY.nameLength), `the name of ${what}`);
    if (name.at(-1) !== 0) throw corrupt(`the name of ${what} has no end`);
    const image = images.slice(
      fields.readUInt32LE(ENTRY.offset),
      fields.readUInt32LE(ENTRY.size),
      `the image of ${what}`,
    );
    // Entries can share their bytes, and each is read.
    checkLimit('bundle', (total += image.size));
    entries.push({ name: name.toString('utf8', 0, name.length - 1), image });
    at += ENTRY.name + name.length;
  }
  if (at !== directorySize)
    throw corrupt(`its entries fill ${at} bytes of a directory of ${directorySize}`, directorySize, at);
  return entries;
}

/** A pack is one small block, so the work is shared out by pack and not within one. */
async function* unxz(stream: ByteSource): AsyncGenerator<Buffer> {
  for (const block of readXzBlocks(stream)) yield* streamBlock(stream, block);
}
