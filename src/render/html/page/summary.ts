import type { Change } from '../../../report/report.js';
import { formatCount, formatDelta, formatSize } from '../../../util/words.js';
import type { Why } from '../../causes.js';
import type { MapLink, PageData, Path, StoryData } from '../page-data.js';
import { drawChange } from './change.js';
import { button, el, marked, paged } from './dom.js';

/** A callback that zooms the size map to a component, a target or both. */
export type Open = (link: MapLink) => void;

export const MARKS = { failed: '✗', warning: '!', passed: '✓' };

/** Draws the top of the page: the verdict, the total sizes and the findings. */
export function drawSummary({ verdict, totals, findings, notes, hasBase }: PageData): HTMLElement {
  const { shipped, installed, unpacked } = totals;
  const total = (name: string, size: Change): HTMLElement =>
    el('span', `${name} `, el('b', formatSize(size.head)), ' ', hasBase && drawChange(size));
  const isPackaged = shipped.base !== installed.base || shipped.head !== installed.head;
  const list = el('ul.findings');
  return el(
    'header',
    el('h1', el(`span.mark.${verdict.level}`, MARKS[verdict.level]), ' GPU code: ', ...marked(verdict.headline)),
    el(
      'p.totals',
      total('Files as shipped', shipped),
      isPackaged && total('Installed', installed),
      total('GPU code, unpacked', unpacked),
    ),
    list,
    paged(list, findings, 5, (added) => added.map(drawStory)),
    el('ul.findings', ...notes.map((note) => el('li', el('span.severity', 'note'), el('p', ...marked(note))))),
  );
}

function drawStory({
  rule,
  severity,
  file,
  otherPaths,
  morePaths,
  message,
  help,
  waived,
  onBase,
}: StoryData): HTMLElement {
  const others = otherPaths.flatMap((each, index) => [index > 0 && ', ', drawPath(each)]);
  return el(
    'li',
    waived === undefined ? el(`span.severity.${severity}`, severity) : el('span.severity', 'waived'),
    el(
      'div',
      el('p', file && drawPath(file), file && ': ', ...marked(message)),
      others.length > 0 &&
        el('p', 'The same goes for ', ...others, morePaths > 0 && ` and ${formatCount(morePaths)} more`, '.'),
      el(
        'p.quiet',
        ...(waived === undefined ? marked(help) : [`Waived: ${waived}`]),
        ` [${rule}${onBase ? ', already on base' : ''}]`,
      ),
    ),
  );
}

export function drawPath({ path, shortPath }: Path): HTMLElement {
  return Object.assign(el('code', shortPath), { title: path });
}

export function drawCauses({ title, causes, remark }: Why, links: MapLink[], open: Open): HTMLElement {
  const items = causes.map(({ bytes, label }, index) => {
    const amount = el(`b.number.${bytes > 0 ? 'up' : 'down'}`, formatDelta(bytes));
    return el(
      'li',
      amount,
      button('link', () => open(links[index]!), ...marked(label)),
    );
  });
  return el('section', el('h2', title), el('ul.causes', ...items), el('p.quiet', remark));
}
