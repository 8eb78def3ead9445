import { styleText } from 'node:util';
import { type Finding, WHOLE_SCAN } from '../report/finding.js';
import { listOf } from '../util/words.js';
import { explanationOf } from './causes.js';
import { changedCodeLine } from './changed-code.js';
import { logText } from './escape.js';
import type { Leg } from './leg.js';
import { registersLine } from './registers.js';
import { shortPaths } from './short-paths.js';
import { storiesOf, type Story } from './stories.js';
import { fileTable, folderTable } from './tables/files.js';
import { kernelTable } from './tables/kernels.js';
import type { Dialect } from './tables/table.js';
import { targetTable } from './tables/targets.js';
import { type Paint, paragraphs, renderTable } from './text-table.js';
import { tally, verdictOf } from './verdict.js';

const MAX_PATHS_OF_NOTICE = 3;
const MARKS = { passed: '✓', warning: '!', failed: '✗' };
const HOW_TO_ACCEPT =
  'If this is intended, "fatcheck accept" edits the config. Give it this run\'s JSON report, or the base and the head.';
const COLOURS = { error: 'red', failed: 'red', warning: 'yellow', notice: 'cyan', passed: 'green' } as const;

/** The causes and tables first and the verdict last, where a terminal leaves it in view. Every finding is shown. */
export function renderText(leg: Leg, color = false): string {
  const { report, isUnchecked, failure, notes = [] } = leg;
  const paint: Paint = (style, text) => (color ? styleText(style, text, { validateStream: false }) : text);
  const dialect: Dialect = { head: 'Head', marks: MARKS, shortPath: shortPaths(leg), nameLength: 120 };
  const tables = [
    { ...targetTable(leg, dialect), maxRows: Infinity },
    ...[fileTable, folderTable, kernelTable].map((tableOf) => tableOf(leg, dialect)),
  ];
  const advice =
    'With no target list and no base, a lost target would pass. "fatcheck init" writes a list for this build.';
  const remarks = [
    ...(failure ? [failure] : []),
    ...(report.edit && report.comparison && !report.passed ? [HOW_TO_ACCEPT] : []),
    ...(report.comparison?.loosened ?? []).map((line) => `Changed since base: ${line}`),
    ...[...notes, ...report.notes, ...(isUnchecked && report.passed ? [advice] : [])].map((note) => `Note: ${note}`),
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
    ...storiesOf(leg).map((story) => renderFinding(story, paint)),
    remarks.map(logText),
    [
      ...[changedCodeLine(leg), registersLine(leg), report.needsSummary].flatMap((line) => (line ? logText(line) : [])),
      paint('dim', tally(leg)),
      `${paint(['bold', COLOURS[level]], report.passed ? 'Passed' : 'Failed')}${logText(`: ${headline}`)}`,
    ],
  ];
  return paragraphs(blocks);
}

export function renderFinding(finding: Finding & Partial<Story>, paint: Paint = (_, text) => text): string[] {
  const { rule, severity, path, otherPaths = [], message, help, waived, onBase } = finding;
  const others = listOf(otherPaths, severity === 'notice' ? MAX_PATHS_OF_NOTICE : Infinity);
  const label = waived === undefined ? paint(['bold', COLOURS[severity]], severity) : paint('dim', 'waived');
  return [
    `${label} ${logText(`[${rule}]${path === WHOLE_SCAN ? '' : ` ${path}`}${onBase ? ' (already on base)' : ''}`)}`,
    logText(`  ${message}`),
    ...(otherPaths.length > 0 ? [logText(`  The same goes for ${others}.`)] : []),
    paint('dim', logText(waived === undefined ? `  → ${help}` : `  Waived: ${waived}`)),
  ];
}
