// How many installed bytes a change to a bundle would save. docs/explain.md holds these against real rebuilds.
import type { Bundle, Image } from '../inventory/code.js';
import { sum } from '../util/collections.js';

/** The two are equal unless the bytes are in a compressed stream, where sizes do not tell what a part takes. */
export interface Range {
  least: number;
  most: number;
}

/** What zstd leaves of a code object without debug info: of a bundle's first, and of each further one, which repeats much of it. */
const KEPT = { first: 0.12, further: 0.04, atBest: 0.02 };
/** The headers and tables of even the smallest code object compress to about this. */
const KEPT_AT_LEAST = 1024;
/** Clang starts each bundle of a host file on a page. */
const PAGE = 4096;
/** An image that is unlike the others takes up to this many times its share of a compressed bundle. */
const MOST_SHARES = 2;

export function exactly(bytes: number): Range {
  return { least: bytes, most: bytes };
}

export function total(ranges: Range[]): Range {
  return { least: sum(ranges, ({ least }) => least), most: sum(ranges, ({ most }) => most) };
}

export function withoutImages(bundle: Bundle, images: Image[]): Range {
  const { storedSize, compression, images: all } = bundle;
  if (images.length === all.length) return exactly(storedSize);
  if (compression) return { least: 0, most: storedSize * Math.min(1, MOST_SHARES * shareOf(images, all)) };
  const padding = storedSize - sizeOf(all);
  return exactly(sizeOf(images) + (padding * images.length) / all.length);
}

/** Debug info compresses worse than code, so it takes at least its share. */
export function withoutDebugInfo({ storedSize, compression, images: all }: Bundle, images: Image[]): Range {
  const debug = debugOf(images);
  if (!compression || debug === 0) return exactly(debug);
  const least = (storedSize * debug) / sizeOf(all);
  const rest = KEPT.atBest * (sizeOf(all) - debugOf(all));
  return { least, most: Math.max(least, ((storedSize - rest) * debug) / debugOf(all)) };
}

/** Leaves debug info out, since a scan does not tell whether that is compressed already, as with `-gz`. */
export function whenCompressed({ storedSize, images: all }: Bundle, images: Image[], isInHost: boolean): Range {
  const code = sizeOf(all) - debugOf(all);
  const kept = KEPT_AT_LEAST + KEPT.further * code + ((KEPT.first - KEPT.further) * code) / all.length;
  const taken = (bytes: number): number => (isInHost ? Math.ceil(bytes / PAGE) * PAGE : bytes);
  return exactly(Math.max(0, taken(storedSize - debugOf(all)) - taken(kept)) * shareOf(images, all));
}

function shareOf(images: Image[], all: Image[]): number {
  return sizeOf(images) / (sizeOf(all) || 1);
}

export function sizeOf(images: Image[]): number {
  return sum(images, ({ size }) => size);
}

function debugOf(images: Image[]): number {
  return sum(images, ({ parts }) => parts.debug);
}
