import { distinct } from '../util/collections.js';
import { type Bundle, type Image, type Resource, RESOURCES } from '../inventory/code.js';
import type { Unit } from './units.js';

export interface KernelRow extends Partial<Record<Resource, number>> {
  name: string;
  size: number;
}

/** The rows of an image's kernel table, under names that are the same in every build. */
export function* kernelsOf(bundle: Bundle, { kernels }: Image): Generator<KernelRow> {
  if (!kernels) return;
  const names = stableNames(bundle);
  for (let row = 0; row < kernels.name.length; row++) {
    const kernel: KernelRow = { name: names[kernels.name[row]!]!, size: kernels.size[row]! };
    for (const resource of RESOURCES) kernel[resource] = kernels[resource]?.[row] ?? undefined;
    yield kernel;
  }
}

export function kernelNamesOf({ bundles }: Unit): string[] {
  return bundles.length === 1 ? stableNames(bundles[0]!) : distinct(bundles.flatMap(stableNames)).sort();
}

const cache = new WeakMap<Bundle, string[]>();

function stableNames(bundle: Bundle): string[] {
  let names = cache.get(bundle);
  if (!names) cache.set(bundle, (names = (bundle.kernelNames ?? []).map(withoutBuildHash)));
  return names;
}

/** Both compilers make internal kernels unique with a hash of the command line. Lengths are kept, for the demangler. */
function withoutBuildHash(name: string): string {
  return name
    .replace(/(\.|__)(intern|static|anon)(\.|__)[\da-f]+$/, '')
    .replace(
      /(_GLOBAL__N__|_INTERNAL_)[\da-f]{8}(_\w{1,200}?_)[\da-f]{8}/g,
      (_, prefix: string, file: string) => `${prefix}00000000${file}00000000`,
    );
}
