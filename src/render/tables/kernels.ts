import type { Resource } from '../../inventory/code.js';
import type { KernelChange } from '../../report/report.js';
import type { Outcome } from '../../judge/outcome.js';
import { vendorOf } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import { formatChange, formatCount, listOf, plural, quote, shorten } from '../../util/words.js';
import { type Dialect, pathCell, type Table } from './table.js';

const LABELS: Record<Resource, string> = {
  occupancy: 'Occupancy',
  sgprs: 'SGPRs',
  vgprs: 'VGPRs',
  sgprSpills: 'SGPR spills',
  vgprSpills: 'VGPR spills',
  scratch: 'Scratch bytes',
  lds: 'LDS bytes',
};
const CUDA_LABELS = { vgprs: 'Registers', scratch: 'Stack bytes', lds: 'Shared bytes' };
const COLUMNS = Object.keys(LABELS) as Resource[];

const MAX_INSTANCES = 6;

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

/** Targets on which a kernel changed alike share a row. Of a long list, each template shows only its worst instance. */
export function resourceTable({ report: { comparison } }: Outcome, dialect: Dialect): Table {
  const all = comparison?.resources ?? [];
  let groups = [...groupBy(all, ({ path, name, changes }) => JSON.stringify([path, name, changes])).values()];
  if (groups.length > MAX_INSTANCES) {
    const families = groupBy(groups, ([first]) => withoutParameters(first!.name).replace(/<.*|_MT\d.*/, ''));
    groups = [...families.values()].map(([worst]) => worst!);
  }
  const columns = COLUMNS.filter((resource) => groups.some(([first]) => first!.changes[resource]));
  const vendors = groups.flat().map(({ target }) => vendorOf(target));
  const labels = vendors.includes('amd') ? LABELS : { ...LABELS, ...CUDA_LABELS };
  const rows = groups.map((group) => {
    const { name, changes } = group[0]!;
    return [
      nameCell(name, dialect),
      listOf(
        group.map(({ target }) => target),
        4,
      ),
      ...columns.map((resource) => (changes[resource] ? `${changes[resource].base} → ${changes[resource].head}` : '')),
    ];
  });
  return {
    header: ['Kernel', 'Target', ...columns.map((resource) => labels[resource])],
    wordColumns: 2,
    rows,
    weights: groups.map((group) => group.length),
    omitted: all.length - groups.flat().length + (comparison?.unlisted?.resources ?? 0),
  };
}

/** Template arguments tell instances apart, so the parameters are the first to go. */
function nameCell(name: string, { nameLength }: Dialect): string {
  // Every kernel returns void.
  const whole = name.replace(/^void /, '');
  return quote(shorten(whole.length > nameLength ? withoutParameters(whole) : whole, nameLength));
}

function withoutParameters(name: string): string {
  return name.replaceAll('(anonymous namespace)::', '').replace(/(?<=[>\w])\([^]*\)$/, '');
}

function whatHappened({ added, removed, resized, renamed = 0, edited = 0, base, head }: KernelChange): string {
  if (added + removed + resized + renamed + edited === 1)
    return added
      ? 'added'
      : removed
        ? 'removed'
        : renamed
          ? 'renamed'
          : edited
            ? 'edited'
            : head > base
              ? 'grew'
              : 'shrank';
  const parts = [
    added && `+${plural(added, 'instance')}`,
    removed && (added ? `${formatCount(removed)} removed` : `−${plural(removed, 'instance')}`),
    resized && `${formatCount(resized)} resized`,
    edited && `${formatCount(edited)} edited`,
    renamed && `${formatCount(renamed)} renamed`,
  ];
  return parts.filter(Boolean).join(', ');
}
