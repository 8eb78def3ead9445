import { byText, distinct } from '../util/collections.js';
import type { Bundle, Image } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { type Vendor, vendorOf } from '../targets/target.js';

/** What findings name: a library, a folder of single-target files, or a kpack-split library with its archives. */
export interface Component {
  path: string;
  kind: 'file' | 'folder' | 'kpack';
  files: FileRecord[];
  units: Unit[];
  /** Its code is in kpack archives, none of which was scanned. */
  external?: boolean;
}

/** What must serve a GPU by itself, because the runtime chooses code for each separately. Normally one source file. */
export interface Unit {
  bundles: Bundle[];
  /** Where its bundles are, if they are in one file. */
  file?: FileRecord;
  /** For kpack. */
  wrapperIndex?: number;
  /** Sorted, and only those that a runtime would choose from. */
  targets: string[];
  /** Whose targets are required of it. */
  vendors: Vendor[];
  /** It may hold more than `targets` says, so it is not blamed for what it lacks. */
  unreadable: boolean;
}

/** Each bundle is a unit, except that OffloadBinaries hold one target each and so form one together. */
export function unitsOfFile(file: FileRecord): Unit[] {
  const binaries = file.bundles.filter(({ format }) => format === 'offload-binary');
  const units = file.bundles
    .filter(({ format }) => format !== 'offload-binary')
    .map((bundle) => unitOf([bundle], file));
  if (binaries.length === 0) return units;
  // Stray bytes or an unknown magic may be one of them.
  const unit = unitOf(binaries, file);
  return [
    ...units,
    { ...unit, unreadable: unit.unreadable || file.faults?.some(({ rule }) => rule === 'corrupt-bundle') === true },
  ];
}

export function unitOf(bundles: Bundle[], file?: FileRecord, moreTargets: string[] = []): Unit {
  const images = bundles.flatMap(loadableImages);
  const targets = distinct([...images.map(({ target }) => target), ...moreTargets]).sort(byText);
  const vendors: Vendor[] = [];
  const isEmpty = bundles.every((bundle) => bundle.images.length === 0 && bundle.format !== 'fatbin');
  if (isEmpty || targets.some((target) => vendorOf(target) === 'amd')) vendors.push('amd');
  // NVIDIA's device link adds a stub without kernels, which no launch needs.
  if (images.some(({ target, kernelCount }) => vendorOf(target) === 'nvidia' && kernelCount !== 0))
    vendors.push('nvidia');
  return { bundles, file, targets, vendors, unreadable: bundles.some(({ unreadable }) => unreadable) };
}

/** LTO-IR runs nowhere until it is linked, and an OpenMP entry beside HIP entries never matches a HIP request. */
function loadableImages({ images }: Bundle): Image[] {
  const hasHip = images.some(({ offloadKind }) => offloadKind === 'hip');
  return images.filter(({ fileType, offloadKind }) => fileType !== 'lto-ir' && !(hasHip && offloadKind === 'openmp'));
}
