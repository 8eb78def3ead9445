// Adapts the reports of earlier fatcheck releases for use as a base. Releases before 1.2.0 measured sizes differently
// and recorded less, so their reports are used only to find lost GPU code.
import { DIGESTS_SINCE } from '../inventory/digests.js';
import type { Inventory } from '../inventory/inventory.js';
import { isOlder } from '../targets/releases.js';
import { containersOf } from '../util/paths.js';

const OLDEST_FULL_BASE = '1.2.0';

/** Matches a container image's layer. 1.0.0 scanned each as a package, and listed files that later layers delete. */
const LAYER = /(?:!\/|\/|^)(?:blobs\/\w+\/[\da-f]+|[\da-f]{64}\/layer\.tar|[\da-f]{64}\.tar)$/;

/** Returns the oldest fatcheck release that made the scans, if it is so old that only losses can be compared. */
export function limitingRelease(releases: string[]): string | undefined {
  const oldest = releases.reduce((a, b) => (isOlder(a, b) ? a : b));
  return isOlder(oldest, OLDEST_FULL_BASE) && releases.some((each) => each !== oldest) ? oldest : undefined;
}

export function withoutLayers(inventory: Inventory): Inventory {
  const files = inventory.files.filter(({ path }) => ![path, ...containersOf(path)].some((each) => LAYER.test(each)));
  return { ...inventory, files };
}

/** Whether a report before 1.2.0 can prove that this target was lost. It cannot for a mode, which it may misstate. */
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
