// Estimates the installed bytes that a change to a bundle would save. docs/explain.md compares them with real rebuilds.
import type { Bundle, Image } from '../inventory/code.js';
import { sum } from '../util/collections.js';

/** The bounds of a saving. They differ only for a compressed bundle, in which a part has no size of its own. */
export interface Range {
  least: number;
  most: number;
}

/** The share that zstd keeps of a bundle's first code object, and of each further one, which repeats much of the first. */
const KEPT = { first: 0.12, further: 0.04 };
/** The share that zstd keeps of DWARF that is not compressed already. */
const KEPT_OF_DEBUG = 0.2;
/** Real bundles compress to between these multiples of the estimate. */
const SPREAD = { best: 0.4, worst: 2.5 };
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
  if (images.every((image) => image.storedSize)) return exactly(sum(images, (image) => image.storedSize!));
  if (compression) return { least: 0, most: storedSize * Math.min(1, MOST_SHARES * shareOf(images, all)) };
  const padding = storedSize - sizeOf(all);
  return exactly(sizeOf(images) + (padding * images.length) / all.length);
}

/** In a compressed bundle, debug info is taken to fill what the code does not, and at least its unpacked share. */
export function withoutDebugInfo({ storedSize, compression, images: all }: Bundle, images: Image[]): Range {
  const debug = debugOf(images);
  if (images.every((image) => image.storedSize))
    return exactly(sum(images, (image) => (image.storedSize! * image.parts.debug) / (image.size || 1)));
  if (!compression || debug === 0) return exactly(debug);
  const share = (storedSize * debug) / sizeOf(all);
  const saved = (spread: number): number =>
    Math.max(share, ((storedSize - spread * compressedCode(all)) * debug) / debugOf(all));
  return { least: saved(SPREAD.worst), most: saved(SPREAD.best) };
}

/** The saving from compressing the code. Debug info is left out, since a scan does not tell whether `-gz` compressed it. */
export function whenCompressed({ storedSize, images: all }: Bundle, images: Image[], isInHost: boolean): Range {
  const taken = (bytes: number): number => (isInHost ? Math.ceil(bytes / PAGE) * PAGE : bytes);
  return exactly(Math.max(0, taken(storedSize - debugOf(all)) - taken(compressedCode(all))) * shareOf(images, all));
}

/** The further saving from compression, if the debug info is kept and is not compressed already. */
export function debugWhenCompressed(images: Image[]): number {
  return (1 - KEPT_OF_DEBUG) * debugOf(images);
}

/** What a bundle of these images would be compressed to, without its debug info. */
function compressedCode(images: Image[]): number {
  const code = sizeOf(images) - debugOf(images);
  return KEPT_AT_LEAST + KEPT.further * code + ((KEPT.first - KEPT.further) * code) / images.length;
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
