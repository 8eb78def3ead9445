import { styleText } from 'node:util';
import { formatCount } from '../util/words.js';
import { logText, visible } from './escape.js';
import type { Table } from './tables/table.js';

export type Paint = (style: Parameters<typeof styleText>[0], text: string) => string;

export const PLAIN: Paint = (_, text) => text;
export const COLOURED: Paint = (style, text) => styleText(style, text, { validateStream: false });

/** Returns a table as aligned lines for a terminal, or no lines if it has no rows. */
export function renderTable(table: Table, paint: Paint, maxRows = Infinity): string[] {
  const { header, wordColumns, rows, omitted = 0 } = table;
  if (rows.length === 0) return [];
  const cells = [header, ...rows.slice(0, maxRows)].map((row) => row.map((cell) => visible(cell.replaceAll('`', ''))));
  const widths = header.map((_, column) => cells.reduce((width, row) => Math.max(width, row[column]!.length), 0));
  const [first, ...rest] = cells.map((row) =>
    logText(
      row
        .map((cell, column) => (column < wordColumns ? cell.padEnd(widths[column]!) : cell.padStart(widths[column]!)))
        .join('  ')
        .trimEnd(),
    ),
  );
  const marked = rest.map((line) =>
    line.replace(/(?<= {2})[✓!✗](?= |$)/, (mark) =>
      paint(mark === '✓' ? 'green' : mark === '!' ? 'yellow' : 'red', mark),
    ),
  );
  const more = omitted + Math.max(0, rows.length - maxRows);
  return [paint('bold', first!), ...marked, ...(more > 0 ? [paint('dim', `… and ${formatCount(more)} more`)] : [])];
}

/** Joins blocks of lines, with an empty line between those that have any. */
export function paragraphs(blocks: string[][]): string {
  return `${blocks
    .filter(({ length }) => length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}
