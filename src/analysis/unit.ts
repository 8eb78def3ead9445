import type { Bundle, Image } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { stableNames } from '../inventory/kernel-names.js';
import { overlap, REAL, serving } from '../targets/serves.js';
import { type Vendor, vendorOf } from '../targets/target.js';
import { byText, distinct, memoised, once } from '../util/collections.js';

/** What must serve a GPU by itself, because the runtime chooses code for each separately. Normally one source file. */
export interface Unit extends Offer {
  bundles: Bundle[];
  /** Those of their images that a runtime would choose from. */
  images: Image[];
  /** Whether it must have code for this target. */
  needs(target: string): boolean;
  /** Its images are meant to hold the same kernels. */
  isUniform: boolean;
  /** It may hold more than `targets` says, so it is not blamed for what it lacks. */
  unreadable: boolean;
  /** It has device variables and no kernels. */
  onlyVariables: boolean;
  /** Its images are files that are loaded one by one, and differ in their kernels on purpose. */
  isFolder: boolean;
  sources: string[];
  /** How to find it when it has no source file and no kernels to go by. */
  place: string;
  /** Which of a component's `members` it is in. */
  member?: FileRecord;
  /** Sorted, and the same in every build. */
  kernelNames(): string[];
}

export interface Offer {
  /** Sorted, and only those that a runtime would choose from. */
  targets: string[];
  serves(target: string): boolean;
}

/** Thousands of units share a few lists of targets, and so the answers to what those serve. */
export class Units {
  private readonly offers = memoised((list: string): Offer => {
    const targets = JSON.parse(list) as string[];
    return { targets, serves: serving(targets) };
  });
  private readonly needs = memoised((vendors: string) =>
    memoised((target: string) => vendors.includes(vendorOf(target.replace(REAL, '')) ?? 'neither')),
  );

  /** `moreTargets` are those that damaged files stand for, which have a finding of their own. */
  of(bundles: Bundle[], images = bundles.flatMap(loadableImages), moreTargets: string[] = []): Unit {
    const offer = this.offer([...images.map(loadsAs), ...moreTargets]);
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

  offer(targets: string[]): Offer {
    return this.offers(JSON.stringify(distinct(targets).sort(byText)));
  }
}

/** The ELF flags narrow an image's label. Where they contradict it, that is a finding of its own. */
export function loadsAs({ target, narrowedTo }: Image): string {
  return narrowedTo && overlap(narrowedTo, target) ? narrowedTo : target;
}

/** LTO-IR runs nowhere until it is linked, and it is not known which GPUs a driver compiles Tile IR for. */
const UNUSED = ['lto-ir', 'tile-ir'];

/** HIP finds an OpenMP entry beside its own only in a compressed bundle. */
export function loadableImages({ images, format }: Bundle): Image[] {
  const hidesOpenMp = format !== 'ccob' && images.some(({ offloadKind }) => offloadKind === 'hip');
  return images.filter(
    (image) =>
      !UNUSED.includes(image.fileType) && !isNeverChosen(image) && !(hidesOpenMp && image.offloadKind === 'openmp'),
  );
}

/** No release of HIP matches its entry ID. */
function isNeverChosen({ unmatched, matchedBy }: Image): boolean {
  return unmatched !== undefined && !matchedBy;
}

function vendorsOf(bundles: Bundle[], images: Image[], targets: string[]): Vendor[] {
  const hasNoEntries = bundles.every((bundle) => bundle.images.every(isNeverChosen) && bundle.format !== 'fatbin');
  // HIP passes over a bundle with nothing to register, whatever it was built for.
  const isBlank =
    images.length > 0 && images.every(({ kernelCount, variableCount }) => kernelCount === 0 && variableCount === 0);
  const isAmd = hasNoEntries || (!isBlank && targets.some((target) => vendorOf(target) === 'amd'));
  // NVIDIA's device link adds a stub without kernels, which no launch needs.
  const isNvidia = images.some(({ target, kernelCount }) => kernelCount !== 0 && vendorOf(target) === 'nvidia');
  return [...(isAmd ? ['amd' as const] : []), ...(isNvidia ? ['nvidia' as const] : [])];
}
