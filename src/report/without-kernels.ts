import type { FileRecord } from '../inventory/inventory.js';
import type { TensileIndex } from '../inventory/store-files.js';
import { sum } from '../util/collections.js';
import { JSON_LIMITS } from './json-limits.js';
import type { Report } from './report.js';

/** The share of each limit that kernels may take. */
const SHARE_FOR_KERNELS = 0.9;
/** A generous estimate for a number in a kernel table, with its comma. */
const CHARACTERS_PER_NUMBER = 5;

/** Returns the report, or a copy without kernels if they would make it too large to read back. */
export function readable(report: Report): Report {
  const bundles = report.files.flatMap((file) => file.bundles);
  const lists = [...bundles, ...report.files.flatMap(({ tensile }) => tensile ?? [])].map(
    ({ kernelNames = [] }) => kernelNames,
  );
  const names = sum(lists, ({ length }) => length);
  const numbers = sum(bundles, ({ images }) =>
    sum(images, ({ kernels }) => (kernels ? kernels.name.length * Object.keys(kernels).length : 0)),
  );
  const characters =
    sum(lists, (list) => sum(list, ({ length }) => length + '"",'.length)) + CHARACTERS_PER_NUMBER * numbers;
  if (
    characters <= SHARE_FOR_KERNELS * JSON_LIMITS.text.max &&
    names + numbers <= SHARE_FOR_KERNELS * JSON_LIMITS.values.max
  )
    return report;
  const note = 'The kernels were checked, but are left out of this report, which could not be read back with so many.';
  return { ...withoutKernels(report), notes: [...report.notes, note] };
}

/** Returns a copy without the lists of kernels. The findings, the comparison and the verdict stay. */
export function withoutKernels(report: Report): Report {
  return { ...report, settings: { ...report.settings, kernels: false }, files: report.files.map(fileWithoutKernels) };
}

function fileWithoutKernels(file: FileRecord): FileRecord {
  const bundles = file.bundles.map((bundle) => ({
    ...bundle,
    kernelNames: undefined,
    unregistered: undefined,
    images: bundle.images.map((image) => ({ ...image, kernels: undefined, digests: undefined })),
  }));
  return {
    ...file,
    bundles,
    digest: undefined,
    unheldNames: undefined,
    tensile: file.tensile && indexWithoutKernels(file.tensile),
  };
}

function indexWithoutKernels(index: TensileIndex): TensileIndex {
  const routes = index.routes?.map(({ assembly, source, ...route }) => ({
    ...route,
    assembly: assembly && { ...assembly, kernels: undefined },
    source: source && { ...source, kernels: undefined },
  }));
  return { ...index, kernelNames: undefined, routes };
}
