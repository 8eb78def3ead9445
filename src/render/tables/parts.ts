import { sum } from '../../util/collections.js';
import { PART_NAMES, type PartName } from '../../inventory/code.js';
import type { Report } from '../../report/report.js';
import { allImages, hasUnlistedKernels } from '../../build/sizes.js';
import { formatSize } from '../../util/words.js';
import { changeCells, type Dialect, type Table } from './table.js';

export const PART_LABELS: Record<PartName, string> = {
  kernels: "Kernels' own code",
  shared: 'Shared functions and data',
  debug: 'Debug info',
  metadata: 'Metadata',
  symbols: 'Symbols',
  other: 'Padding and the rest',
};

export function partTable({ files, comparison }: Report, { head }: Dialect): Table {
  const images = allImages(files);
  const isListed = !hasUnlistedKernels(images);
  const label = (part: PartName): string => (part === 'shared' && !isListed ? 'Code and data' : PART_LABELS[part]);
  if (comparison) {
    const rows = comparison.parts
      .filter((row) => row.base + row.head > 0)
      .map((row) => [label(row.part), ...changeCells(row)]);
    return { header: ['Unpacked bytes', 'Base', head, 'Change'], wordColumns: 1, rows };
  }
  const total = sum(images, ({ size }) => size);
  const rows = PART_NAMES.map((part) => ({ part, size: sum(images, ({ parts }) => parts[part]) }))
    .filter(({ size }) => size > 0)
    .map(({ part, size }) => [label(part), formatSize(size), `${Math.round((100 * size) / total)}%`]);
  return { header: ['Unpacked bytes', 'Size', 'Share'], wordColumns: 1, rows };
}
