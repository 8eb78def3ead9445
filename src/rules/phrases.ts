// Wording that several rules share.
import type { Component, Unit } from '../build/components.js';
import { demangle, templateOf } from '../demangle/demangle.js';
import { kernelNamesOf } from '../build/kernels.js';
import { baseName } from '../util/paths.js';
import { gpuName, productOf } from '../targets/products.js';
import { vendorOf } from '../targets/target.js';
import { formatCount, listOf, plural, quote, shorten } from '../util/words.js';

const MAX_UNITS_NAMED = 3;
const MAX_NAME_LENGTH = 140;

/** In a sentence, a template's name says more than the two ends of a long signature. */
export function kernelName(mangled: string): string {
  const name = demangle(mangled);
  return quote(shorten(name.length > MAX_NAME_LENGTH ? (templateOf(mangled) ?? name) : name, MAX_NAME_LENGTH));
}

/** `1 of 64 units` */
export function share(count: number, total: number): string {
  return `${formatCount(count)} of ${plural(Math.max(count, total), 'unit')}`;
}

/** `gfx1100 (RX 7900)` */
export function withProduct(target: string): string {
  const product = productOf(target);
  return product ? `${target} (${product})` : target;
}

/** A sentence that lets the reader find the units' source files, and says what the gap means. */
export function consequence(component: Component, units: Unit[], target: string): string {
  const gpu = gpuName(target);
  if (component.kind === 'folder') return `Kernels from this folder will not load on ${gpu}.`;
  const names = units.slice(0, MAX_UNITS_NAMED).flatMap((unit) => kernelNamesOf(unit).slice(0, 1));
  if (units.length === 0) return `Their kernels will not launch on ${gpu}.`;
  if (names.length === 0) {
    const places = listOf(units.slice(0, MAX_UNITS_NAMED).map((unit) => placeOf(component, unit)));
    return `The kernels of ${places}${units.length > MAX_UNITS_NAMED ? ', among others,' : ''} will not launch on ${gpu}.`;
  }
  const shown = [...new Set(names.map(kernelName))];
  const more = new Set(units.flatMap(kernelNamesOf)).size - shown.length;
  const kernels = listOf([...shown, ...(more > 0 ? [plural(more, 'more kernel')] : [])]);
  return `${units.length === 1 ? 'It holds' : 'They hold'} ${kernels}, which will not launch on ${gpu}.`;
}

function placeOf(component: Component, { file, bundles, wrapperIndex }: Unit): string {
  if (wrapperIndex !== undefined) return `wrapper ${wrapperIndex}`;
  if (file && file.path !== component.path) return quote(baseName(file.path));
  return `the bundle at offset ${bundles[0]?.offset ?? 0}`;
}

/** Where to look when a component lacks a target, as the start of a sentence. */
export function howToBuild(component: Component, target: string, isPartial: boolean): string {
  if (component.kind === 'folder') return `Generate and package this folder's files for ${target}`;
  if (component.kind === 'kpack') return `Scan the kpack archive for ${target} too, or build it`;
  const flag = vendorOf(target) === 'nvidia' ? '`-gencode`' : '`--offload-arch`';
  if (isPartial) return `Check the ${flag} flags of the source files that define those kernels`;
  return `Add ${target} to the build's ${vendorOf(target) === 'nvidia' ? '`CMAKE_CUDA_ARCHITECTURES`' : '`GPU_TARGETS`'} or ${flag}`;
}
