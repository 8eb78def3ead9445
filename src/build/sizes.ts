import { byText, entryOf, sum } from '../util/collections.js';
import { bundlesOf, type Component, componentsOf, imagesOf, namedTarget } from './components.js';
import type { Image } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { containersOf } from '../util/paths.js';
import type { Change, FileSizes } from '../report/report.js';
import { processorOf } from '../targets/target.js';

/** The bytes that `size-budget` counts. */
export function shippedSize(files: FileRecord[], isIncluded?: (path: string) => boolean): number {
  return sum(shippedFiles(files, isIncluded), ({ size }) => size);
}

/** The outermost files that hold device code or belong to it: a wheel rather than the library in it. */
function shippedFiles(files: FileRecord[], isIncluded: (path: string) => boolean = () => true): FileRecord[] {
  const own = componentsOf(files).flatMap((component) => component.files);
  const paths = new Set(own.flatMap(({ path }) => [path, ...containersOf(path)]));
  const counted = files.filter(({ path }) => paths.has(path) && isIncluded(path));
  const countedPaths = new Set(counted.map(({ path }) => path));
  return counted.filter(({ path }) => !containersOf(path).some((container) => countedPaths.has(container)));
}

export function allImages(files: FileRecord[]): Image[] {
  return files.flatMap(({ bundles }) => bundles.flatMap(({ images }) => images));
}

/** Whether some kernels were only counted, so that their bytes are labelled `shared`. */
export function hasUnlistedKernels(images: Image[]): boolean {
  return images.some(({ kernelCount, kernels }) => kernelCount && !kernels);
}

/** Unpacked bytes by target, sorted by name. */
export function targetSizes(files: FileRecord[]): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const { bundles } of files) {
    for (const { images } of bundles)
      for (const { target, size } of images) sizes.set(target, (sizes.get(target) ?? 0) + size);
  }
  return new Map([...sizes].sort(([a], [b]) => byText(a, b)));
}

export function componentSizes(component: Component): FileSizes {
  const stored = sum(bundlesOf(component), ({ storedSize }) => storedSize);
  const unpacked = sum(imagesOf(component), ({ size }) => size);
  const [first] = component.files;
  if (component.kind === 'folder') return { size: sum(component.files, ({ size }) => size), stored, unpacked };
  // A kpack archive serves many libraries, so each counts only its own entries.
  const ownSize = first && first.kind !== 'kpack' ? first.size : 0;
  return { size: ownSize + (component.kind === 'kpack' ? stored : 0), stored, unpacked };
}

/** For each outermost package with device code: its size, and the sums over the bundles in it. */
export function packageSizes(files: FileRecord[]): Map<FileRecord, FileSizes> {
  const packages = shippedFiles(files).filter(({ kind }) => kind === 'package');
  const sizes = new Map(packages.map(({ path, size }) => [path, { size, stored: 0, unpacked: 0 }]));
  for (const { path, bundles } of files) {
    const total = containersOf(path)
      .map((container) => sizes.get(container))
      .find(Boolean);
    if (!total) continue;
    total.stored += sum(bundles, ({ storedSize }) => storedSize);
    total.unpacked += sum(
      bundles.flatMap(({ images }) => images),
      ({ size }) => size,
    );
  }
  return new Map(packages.map((file) => [file, sizes.get(file.path)!]));
}

export interface FolderShare {
  code: number;
  indexes: number;
  compressible: number;
}

/** What each processor's files in a folder weigh as shipped. An index for no single target is under ''. */
export function folderShares({ files }: Component): Map<string, FolderShare> {
  const shares = new Map<string, FolderShare>();
  for (const file of files) {
    const target = file.bundles[0]?.images[0]?.target ?? namedTarget(file) ?? '';
    const share = entryOf(shares, processorOf(target), () => ({ code: 0, indexes: 0, compressible: 0 }));
    share[file.kind === 'index' ? 'indexes' : 'code'] += file.size;
    share.compressible += file.compressible ?? 0;
  }
  return shares;
}

/** Rebuilding the same source moves sizes by a few bytes, which is not news. */
export function isNotable({ base, head }: Change): boolean {
  const change = Math.abs(head - base);
  return change >= 2 ** 20 || (change >= 1024 && change >= base / 1000) || (base === 0) !== (head === 0);
}
