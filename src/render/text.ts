import { type Finding, WHOLE_SCAN } from '../report/finding.js';
import { formatDelta, listOf, plural } from '../util/words.js';
import { whyOf } from './causes.js';
import { logText } from './escape.js';
import type { Leg } from './leg.js';
import { factsOf, notesOf } from './remarks.js';
import { shortPaths } from './short-paths.js';
import { storiesOf, type Story } from './stories.js';
import { fileTable, folderTable } from './tables/files.js';
import { kernelTable } from './tables/kernels.js';
import type { Dialect } from './tables/table.js';
import { targetTable } from './tables/targets.js';
import { COLOURED, paragraphs, PLAIN, renderTable } from './text-table.js';
import { tally, verdictOf } from './verdict.js';

const MAX_ROWS = 30;
const MAX_FINDINGS = 5;
const MAX_PATHS_OF_NOTICE = 3;
const MARKS = { passed: '✓', warning: '!', failed: '✗' };
const HOW_TO_ACCEPT =
  'If this is intended, "fatcheck accept" edits the config. Give it this run\'s JSON report, or the base and the head.';
const COLOURS = { error: 'red', failed: 'red', warning: 'yellow', notice: 'cyan', passed: 'green' } as const;

/** Renders a report for a terminal, with every finding. The verdict comes last, where it stays in view. */
export function renderText(leg: Leg, color = false): string {
  const { report, failure, notes = [] } = leg;
  const paint = color ? COLOURED : PLAIN;
  const dialect: Dialect = { head: 'Head', marks: MARKS, shortPath: shortPaths(leg), nameLength: 120 };
  const remarks = [
    ...(failure ? [failure] : []),
    ...(report.edit && report.comparison && !report.passed ? [HOW_TO_ACCEPT] : []),
    ...(report.comparison?.loosened ?? []).map((line) => `Changed since base: ${line}`),
    ...[...notes, ...notesOf(leg)].map((note) => `Note: ${note}`),
  ];
  const why = whyOf(leg);
  const { level, headline } = verdictOf([leg]);
  const blocks = [
    why
      ? [
          paint('bold', why.title),
          ...why.causes.map(({ bytes, label }) => logText(`  ${formatDelta(bytes)} ${label}`)),
          ...(why.remark ? [paint('dim', `  ${why.remark}`)] : []),
        ]
      : [],
    renderTable(targetTable(leg, dialect), paint),
    ...[fileTable, folderTable, kernelTable].map((tableOf) => renderTable(tableOf(leg, dialect), paint, MAX_ROWS)),
    ...storiesOf(leg).map((story) =>
      renderFinding({ ...story, otherPaths: story.otherPaths.map(dialect.shortPath) }, paint),
    ),
    remarks.map(logText),
    [
      ...factsOf(leg).map(logText),
      paint('dim', tally(leg)),
      `${paint(['bold', COLOURS[level]], report.passed ? 'Passed' : 'Failed')}${logText(`: ${headline}`)}`,
    ],
  ];
  return paragraphs(blocks);
}

/** Renders only the first few findings, for commands such as `init` and `explain`. */
export function renderFirstFindings(stories: Story[], paint = PLAIN): string[][] {
  const shown = stories.slice(0, MAX_FINDINGS).map((story) => renderFinding(story, paint));
  const more = stories.length - shown.length;
  return more > 0 ? [...shown, [`"fatcheck scan" shows ${plural(more, 'more finding')}.`]] : shown;
}

export function renderFinding(finding: Finding & Partial<Story>, paint = PLAIN): string[] {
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
