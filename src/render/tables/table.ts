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

/** The table settings that differ between terminal output and the PR comment. */
export interface Dialect {
  head: string;
  marks: { passed: string; warning: string; failed: string };
  shortPath: ShortPath;
  /** The length at which a kernel's name is cut. */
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

/** Returns the headings of the base, head and change columns. `measure` names the size, such as `unpacked`. */
export function changeHeadings(measure: string, { head }: Dialect): string[] {
  return [`Base ${measure}`, `${head} ${measure}`, 'Change'];
}
