import type { Outcome } from '../../judge/outcome.js';
import type { KernelChange } from '../../report/report.js';
import { distinct, groupBy } from '../../util/collections.js';
import { formatChange, formatCount, plural, quote, shorten } from '../../util/words.js';
import { nameFiles } from '../short-paths.js';
import { type Dialect, type Table, withoutColumn } from './table.js';

const STATES = ['added', 'removed', 'resized', 'edited', 'renamed'] as const;

/** The kernels that changed. A kernel that changed alike in several files has one row. */
export function kernelTable({ report: { comparison } }: Outcome, { nameLength, shortPath }: Dialect): Table {
  const alike = groupBy(comparison?.kernels ?? [], (change) => JSON.stringify({ ...change, path: undefined }));
  const rows = [...alike.values()].map((copies) => {
    const { name, base, head } = copies[0]!;
    const paths = copies.map(({ path }) => path);
    const change = base === head ? '–' : `${formatChange(base, head)}${copies.length > 1 ? ' each' : ''}`;
    return [kernelName(name, nameLength), nameFiles(paths, shortPath), whatHappened(copies[0]!), change];
  });
  const header = ['Kernel', 'In', 'What', 'Unpacked code'];
  const table = { header, wordColumns: 3, rows, omitted: comparison?.unlisted?.kernels };
  return distinct(rows.map((row) => row[1])).length > 1 ? table : withoutColumn(table, 1);
}

/** Shortens a demangled kernel name. Parameters are dropped first, as template arguments tell instances apart. */
export function kernelName(name: string, max: number): string {
  // The return type is dropped, since every kernel returns void.
  const whole = name.replace(/^void /, '');
  return quote(
    shorten(whole.length > max ? withoutParameters(whole).replaceAll('(anonymous namespace)::', '') : whole, max),
  );
}

export function withoutParameters(name: string): string {
  if (!name.endsWith(')')) return name;
  let start = name.length - 1;
  for (let depth = 1; depth > 0 && start > 0;) depth += { ')': 1, '(': -1 }[name[--start]!] ?? 0;
  return name.slice(0, start) || name;
}

/** Returns `grew` for one kernel, and `4 instances added, 2 removed` for several. */
function whatHappened(change: KernelChange): string {
  const [first = 'resized', ...others] = STATES.filter((state) => change[state]);
  if (others.length === 0 && change[first] === 1)
    return first !== 'resized' ? first : change.head > change.base ? 'grew' : 'shrank';
  const rest = others.map((state) => `, ${formatCount(change[state]!)} ${state}`);
  return `${plural(change[first]!, 'instance')} ${first}${rest.join('')}`;
}
