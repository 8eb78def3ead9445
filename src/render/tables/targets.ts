import type { Change } from '../../report/report.js';
import type { Outcome, TargetCoverage } from '../../judge/outcome.js';
import { productOf } from '../../targets/products.js';
import { groupBy, sum } from '../../util/collections.js';
import { listOf, shorten } from '../../util/words.js';
import { changeCells, changeHeadings, type Dialect, sizeCell, type Table } from './table.js';

type Row = TargetCoverage & Change;

/** Rows are merged only if there are more targets than this. */
const MAX_UNMERGED = 12;
/** A target that accounts for more than this share of the change in size is never merged into a shared row. */
const SHARE_TO_STAND_ALONE = 0.25;
const LEVELS = ['failed', 'warning'];

/** Returns the table of targets. With `merge`, a long table puts targets with the same result in one row. */
export function targetTable({ report, build, coverage }: Outcome, dialect: Dialect, merge = false): Table {
  const { comparison } = report;
  const before = new Map(comparison?.targets.map(({ target, base }) => [target, base]));
  const all = coverage.map((each): Row => ({
    ...each,
    base: before.get(each.target) ?? 0,
    head: build.targets.get(each.target) ?? 0,
  }));
  const rows = all.filter(({ level, remark, base, head }) => level || remark || base !== head || !comparison);
  const groups =
    merge && rows.length > MAX_UNMERGED ? merged(rows, comparison !== undefined) : rows.map((row) => [row]);
  return {
    header: ['Target', 'Coverage', ...(comparison ? changeHeadings('unpacked', dialect) : ['Unpacked'])],
    wordColumns: 2,
    rows: groups.map((group) => {
      const { target, level, remark } = group[0]!;
      const names = group.map((row) => shorten(row.target, 60));
      const sizes = { base: sum(group, (row) => row.base), head: sum(group, (row) => row.head) };
      return [
        group.length === 1 ? [names[0], productOf(target)].filter(Boolean).join(' · ') : listOf(names, 24),
        [level && dialect.marks[level], remark].filter(Boolean).join(' ') || '–',
        ...(comparison ? changeCells(sizes) : [sizeCell(sizes.head)]),
      ];
    }),
  };
}

function merged(rows: Row[], hasBase: boolean): Row[][] {
  const changeOf = ({ base, head }: Change): number => Math.abs(head - base);
  const gross = sum(rows, changeOf);
  const resultOf = (row: Row): unknown =>
    hasBase && changeOf(row) > SHARE_TO_STAND_ALONE * gross
      ? row
      : [row.level, row.remark, row.base === 0, row.head === 0].join();
  const rank = ([row]: Row[]): number => (LEVELS.includes(row!.level!) ? LEVELS.indexOf(row!.level!) : LEVELS.length);
  return [...groupBy(rows, resultOf).values()].sort((a, b) => rank(a) - rank(b) || a.length - b.length);
}
