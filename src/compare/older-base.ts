// What 1.0.0 could not see must not look like growth, a loss or a new finding. So its scan is given the benefit of
// the doubt: whatever it is silent on is taken to have been as it is in the head.
import type { Bundle, Image } from '../inventory/code.js';
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { byText, groupBy } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
import { pairFiles } from './pair-files.js';
import { pairByPath } from './pair-paths.js';

export function completeOlderBase(base: Inventory, head: Inventory): Inventory {
  const files = withImagesFlattened(base.files, head.files);
  const pairs = pairFiles(files, head.files);
  const predecessors = new Map([...pairs].map(([from, to]) => [to, from]));

  // Files that it left out, and packages that it did not open.
  const unseen = head.files.filter((file) => {
    const old = predecessors.get(file);
    const isRefused = old?.faults?.some(({ rule }) => rule !== 'total-size') && file.kind === 'package' && !file.faults;
    return (
      file.form === 'prefixed-zip' ||
      (file.database === 'rocfft' && !old) ||
      (isRefused && (old!.size === file.size || old!.faults!.some(({ rule }) => rule === 'unsupported-format')))
    );
  });
  const roots = new Set(unseen.map(({ path }) => path));
  const superseded = new Set(unseen.flatMap((file) => predecessors.get(file)?.path ?? []));
  const isUnder = (paths: Set<string>, { path }: FileRecord): boolean =>
    [path, ...containersOf(path)].some((each) => paths.has(each));

  const recorded = new Set(unseen.filter(({ database }) => database).map(({ path }) => path.split('!/').at(-1)));
  const completed = files
    .filter((file) => !isUnder(superseded, file))
    .map((file) => (pairs.has(file) ? completeFile(file, pairs.get(file)!) : file))
    .map((file) => ({ ...file, otherMembers: file.otherMembers?.filter(([name]) => !recorded.has(name)) }));
  // A database in a package keeps the path that its package had.
  const borrowed = head.files
    .filter((file) => isUnder(roots, file))
    .map((file) => {
      const container = file.database && head.files.find(({ path }) => path === containersOf(file.path)[0]);
      const old = container && predecessors.get(container);
      return old && !superseded.has(old.path)
        ? { ...file, path: old.path + file.path.slice(container.path.length) }
        : file;
    });
  return { ...head, files: [...completed, ...borrowed].sort((a, b) => byText(a.path, b.path)) };
}

function completeFile(old: FileRecord, file: FileRecord): FileRecord {
  const isSameSize = old.size === file.size;
  if (old.skipped === 'aotriton' || old.skipped === 'miopen') {
    // Damage that changed a pack's size is new.
    return file.pack || file.database || isSameSize ? { ...file, path: old.path, size: old.size } : old;
  }
  const images = groupBy(
    file.bundles.flatMap((bundle) => bundle.images.map((image) => ({ bundle, image }))),
    ({ image }) => `${image.target} ${image.id}`,
  );
  const completeImage = (image: Image, { kernelNames }: Bundle): Image => {
    const alike = images.get(`${image.target} ${image.id}`) ?? [];
    const { narrowedTo, unmatched, unlisted } =
      alike.find(({ image: each }) => each.narrowedTo ?? each.unmatched ?? each.unlisted)?.image ?? {};
    const variableCount =
      image.kernelCount === 0
        ? alike.find(({ image: each }) => each.kernelCount === 0)?.image.variableCount
        : undefined;
    // It gave size 0 to kernels that have only a descriptor.
    const twin = image.kernels?.size.includes(0)
      ? alike.find((each) => each.image.size === image.size && each.bundle.kernelNames?.join() === kernelNames?.join())
          ?.image
      : undefined;
    const sizes = twin?.kernels?.size.length === image.kernels?.size.length &&
      twin?.kernels && { parts: twin.parts, kernels: { ...image.kernels!, size: twin.kernels.size } };
    return { ...image, narrowedTo, unmatched, unlisted, variableCount, ...sizes };
  };
  return {
    ...old,
    placeholder: old.skipped === 'misnamed' ? file.placeholder : undefined,
    tensile: isSameSize || !file.tensile?.damage ? file.tensile : undefined,
    unlinkedKernels: old.bundles.length === file.bundles.length ? file.unlinkedKernels : undefined,
    hostDebug: file.hostDebug,
    bundles: old.bundles.map((bundle) => ({
      ...bundle,
      images: bundle.images.map((image) => completeImage(image, bundle)),
    })),
  };
}

const LAYER = /(^|(?<=\/))(blobs\/\w+\/[\da-f]+|[\da-f]{64}\/layer\.tar|[\da-f]{64}\.tar)(!\/|$)/;

/**
 * It judged each layer of a container image by itself. Of the files in them, only those that the head's image still
 * has are known to have been in the final file system.
 */
function withImagesFlattened(base: FileRecord[], head: FileRecord[]): FileRecord[] {
  const images = head.filter(({ form }) => form === 'image');
  if (images.length === 0 || !base.some(({ path }) => LAYER.test(path))) return base;
  const isInImage = ({ path }: FileRecord): boolean => images.some((image) => path.startsWith(`${image.path}!/`));
  const layered = base.filter(({ path }) => LAYER.test(path));
  const inside = (path: string): string => path.slice(path.search(LAYER)).replace(LAYER, '');
  const versions = groupBy(layered, ({ path }) => inside(path));
  const survivors = head.filter(isInImage);
  const pairs = pairByPath(
    survivors,
    [...versions.keys()].map((path): FileRecord => ({ path, size: 0, kind: 'other', bundles: [] })),
    {
      pathOf: (file) => (isInImage(file) ? file.path.slice(containersOf(file.path).at(-1)!.length + 2) : file.path),
    },
  );
  const kept = [...pairs].flatMap(([file, { path }]) => {
    const candidates = versions.get(path)!;
    // Which layer was the last is not known, so of several it is the one that the head has.
    const old = candidates.length === 1 ? candidates[0]! : (candidates.find(({ size }) => size === file.size) ?? file);
    return { ...old, path: file.path, faults: file.unread ? undefined : old.faults };
  });
  const wrappers = new Set(layered.flatMap(({ path }) => containersOf(path)));
  const rest = base.filter(({ path }) => !LAYER.test(path) && !wrappers.has(path));
  const sizeOf = (image: FileRecord): number =>
    (images.length === 1 ? base.find(({ path }) => wrappers.has(path) && !LAYER.test(path))?.size : undefined) ??
    image.size;
  return [...rest, ...images.map((image) => ({ ...image, size: sizeOf(image) })), ...kept];
}
