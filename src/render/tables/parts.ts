import { countsKernelsOnly, rollup } from '../../analysis/size-rows.js';
import { PART_NAMES, type PartName } from '../../inventory/code.js';
import type { Outcome } from '../../judge/outcome.js';
import { sum } from '../../util/collections.js';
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

/** The bytes that no GPU loads. */
export const HOST_LABELS = {
  leftover: 'Left by the device link',
  host: 'Host code and data',
  'host-debug': 'Host debug info',
  member: 'Files without GPU code',
};

export function partTable({ report: { comparison }, build }: Outcome, { head }: Dialect): Table {
  const isListed = !countsKernelsOnly(build);
  const label = (part: PartName): string => (part === 'shared' && !isListed ? 'Code and data' : PART_LABELS[part]);
  if (comparison) {
    const rows = comparison.parts
      .filter((row) => row.base + row.head > 0)
      .map((row) => [label(row.part), ...changeCells(row)]);
    return { header: ['Unpacked bytes', 'Base', head, 'Change'], wordColumns: 1, rows };
  }
  const sizes = rollup(build.rows, (row) => row.label);
  const total = sum(sizes.values(), ({ unpacked }) => unpacked);
  const rows = PART_NAMES.map((part) => ({ part, size: sizes.get(part)?.unpacked ?? 0 }))
    .filter(({ size }) => size > 0)
    .map(({ part, size }) => [label(part), formatSize(size), `${Math.round((100 * size) / total)}%`]);
  return { header: ['Unpacked bytes', 'Size', 'Share'], wordColumns: 1, rows };
}
