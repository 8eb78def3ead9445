// The tables that the text output and the comment share. In a cell, backticks mark a name.
import { type Change, isNotable } from '../../report/report.js';
import { formatChange, formatSize } from '../../util/words.js';
import type { ShortPath } from '../short-paths.js';

export interface Table {
  header: string[];
  /** How many columns, from the left, hold words. The others hold numbers. */
  wordColumns: number;
  rows: string[][];
  /** The number of further rows, which the report does not keep. */
  omitted?: number;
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

export function withoutColumn(table: Table, column: number): Table {
  const { header, rows, wordColumns } = table;
  const cut = (row: string[]): string[] => row.toSpliced(column, 1);
  return {
    ...table,
    header: cut(header),
    rows: rows.map(cut),
    wordColumns: wordColumns - Number(column < wordColumns),
  };
}

export function sizeCell(size: number): string {
  return size === 0 ? '–' : formatSize(size);
}

/** The headings of `changeCells`. `measure` says what the sizes are, such as `unpacked`. */
export function changeHeadings(measure: string, { head }: Dialect): string[] {
  return [`Base ${measure}`, `${head} ${measure}`, 'Change'];
}
