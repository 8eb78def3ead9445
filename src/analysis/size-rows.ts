import { type Bundle, type Image, PART_NAMES, type PartName } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { entryOf, groupBy, sum } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import type { Claim } from './store.js';
import type { Unit } from './unit.js';

/** One entry in a build's size breakdown. Every installed byte is in exactly one row, so sums over rows add up. */
export interface SizeRow {
  path: string;
  label: SizeLabel;
  target?: string;
  /** The heading for these bytes in the explanation of a size change, such as a Tensile problem type. */
  group?: string;
  /** The image that these bytes belong to, with its bundle and unit. Absent for other bytes. */
  origin?: { unit: Unit; bundle: Bundle; image: Image };
  /** The size of these bytes after decompression, if they belong to an image. Otherwise 0. */
  unpacked: number;
  /** The size on disk. A compressed bundle's size is divided among its rows in proportion, so it may be a fraction. */
  installed: number;
}

/**
 * What a row's bytes are. `packed` is GPU code known only by its file's size. `leftover` is unused GPU code that a
 * device link left behind. `member` is a file without GPU code in a package that has some.
 */
export type SizeLabel = PartName | 'index' | 'packed' | 'leftover' | 'padding' | 'host' | 'host-debug' | 'member';

export interface Totals {
  unpacked: number;
  installed: number;
}

/** Sums rows by a key. Rows whose key is undefined are left out. */
export function rollup<Key>(rows: Iterable<SizeRow>, keyOf: (row: SizeRow) => Key | undefined): Map<Key, Totals> {
  const totals = new Map<Key, Totals>();
  for (const row of rows) {
    const key = keyOf(row);
    if (key === undefined) continue;
    const total = entryOf(totals, key, () => ({ unpacked: 0, installed: 0 }));
    total.unpacked += row.unpacked;
    total.installed += row.installed;
  }
  return totals;
}

/** Whether the size of some kernels is unknown, so that the size breakdown cannot show their bytes as kernel code. */
export function countsKernelsOnly({ rows }: { rows: SizeRow[] }): boolean {
  return rows.some(({ origin }) => origin?.image.kernelCount && (origin.image.kernels?.size.includes(0) ?? true));
}

export function sizeRowsOf({ files, sharedFiles, units, sort }: Claim): SizeRow[] {
  const unitOf = new Map(units.flatMap((unit) => unit.bundles.map((bundle) => [bundle, unit])));
  const shared = new Set(sharedFiles);
  const archives = new Set(files.filter(({ kind }) => kind === 'archive').map(({ path }) => path));
  // A static library's size includes its members, so their sizes are subtracted to avoid counting them twice.
  const contents = groupBy(archives.size > 0 ? files : [], ({ path }) => containerOf(path));
  const sizeOfMembers = (path: string): number =>
    archives.has(path) ? sum(contents.get(path) ?? [], ({ size }) => size) : 0;

  return files.flatMap((file) => {
    const { target, group } = sort?.(file) ?? {};
    const bundles = file.bundles.filter((bundle) => unitOf.has(bundle));
    const rows = bundles.flatMap((bundle) => imageRows(file.path, group, unitOf.get(bundle)!, bundle));
    const stored = sum(bundles, ({ storedSize }) => storedSize);
    const size = shared.has(file) ? stored : file.size - sizeOfMembers(file.path);
    let left = size - sum(rows, ({ installed }) => installed);
    const add = (label: SizeLabel, bytes: number, forTarget = target): void => {
      left -= bytes;
      if (Math.abs(bytes) >= 0.5)
        rows.push({ path: file.path, label, target: forTarget, group, unpacked: 0, installed: bytes });
    };

    if (isHost(file)) {
      add('padding', Math.min(left, Math.max(file.sectionSize ?? 0, stored) - (size - left)));
      for (const each of file.leftover ?? []) add('leftover', Math.min(left, each.size), each.target);
      add('host-debug', Math.min(left, file.hostDebug ?? 0));
    }
    const packed = sum(file.pack ?? [], (each) => each.size);
    for (const each of packed > 0 ? file.pack! : []) add('packed', (size * each.size) / packed, each.target);
    add(restOf(file), left);
    return rows;
  });
}

function imageRows(path: string, group: string | undefined, unit: Unit, bundle: Bundle): SizeRow[] {
  const unpacked = sum(bundle.images, ({ size }) => size);
  const share = bundle.compression || unpacked > bundle.storedSize ? bundle.storedSize / unpacked : 1;
  return bundle.images.flatMap((image) => {
    const origin = { unit, bundle, image };
    const scale = image.storedSize === undefined ? share : image.storedSize / image.size;
    const labels = PART_NAMES.filter((part) => image.parts[part] > 0);
    // An empty image still has a row, so that its target is known.
    return (labels.length > 0 ? labels : ['other' as const]).map((label) => {
      const bytes = image.parts[label];
      return { path, label, target: image.target, group, origin, unpacked: bytes, installed: bytes && bytes * scale };
    });
  });
}

/** Whether a bundle's targets were compressed together, so that the stored size of each can only be estimated. */
export function isSharedOut({ compression, images }: Bundle): boolean {
  return compression !== undefined && images.some(({ storedSize }) => storedSize === undefined);
}

function isHost({ kind }: FileRecord): boolean {
  return kind === 'linked' || kind === 'object' || kind === 'archive';
}

function restOf(file: FileRecord): SizeLabel {
  if (isHost(file)) return 'host';
  return file.kind === 'index' ? 'index' : file.bundles.length > 0 ? 'padding' : 'packed';
}
