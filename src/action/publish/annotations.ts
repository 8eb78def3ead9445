import type { Severity } from '../../names/rules.js';
import { type Finding, type JudgedFinding, type Status, WHOLE_SCAN } from '../../report/finding.js';
import { groupBy } from '../../util/collections.js';
import { plural, quote, shorten } from '../../util/words.js';
import { annotate, annotationsLeft } from '../log.js';

// These limits keep an annotation under 4,096 characters, at which the runner cuts it.
const MAX_LINES = 6;
const MAX_LINE_LENGTH = 550;

/** Only a finding that fails the step is annotated as an error. */
const SHOWN_AS: Record<Status, Severity> = {
  failing: 'error',
  open: 'warning',
  'on-base': 'warning',
  waived: 'notice',
  minor: 'notice',
};

/** Writes an annotation for each finding, or for each rule if that would pass the runner's limit of ten. */
export function annotateFindings(all: JudgedFinding[]): void {
  for (const [severity, findings] of groupBy(all, ({ status }) => SHOWN_AS[status])) {
    // One error annotation is kept free for the message that fails the step.
    const room = Math.max(1, annotationsLeft(severity) - Number(severity === 'error'));
    const groups =
      findings.length <= room
        ? findings.map((finding) => [finding])
        : [...groupBy(findings, ({ rule }) => rule).values()];
    if (groups.length > room) groups.push(groups.splice(room - 1).flat());
    for (const group of groups) annotateGroup(severity, group);
  }
}

function annotateGroup(severity: Severity, findings: Finding[]): void {
  const { rule, help } = findings[0]!;
  const oneRule = findings.every((finding) => finding.rule === rule);
  const lines = findings.slice(0, MAX_LINES).map(describe);
  if (oneRule) lines.push(help);
  const cut = lines.map((line) => shorten(line, MAX_LINE_LENGTH));
  if (findings.length > MAX_LINES) cut.push(`The log has ${plural(findings.length - MAX_LINES, 'more finding')}.`);
  annotate(severity, `fatcheck: ${oneRule ? rule : 'other findings'}`, cut);
}

function describe({ path, message, waived, onBase }: Finding): string {
  const place = path === WHOLE_SCAN ? '' : `${quote(path)}: `;
  return `${place}${message}${onBase ? ' The base had this too.' : ''}${waived === undefined ? '' : ` Waived: ${waived}`}`;
}
