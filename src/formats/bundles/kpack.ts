// A kpack archive (rocm-kpack, kpack.py):  magic[4]  version:u32  tocOffset:u64  zeros[48]  data  toc
// The table of contents is MessagePack: `toc` maps "<library>#<wrapper index>" to targets, each with an ordinal.
// Scheme `none` lists each ordinal's range in `blobs`. Scheme `zstd-per-kernel` has a region that holds
// count:u32, then length:u32 and one zstd frame per ordinal.
import { Cursor } from '../../bytes/cursor.js';
import { hasMagic } from '../../bytes/fields.js';
import { checkLimit, corrupt, unsupported } from '../../bytes/format-error.js';
import { decodeMsgpack, isRecord } from '../../bytes/msgpack.js';
import type { ByteSource } from '../../bytes/source.js';
import type { Opened } from '../../bytes/spool.js';
import { spoolZstd } from '../../bytes/zstd.js';
import { normaliseTarget, parseTarget } from '../../targets/target.js';
import { sum } from '../../util/collections.js';
import { quote } from '../../util/words.js';
import type { FileContext, Format } from '../format.js';
import { bundleTask, type Decoded, type Placement, recordBundle, undecodable } from './contents.js';

const MAGIC = 'KPAK';
const HEADER_SIZE = 16;
const TOC = 'its table of contents';

interface ByteRange {
  offset: number;
  size: number;
}

interface KpackUnit {
  compressed: boolean;
  entries: (ByteRange & { target: string; originalSize: number; unlisted: true | undefined })[];
}

/** What all the units of one archive share. */
interface Archive {
  data: ByteSource;
  compressed: boolean;
  /** By ordinal. */
  ranges: ByteRange[];
  /** The loader opens the archive only for these targets. */
  listed: Set<string>;
}

export const kpack: Format = {
  kind: 'kpack',
  // Text can start with the magic too, but does not go on with a small number.
  matches: (head) => hasMagic(head, MAGIC) && hasMagic(head, '\0\0', MAGIC.length + 2),
  async read(source, file) {
    const header = new Cursor(source.read(0, HEADER_SIZE, 'its header')).skip(MAGIC.length);
    const { version, tocOffset } = { version: header.u32(), tocOffset: header.u64() };
    if (version !== 1) throw unsupported(`kpack version ${version}; only 1 is known`);
    const index = decodeMsgpack(source.read(tocOffset, Math.max(1, source.size - tocOffset), TOC), TOC);
    if (!isRecord(index) || !isRecord(index.toc)) throw corrupt(`${TOC} lists no libraries`);

    const data = source.slice(0, tocOffset);
    const scheme = index.compression_scheme ?? 'none';
    if (scheme !== 'none' && scheme !== 'zstd-per-kernel')
      throw unsupported(`the kpack scheme ${quote(JSON.stringify(scheme))}`);
    const ranges = scheme === 'none' ? blobRanges(index.blobs) : frameRanges(data, index);
    const keys = Object.entries(index.toc);
    checkLimit('bundles', keys.length);
    const arches: unknown[] = Array.isArray(index.gfx_arches) ? index.gfx_arches : [];
    const listed = new Set(arches.filter((each) => typeof each === 'string').map(normaliseTarget));
    const archive = { data, compressed: scheme !== 'none', ranges, listed };
    const units = keys.map(([key, targets]) => readUnit(key, targets, archive, file));
    await Promise.allSettled(units);
    for (const [placement, decoded] of await Promise.all(units)) recordBundle(file, placement, decoded);
  },
};

export const kpackTask = bundleTask<KpackUnit>('kpack', async (contents, source, { compressed, entries }) => {
  for (const { target, offset, size, originalSize, unlisted } of entries) {
    let unpacked: Opened | undefined;
    try {
      const stored = source.slice(offset, size);
      if (compressed) unpacked = await spoolZstd(stored, originalSize, 'original_size');
      else if (size !== originalSize)
        throw corrupt(`original_size is ${originalSize}, but it has ${size} bytes`, originalSize, size);
      contents.add(unpacked?.source ?? stored, { target, triple: 'amdgcn-amd-amdhsa', offloadKind: 'hip', unlisted });
    } catch (error) {
      contents.fail(error);
    } finally {
      unpacked?.close();
    }
  }
});

async function readUnit(
  key: string,
  targets: unknown,
  archive: Archive,
  file: FileContext,
): Promise<[Placement, Decoded]> {
  const { data, compressed } = archive;
  const [, library = key, index = '0'] = /^(.*)#(\d{1,9})$/s.exec(key) ?? [];
  const compression = compressed ? 'zstd' : undefined;
  const owner = { library, index: Number(index) };
  const placement: Placement = { format: 'kpack', offset: 0, storedSize: 0, compression, owner };
  let entries: KpackUnit['entries'];
  try {
    entries = entriesOf(key, targets, archive);
  } catch (error) {
    return [placement, undecodable(error)];
  }
  const offset = Math.min(data.size, ...entries.map((entry) => entry.offset));
  const end = Math.max(offset, ...entries.map((entry) => entry.offset + entry.size));
  const args = { compressed, entries: entries.map((entry) => ({ ...entry, offset: entry.offset - offset })) };
  const cost = sum(entries, (entry) => entry.originalSize);
  const decoded = await file.run(kpackTask, data.slice(offset, end - offset), args, cost);
  return [{ ...placement, offset, storedSize: sum(entries, ({ size }) => size) }, decoded];
}

function entriesOf(key: string, targets: unknown, { data, ranges, listed }: Archive): KpackUnit['entries'] {
  if (!isRecord(targets)) throw corrupt(`${quote(key)} lists no targets`);
  checkLimit('entries', Object.keys(targets).length);
  return Object.entries(targets).map(([target, item]) => {
    if (!parseTarget(target)) throw corrupt(`${quote(key)} has an entry ${quote(target)}, which names no processor`);
    const range = isRecord(item) && isCount(item.ordinal) ? ranges[item.ordinal] : undefined;
    if (!range || !isRecord(item)) throw corrupt(`the ${target} entry of ${quote(key)} has no data`);
    data.check(range.offset, range.size, `the ${target} entry of ${quote(key)}`);
    return {
      ...range,
      target: normaliseTarget(target),
      originalSize: isCount(item.original_size) ? item.original_size : range.size,
      unlisted: listed.has(normaliseTarget(target)) ? undefined : true,
    };
  });
}

function blobRanges(blobs: unknown): ByteRange[] {
  if (!Array.isArray(blobs)) throw corrupt(`${TOC} has no blobs`);
  return blobs.map((blob: unknown) => {
    if (!isRecord(blob) || !isCount(blob.offset) || !isCount(blob.size)) throw corrupt(`${TOC} has an invalid blob`);
    return { offset: blob.offset, size: blob.size };
  });
}

function frameRanges(data: ByteSource, { zstd_offset: start, zstd_size: size }: Record<string, unknown>): ByteRange[] {
  if (!isCount(start) || !isCount(size)) throw corrupt(`${TOC} does not say where the data is`);
  const region = data.slice(start, size, 'its zstd region');
  const count = region.read(0, 4, 'its entry count').readUInt32LE(0);
  region.check(4, 4 * count, 'its entries');
  checkLimit('members', count);
  const ranges: ByteRange[] = [];
  for (let at = 4; ranges.length < count;) {
    const length = region.read(at, 4, `entry ${ranges.length}`).readUInt32LE(0);
    region.check(at + 4, length, `entry ${ranges.length}`);
    ranges.push({ offset: start + at + 4, size: length });
    at += 4 + length;
  }
  return ranges;
}

function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}
