import type { KernelChange } from '../../report/report.js';
import type { Outcome } from '../../judge/outcome.js';
import { distinct, groupBy } from '../../util/collections.js';
import { formatChange, formatCount, plural, quote, shorten } from '../../util/words.js';
import { nameFiles } from '../short-paths.js';
import type { Dialect, Table } from './table.js';

/** The kernels that changed. A kernel that changed alike in several files has one row. */
export function kernelTable({ report: { comparison }, build }: Outcome, { nameLength, shortPath }: Dialect): Table {
  const changes = comparison?.kernels ?? [];
  const hasSeveralFiles = distinct([...build.components, ...changes].map(({ path }) => path)).length > 1;
  const alike = groupBy(changes, (change) => JSON.stringify({ ...change, path: undefined }));
  const rows = [...alike.values()].map((copies) => {
    const { name, base, head } = copies[0]!;
    return [
      kernelName(name, nameLength),
      ...(hasSeveralFiles
        ? [
            nameFiles(
              copies.map(({ path }) => path),
              shortPath,
            ),
          ]
        : []),
      whatHappened(copies[0]!),
      base === head ? '–' : `${formatChange(base, head)}${copies.length > 1 ? ' each' : ''}`,
    ];
  });
  const header = ['Kernel', ...(hasSeveralFiles ? ['In'] : []), 'What', 'Unpacked code'];
  return { header, wordColumns: header.length - 1, rows, omitted: comparison?.unlisted?.kernels };
}

/** Shortens a demangled name. The parameters go first, since the template arguments tell instances apart. */
export function kernelName(name: string, max: number): string {
  // Every kernel returns void.
  const whole = name.replace(/^void /, '');
  return quote(shorten(whole.length > max ? withoutParameters(whole) : whole, max));
}

function withoutParameters(name: string): string {
  return name.replaceAll('(anonymous namespace)::', '').replace(/(?<=[>\w])\([^]*\)$/, '');
}

function whatHappened({ added, removed, resized, renamed = 0, edited = 0, base, head }: KernelChange): string {
  if (added + removed + resized + renamed + edited === 1) {
    const [only] = Object.entries({ added, removed, renamed, edited }).find(([, count]) => count > 0) ?? [];
    return only ?? (head > base ? 'grew' : 'shrank');
  }
  const parts = [
    added && `+${plural(added, 'instance')}`,
    removed && (added ? `${formatCount(removed)} removed` : `−${plural(removed, 'instance')}`),
    resized && `${formatCount(resized)} resized`,
    edited && `${formatCount(edited)} edited`,
    renamed && `${formatCount(renamed)} renamed`,
  ];
  return parts.filter(Boolean).join(', ');
}
