import { type Resource, RESOURCES } from '../../inventory/code.js';
import type { Outcome } from '../../report/outcome.js';
import type { KernelChange } from '../../report/report.js';
import { distinct, groupBy } from '../../util/collections.js';
import { formatChange, listOf, plural, quote, shorten } from '../../util/words.js';
import { type Dialect, pathCell, type Table } from './table.js';

const RESOURCE_LABELS: Record<Resource, string> = {
  sgprs: 'SGPRs',
  vgprs: 'VGPRs',
  sgprSpills: 'SGPR spills',
  vgprSpills: 'VGPR spills',
  scratch: 'Scratch bytes',
  lds: 'LDS bytes',
};

export function kernelTable({ report: { comparison }, build }: Outcome, dialect: Dialect): Table {
  const changes = comparison?.kernels ?? [];
  const hasSeveralFiles = distinct([...build.components, ...changes].map(({ path }) => path)).length > 1;
  const rows = changes.map((change) => [
    nameCell(change.name, dialect),
    ...(hasSeveralFiles ? [pathCell(change.path, dialect)] : []),
    whatHappened(change),
    change.base === change.head ? '–' : formatChange(change.base, change.head),
  ]);
  const header = ['Kernel', ...(hasSeveralFiles ? ['In'] : []), 'What', 'Code size'];
  return { header, wordColumns: header.length - 1, rows, omitted: comparison?.unlisted?.kernels };
}

/** Targets on which a kernel changed alike share a row. */
export function resourceTable({ report: { comparison } }: Outcome, dialect: Dialect): Table {
  const all = comparison?.resources ?? [];
  const columns = RESOURCES.filter((resource) => all.some(({ changes }) => changes[resource]));
  const rows = [...groupBy(all, ({ path, name, changes }) => JSON.stringify([path, name, changes])).values()].map(
    (group) => {
      const { name, changes } = group[0]!;
      return [
        nameCell(name, dialect),
        listOf(
          group.map(({ target }) => target),
          4,
        ),
        ...columns.map((resource) =>
          changes[resource] ? `${changes[resource].base} → ${changes[resource].head}` : '',
        ),
      ];
    },
  );
  const header = ['Kernel', 'Target', ...columns.map((resource) => RESOURCE_LABELS[resource])];
  return { header, wordColumns: 2, rows, omitted: comparison?.unlisted?.resources };
}

function nameCell(name: string, { nameLength }: Dialect): string {
  // Every kernel returns void.
  return quote(shorten(name.replace(/^void /, ''), nameLength));
}

function whatHappened({ added, removed, resized, renamed = 0, base, head }: KernelChange): string {
  if (added + removed + resized + renamed === 1)
    return added ? 'added' : removed ? 'removed' : renamed ? 'renamed' : head > base ? 'grew' : 'shrank';
  const parts = [
    added && `+${plural(added, 'instance')}`,
    removed && `−${plural(removed, 'instance')}`,
    resized && `${plural(resized, 'instance')} resized`,
    renamed && `${plural(renamed, 'instance')} renamed`,
  ];
  return parts
    .filter(Boolean)
    .join(', ')
    .replace(/(?<=instances?\b.*) instances?\b/g, '');
}
