// The tables that the text output and the comment share. In a cell, backticks mark a name.
import type { Change } from '../../report/report.js';
import { formatChange, formatSize } from '../../util/words.js';

export interface Table {
  header: string[];
  /** How many columns, from the left, hold words. The others hold numbers. */
  wordColumns: number;
  rows: string[][];
}

/** What differs between a terminal and a comment. */
export interface Dialect {
  head: string;
  marks: { passed: string; warning: string; failed: string };
}

export function changeCells({ base, head }: Change): string[] {
  return [sizeCell(base), sizeCell(head), base === head ? '–' : formatChange(base, head)];
}

export function sizeCell(size: number): string {
  return size === 0 ? '–' : formatSize(size);
}
