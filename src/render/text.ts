import { styleText } from 'node:util';
import type { Leg } from './leg.js';
import { type Finding, WHOLE_SCAN } from '../report/finding.js';
import { formatCount } from '../util/words.js';
import { logText, visible } from './escape.js';
import { fileTable, folderTable } from './tables/files.js';
import { kernelTable, resourceTable } from './tables/kernels.js';
import { partTable } from './tables/parts.js';
import type { Dialect, Table } from './tables/table.js';
import { targetTable } from './tables/targets.js';
import { isUnchecked, listToPaste, verdictOf, tally } from './verdict.js';

type Style = Parameters<typeof styleText>[0];
type Paint = (style: Style, text: string) => string;

const DIALECT: Dialect = { head: 'Head', marks: { passed: '✓', warning: '!', failed: '✗' } };
const COLOURS = { error: 'red', failed: 'red', warning: 'yellow', notice: 'cyan', passed: 'green' } as const;
const MAX_ROWS = 30;

/** Tables first and the verdict last, where a terminal leaves it in view. Every finding is shown. */
export function renderText({ report, notes = [] }: Leg, color = false): string {
  const paint: Paint = (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
  const tables = [
    { ...targetTable(report, DIALECT), maxRows: Infinity },
    fileTable(report, DIALECT),
    folderTable(report),
    partTable(report, DIALECT),
    kernelTable(report),
    resourceTable(report),
  ];
  const list = listToPaste(report);
  const remarks = [
    ...(report.comparison?.loosened ?? []).map((line) => `Changed since base: ${line}`),
    ...[...notes, ...report.notes].map((note) => `Note: ${note}`),
    ...(isUnchecked(report) && list
      ? [
          `Note: With no target list and no base with GPU code, a lost target would pass. To require what this build serves, set targets to "${list}".`,
        ]
      : []),
  ];
  const { level, headline } = verdictOf([report]);
  const blocks = [
    ...tables.map((table) => renderTable(table, paint)),
    ...report.findings.map((finding) => renderFinding(finding, paint)),
    remarks.map(logText),
    [
      paint('dim', `${tally(report)} Target sizes are unpacked bytes; file sizes are as shipped.`),
      `${paint(['bold', COLOURS[level]], report.passed ? 'Passed' : 'Failed')}${logText(`: ${headline}`)}`,
    ],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

export function renderFinding(
  { rule, severity, path, message, help, waived, onBase }: Finding,
  paint: Paint = (_, text) => text,
): string[] {
  const label = waived === undefined ? paint(['bold', COLOURS[severity]], severity) : paint('dim', 'waived');
  return [
    `${label} ${logText(`[${rule}]${path === WHOLE_SCAN ? '' : ` ${path}`}${onBase ? ' (already on base)' : ''}`)}`,
    logText(`  ${message}`),
    paint('dim', logText(waived === undefined ? `  → ${help}` : `  Waived: ${waived}`)),
  ];
}

function renderTable(
  { header, wordColumns, rows, maxRows = MAX_ROWS }: Table & { maxRows?: number },
  paint: Paint,
): string[] {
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
    line.replace(/(?<= {2})[✓!✗](?= [\dn])/, (mark) =>
      paint(mark === '✓' ? 'green' : mark === '!' ? 'yellow' : 'red', mark),
    ),
  );
  return [
    paint('bold', first!),
    ...marked,
    ...(rows.length > maxRows ? [paint('dim', `… and ${formatCount(rows.length - maxRows)} more`)] : []),
  ];
}
