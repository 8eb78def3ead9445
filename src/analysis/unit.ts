import type { Bundle, Image } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { stableNames } from '../inventory/kernel-names.js';
import { ORIN } from '../targets/processors.js';
import { isOlder, ORIN_LOADS_FROM } from '../targets/releases.js';
import { isFor, overlap, REAL, serves } from '../targets/serves.js';
import { type Vendor, vendorOf } from '../targets/target.js';
import { byText, distinct, memoised, once } from '../util/collections.js';

/** As a rule, one source file's GPU code. The runtime picks an image per unit, so each needs code for every GPU. */
export interface Unit extends Offer {
  bundles: Bundle[];
  /** The bundles' images that a runtime can choose from. */
  images: Image[];
  /** Whether the unit must have code for this target. It need not for another vendor, or if it has nothing to load. */
  needs(target: string): boolean;
  /** The unit's images are meant to hold the same kernels. */
  isUniform: boolean;
  /** Part of the unit could not be read, so it may have more targets than are known. */
  unreadable: boolean;
  /** The unit has device variables and no kernels. */
  onlyVariables: boolean;
  /** The images are files that are loaded one by one, and differ in their kernels on purpose. */
  isFolder: boolean;
  sources: string[];
  /** How a message names a unit that has no known source file or kernel. */
  place: string;
  /** The per-GPU library that holds the unit, if the component is a set of those. */
  member?: FileRecord;
  /** Returns the unit's sorted kernel names, without the hashes that differ from build to build. */
  kernelNames(): string[];
}

/** The targets that a unit has, and the GPUs that they serve. */
export interface Offer {
  /** The sorted targets that a runtime can choose from. */
  targets: string[];
  /** The unit's targets, plus Jetson Orin's if Orin can load one of its cubins. */
  usableAs: string[];
  serves(target: string): boolean;
}

/** Makes units. Units with the same targets share one cache of which GPUs they serve, since there are thousands. */
export class Units {
  private readonly offers = memoised((list: string): Offer => {
    const [targets, usableAs] = JSON.parse(list) as [string[], string[]];
    return { targets, usableAs, serves: memoised((gpu: string) => serves(usableAs, gpu)) };
  });
  private readonly needs = memoised((vendors: string) =>
    memoised((target: string) => vendors.includes(vendorOf(target.replace(REAL, '')) ?? 'neither')),
  );

  /** Makes a unit. `moreTargets`, those of damaged files, count as present, since the damage has its own finding. */
  of(bundles: Bundle[], images = bundles.flatMap(loadableImages), moreTargets: string[] = []): Unit {
    const lists = [images.map(loadsAs), images.flatMap(usableAs)];
    const offer = this.offers(JSON.stringify(lists.map((list) => distinct([...list, ...moreTargets]).sort(byText))));
    const hasNoKernels = images.length > 0 && images.every(({ kernelCount }) => kernelCount === 0);
    return {
      ...offer,
      bundles,
      images,
      needs: this.needs(vendorsOf(bundles, images, offer.targets).join()),
      unreadable: bundles.some(({ unreadable }) => unreadable),
      onlyVariables: hasNoKernels && images.some(({ variableCount }) => variableCount),
      isFolder: false,
      isUniform: bundles.length === 1,
      sources: distinct(bundles.flatMap(({ sources = [] }) => sources)),
      place: `the bundle at offset ${bundles[0]?.offset ?? 0}`,
      kernelNames: once(() => distinct(bundles.flatMap(stableNames)).sort(byText)),
    };
  }
}

/** Returns the target that an image loads as: its label, plus any mode such as `xnack-` that its ELF flags add. */
export function loadsAs({ target, narrowedTo }: Image): string {
  return narrowedTo && overlap(narrowedTo, target) ? narrowedTo : target;
}

/** Returns an image's own target, and Jetson Orin's if the image is a cubin that Orin loads. */
export function usableAs(image: Image): string[] {
  const { target, toolkit } = image;
  return toolkit && isFor(target, ORIN) && !isOlder(toolkit, ORIN_LOADS_FROM) ? [target, ORIN] : [loadsAs(image)];
}

/** Image types that serve no GPU here. LTO-IR must be linked first, and it is unknown which GPUs run Tile IR. */
const UNUSED = ['lto-ir', 'tile-ir'];

/** Returns the images that a runtime can choose from. In a plain bundle with HIP entries, OpenMP's are never chosen. */
export function loadableImages({ images, format }: Bundle): Image[] {
  const hidesOpenMp = format !== 'ccob' && images.some(({ offloadKind }) => offloadKind === 'hip');
  return images.filter(
    (image) =>
      !UNUSED.includes(image.fileType) && !isNeverChosen(image) && !(hidesOpenMp && image.offloadKind === 'openmp'),
  );
}

/** Whether no release of HIP matches the image's entry ID. */
function isNeverChosen({ unmatched, matchedBy }: Image): boolean {
  return unmatched !== undefined && !matchedBy;
}

function vendorsOf(bundles: Bundle[], images: Image[], targets: string[]): Vendor[] {
  const hasNoEntries = bundles.every((bundle) => bundle.images.every(isNeverChosen) && bundle.format !== 'fatbin');
  // A bundle with no kernels or variables needs no AMD target, since HIP never loads it.
  const isBlank =
    images.length > 0 && images.every(({ kernelCount, variableCount }) => kernelCount === 0 && variableCount === 0);
  const isAmd = hasNoEntries || (!isBlank && targets.some((target) => vendorOf(target) === 'amd'));
  // Only images with kernels make a unit need NVIDIA targets, since a device link adds a stub that has none.
  const isNvidia = images.some(({ target, kernelCount }) => kernelCount !== 0 && vendorOf(target) === 'nvidia');
  return [...(isAmd ? ['amd' as const] : []), ...(isNvidia ? ['nvidia' as const] : [])];
}
