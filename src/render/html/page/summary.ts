import { WHOLE_SCAN, type Finding } from '../../../report/finding.js';
import type { Change } from '../../../report/report.js';
import { formatSize } from '../../../util/words.js';
import type { PageData } from '../page-data.js';
import { drawChange } from './change.js';
import { el, paged, type Child } from './dom.js';

const MARKS = { failed: '✗', warning: '!', passed: '✓' };

/** The verdict, the totals and the findings. */
export function drawSummary({ verdict, shipped, findings, notes, hasBase }: PageData, unpacked: Change): HTMLElement {
  const total = (name: string, size: Change, compared: boolean): HTMLElement =>
    el('span', `${name} `, el('b', formatSize(size.head)), ' ', compared && drawChange(size));
  const list = el(
    'ul.findings',
    ...notes.map((note) => el('li', el('span.severity', 'note'), el('p', ...marked(note)))),
  );
  return el(
    'header',
    el('h1', el(`span.mark.${verdict.level}`, MARKS[verdict.level]), ` GPU code: ${verdict.headline}`),
    el(
      'p.totals',
      shipped && total('Files as shipped', shipped, true),
      total('Device code, unpacked', unpacked, hasBase),
    ),
    list,
    paged(list, findings, 5, drawFinding),
  );
}

function drawFinding({ rule, severity, path, message, help, waived, onBase }: Finding): HTMLElement {
  return el(
    'li',
    waived === undefined ? el(`span.severity.${severity}`, severity) : el('span.severity', 'waived'),
    el(
      'div',
      el('p', path !== WHOLE_SCAN && el('b', `${path}: `), ...marked(message)),
      el(
        'p.quiet',
        ...(waived === undefined ? marked(help) : [`Waived: ${waived}`]),
        ` [${rule}${onBase ? ', already on base' : ''}]`,
      ),
    ),
  );
}

/** Backticks mark names. */
function marked(text: string): Child[] {
  return text.split('`').map((piece, index) => (index % 2 === 1 ? el('code', piece) : piece));
}
