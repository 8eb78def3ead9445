// A report of the previous release is a full base, less the facts that it lacks. An older release counted other bytes
// and recorded too little, so its report is a base for losses alone.
import { DIGESTS_SINCE } from '../inventory/digests.js';
import type { Inventory } from '../inventory/inventory.js';
import { isOlder } from '../targets/releases.js';
import { containersOf } from '../util/paths.js';

const OLDEST_FULL_BASE = '1.2.0';

/** 1.0.0 took each layer of an image for a package, and so listed files that a later layer deletes. */
const LAYER = /(?:!\/|\/|^)(?:blobs\/\w+\/[\da-f]+|[\da-f]{64}\/layer\.tar|[\da-f]{64}\.tar)$/;

/** Returns the release that limits a comparison to losses, given those that made the scans. */
export function limitingRelease(releases: string[]): string | undefined {
  const oldest = releases.reduce((a, b) => (isOlder(a, b) ? a : b));
  return isOlder(oldest, OLDEST_FULL_BASE) && releases.some((each) => each !== oldest) ? oldest : undefined;
}

export function withoutLayers(inventory: Inventory): Inventory {
  const files = inventory.files.filter(({ path }) => ![path, ...containersOf(path)].some((each) => LAYER.test(each)));
  return { ...inventory, files };
}

/** Whether an older report can prove the loss of this target. It may claim more modes of a GPU than its code had. */
export function canProveLoss(target: string | undefined): boolean {
  return !target?.includes(':');
}

export function hasOldDigests(release: string): boolean {
  return isOlder(release, DIGESTS_SINCE);
}

export function withoutDigests(inventory: Inventory): Inventory {
  const files = inventory.files.map((file) => ({
    ...file,
    digest: undefined,
    bundles: file.bundles.map((bundle) => ({
      ...bundle,
      images: bundle.images.map((image) => ({
        ...image,
        digests: undefined,
        kernels: image.kernels && { ...image.kernels, digest: undefined },
      })),
    })),
  }));
  return { ...inventory, files };
}
