import { type Resource, RESOURCES } from '../../inventory/code.js';
import { baseName } from '../../util/paths.js';
import type { KernelChange, Report } from '../../report/report.js';
import { formatChange, plural, quote, shorten } from '../../util/words.js';
import type { Table } from './table.js';

const RESOURCE_LABELS: Record<Resource, string> = {
  sgprs: 'SGPRs',
  vgprs: 'VGPRs',
  sgprSpills: 'SGPR spills',
  vgprSpills: 'VGPR spills',
  scratch: 'Scratch bytes',
  lds: 'LDS bytes',
};

export function kernelTable({ comparison }: Report): Table {
  const changes = comparison?.kernels ?? [];
  const hasSeveralFiles =
    comparison !== undefined && comparison.files.filter(({ deviceCode }) => deviceCode).length > 1;
  const rows = changes.map((change) => [
    quote(shorten(change.name, 160)),
    ...(hasSeveralFiles ? [quote(baseName(change.path) || change.path)] : []),
    whatHappened(change),
    formatChange(change.base, change.head),
  ]);
  return {
    header: ['Kernel', ...(hasSeveralFiles ? ['In'] : []), 'What', 'Code size'],
    wordColumns: hasSeveralFiles ? 3 : 2,
    rows,
  };
}

export function resourceTable({ comparison }: Report): Table {
  const changes = comparison?.resources ?? [];
  const columns = RESOURCES.filter((resource) => changes.some((change) => change.changes[resource]));
  const rows = changes.map(({ name, target, changes }) => [
    quote(shorten(name, 160)),
    target,
    ...columns.map((resource) => (changes[resource] ? `${changes[resource].base} → ${changes[resource].head}` : '')),
  ]);
  return {
    header: ['Kernel', 'Target', ...columns.map((resource) => RESOURCE_LABELS[resource])],
    wordColumns: 2,
    rows,
  };
}

function whatHappened({ added, removed, resized, base, head }: KernelChange): string {
  if (added + removed + resized === 1) return added ? 'added' : removed ? 'removed' : head > base ? 'grew' : 'shrank';
  const parts = [
    added && `+${plural(added, 'instance')}`,
    removed && `−${plural(removed, 'instance')}`,
    resized && `${plural(resized, 'instance')} resized`,
  ];
  return parts.filter(Boolean).join(', ');
}
