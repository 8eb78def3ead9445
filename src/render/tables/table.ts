// The tables that the text output and the comment share. In a cell, backticks mark a name.
import { type Change, isNotable } from '../../report/report.js';
import { sum } from '../../util/collections.js';
import { formatChange, formatSize, quote, shorten } from '../../util/words.js';
import { abridged, type ShortPath } from '../short-paths.js';

export interface Table {
  header: string[];
  /** How many columns, from the left, hold words. The others hold numbers. */
  wordColumns: number;
  rows: string[][];
  /** How many items each row stands for. Default: one. */
  weights?: number[];
  /** Items that have no row, most of them because the report itself does not keep them. */
  omitted?: number;
}

/** How many items are not shown when only the first rows are. */
export function leftOut({ rows, weights, omitted = 0 }: Table, shown: number): number {
  return omitted + sum(rows.keys(), (row) => (row < shown ? 0 : (weights?.[row] ?? 1)));
}

/** What differs between a terminal and a comment. */
export interface Dialect {
  head: string;
  marks: { passed: string; warning: string; failed: string };
  shortPath: ShortPath;
  /** The most characters of a kernel's name. */
  nameLength: number;
}

export function changeCells(change: Change): string[] {
  const { base, head } = change;
  return [sizeCell(base), sizeCell(head), base === head ? '–' : isNotable(change) ? formatChange(base, head) : '≈'];
}

export function sizeCell(size: number): string {
  return size === 0 ? '–' : formatSize(size);
}

export function pathCell(path: string, { shortPath }: Dialect): string {
  return quote(shorten(abridged(shortPath(path)), 100));
}
