import type { Bundle, Image } from '../../inventory/code.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { groupBy } from '../../util/collections.js';

interface Placed {
  bundle: Bundle;
  image: Image;
}

/** A file as 1.0.0 recorded it, with the facts that it did not record taken from the same file in the head. */
export function withNewFacts(old: FileRecord, file: FileRecord): FileRecord {
  const isSameSize = old.size === file.size;
  if (old.skipped === 'aotriton' || old.skipped === 'miopen') {
    // Damage that changed a pack's size is new.
    return isSameSize || !file.faults ? { ...file, path: old.path, size: old.size } : old;
  }
  const keyOf = ({ target, id }: Image): string => `${target} ${id}`;
  const placed = file.bundles.flatMap((bundle) => bundle.images.map((image) => ({ bundle, image })));
  const alike = groupBy(placed, ({ image }) => keyOf(image));
  return {
    ...old,
    tensile: isSameSize || !file.tensile?.damage ? file.tensile : undefined,
    unlinkedKernels: old.bundles.length === file.bundles.length ? file.unlinkedKernels : undefined,
    hostDebug: file.hostDebug,
    bundles: old.bundles.map((bundle) => ({
      ...bundle,
      images: bundle.images.map((image) => completeImage({ bundle, image }, alike.get(keyOf(image)) ?? [])),
    })),
  };
}

/** An AOTriton pack that is gone. It was not opened, but a folder for a single processor tells what it was for. */
export function withTargetOfFolder(old: FileRecord): FileRecord {
  if (old.skipped !== 'aotriton') return old;
  const target = /\bamd-(gfx[\da-f]{3,4})\//.exec(old.path)?.[1];
  return { ...old, kind: 'device', skipped: undefined, pack: target ? [{ target, images: 1, size: old.size }] : [] };
}

/** `alike` are the head's images with the same label. */
function completeImage(old: Placed, alike: Placed[]): Image {
  const find = (isIt: (image: Image) => unknown): Image | undefined => alike.find(({ image }) => isIt(image))?.image;
  const { narrowedTo, unmatched, unlisted } = find((each) => each.narrowedTo ?? each.unmatched ?? each.unlisted) ?? {};
  const variableCount = old.image.kernelCount === 0 ? find((each) => each.kernelCount === 0)?.variableCount : undefined;
  return { ...withKernelSizes(old, alike), narrowedTo, unmatched, unlisted, variableCount };
}

/** It gave size 0 to kernels that have only a descriptor. An image of the same size and kernels has their real sizes. */
function withKernelSizes({ bundle, image }: Placed, alike: Placed[]): Image {
  if (!image.kernels?.size.includes(0)) return image;
  const twin = alike.find(
    (each) =>
      each.image.size === image.size &&
      each.image.kernels?.size.length === image.kernels!.size.length &&
      each.bundle.kernelNames!.join() === bundle.kernelNames!.join(),
  )?.image;
  return twin ? { ...image, parts: twin.parts, kernels: { ...image.kernels, size: twin.kernels!.size } } : image;
}
