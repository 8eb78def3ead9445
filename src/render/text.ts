import { styleText } from 'node:util';
import { type Finding, WHOLE_SCAN } from '../report/finding.js';
import { formatCount } from '../util/words.js';
import { explanationOf } from './causes.js';
import { logText, visible } from './escape.js';
import type { Leg } from './leg.js';
import { shortPaths } from './short-paths.js';
import { storiesOf } from './stories.js';
import { fileTable, folderTable } from './tables/files.js';
import { kernelTable, resourceTable } from './tables/kernels.js';
import { partTable } from './tables/parts.js';
import type { Dialect, Table } from './tables/table.js';
import { targetTable } from './tables/targets.js';
import { tally, verdictOf } from './verdict.js';

type Style = Parameters<typeof styleText>[0];
type Paint = (style: Style, text: string) => string;

const MARKS = { passed: '✓', warning: '!', failed: '✗' };
const COLOURS = { error: 'red', failed: 'red', warning: 'yellow', notice: 'cyan', passed: 'green' } as const;
const MAX_ROWS = 30;

/** The causes and tables first and the verdict last, where a terminal leaves it in view. Every finding is shown. */
export function renderText(leg: Leg, color = false): string {
  const { report, findings, listToPaste, notes = [] } = leg;
  const paint: Paint = (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
  const dialect: Dialect = { head: 'Head', marks: MARKS, shortPath: shortPaths(leg), nameLength: 120 };
  const tables = [
    { ...targetTable(leg, dialect), maxRows: Infinity },
    ...[fileTable, folderTable, partTable, kernelTable, resourceTable].map((tableOf) => tableOf(leg, dialect)),
  ];
  const advice = `With no target list and no base with GPU code, a lost target would pass. To require what this build serves, set targets to "${listToPaste.join(';')}".`;
  const remarks = [
    ...(report.comparison?.loosened ?? []).map((line) => `Changed since base: ${line}`),
    ...[...notes, ...report.notes, ...(listToPaste.length > 0 ? [advice] : [])].map((note) => `Note: ${note}`),
  ];
  const why = explanationOf(leg);
  const { level, headline } = verdictOf([leg]);
  const blocks = [
    why
      ? [
          paint('bold', why.title),
          ...why.lines.map((line) => logText(`  ${line}`)),
          ...why.remarks.map((remark) => paint('dim', `  ${remark}`)),
        ]
      : [],
    ...tables.map((table) => renderTable(table, paint)),
    ...storiesOf(findings).flatMap((story) => story.paths.map((path) => renderFinding({ ...story, path }, paint))),
    remarks.map(logText),
    [
      paint('dim', `${tally(leg)} Target sizes are unpacked bytes; file sizes are as shipped.`),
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
  { header, wordColumns, rows, omitted = 0, maxRows = MAX_ROWS }: Table & { maxRows?: number },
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
    line.replace(/(?<= {2})[✓!✗](?= |$)/, (mark) =>
      paint(mark === '✓' ? 'green' : mark === '!' ? 'yellow' : 'red', mark),
    ),
  );
  const more = Math.max(0, rows.length - maxRows) + omitted;
  return [paint('bold', first!), ...marked, ...(more > 0 ? [paint('dim', `… and ${formatCount(more)} more`)] : [])];
}
