import { sum } from '../../../util/collections.js';
import { formatSize, plural } from '../../../util/words.js';
import type { Cell, ComponentData, PageData, TargetData } from '../page-data.js';
import { drawChange } from './change.js';
import { button, type Child, el, paged } from './dom.js';
import { drawPath, MARKS, type Open } from './summary.js';
import { changeOf } from './zoom.js';

/** Draws a card for each target, and a grid of components by targets if there are several components. */
export function drawCoverage(data: PageData, open: Open): HTMLElement {
  const { components, targets, hasBase } = data;
  const cards = targets.map((each) =>
    drawCell('li', each, hasBase, () => open({ target: each.target }), ...nameTarget(each)),
  );
  const [only] = components.length === 1 ? components : [];
  const details = el('details', el('summary', `By component (${components.length})`), ...drawGrid(data, open));
  return el(
    'section',
    el('h2', 'Coverage'),
    el(
      'p.quiet',
      "Each target's coverage, and the size of its unpacked code in ",
      only ? drawPath(only) : plural(components.length, 'component'),
      only?.remark ? ` (${only.remark}).` : '.',
    ),
    el('ul.cards', ...cards),
    !only && Object.assign(details, { open: components.some(isFlagged) }),
  );
}

function drawGrid({ components, targets, hasBase }: PageData, open: Open): HTMLElement[] {
  const headings = targets.map((each) => el('th', ...nameTarget(each)));
  const drawRow = ([component, { path, shortPath, remark, isUnread, cells }]: [number, ComponentData]): HTMLElement => {
    const name = isUnread ? el('span', shortPath) : button('link', () => open({ component }), shortPath);
    return el(
      'tr',
      el('th', Object.assign(name, { title: path }), remark && el('small', remark)),
      ...cells.map((cell, column) => {
        if (!cell) return el('td', el('div.cell', el('span.quiet', '–')));
        return drawCell('td', cell, hasBase, () => open({ component, target: targets[column]!.target }));
      }),
    );
  };
  const body = el('tbody');
  const head = el('tr', el('th', 'Component'), ...headings);
  return [
    el('div.scroll', el('table.grid', el('thead', head), body)),
    paged(body, byInterest(components), 10, (added) => added.map(drawRow)),
  ];
}

function nameTarget({ target, product, required, head }: TargetData): Child[] {
  return [el('b', target), el('small', [product, required && head === 0 && 'required'].filter(Boolean).join(', '))];
}

/** Sorts the components, each with its index: those with findings first, then by change, then by size. */
function byInterest(components: ComponentData[]): [number, ComponentData][] {
  const total = ({ cells }: ComponentData, valueOf: (cell: Cell) => number): number =>
    sum(cells, (cell) => (cell ? valueOf(cell) : 0));
  const headOf = ({ head }: Cell): number => head;
  return [...components.entries()].sort(
    ([, a], [, b]) =>
      Number(isFlagged(b)) - Number(isFlagged(a)) ||
      total(b, changeOf) - total(a, changeOf) ||
      total(b, headOf) - total(a, headOf),
  );
}

function isFlagged({ cells }: ComponentData): boolean {
  return cells.some((cell) => cell?.level === 'failed' || cell?.level === 'warning');
}

function drawCell(tag: string, cell: Cell, hasBase: boolean, open: () => void, ...heading: Child[]): HTMLElement {
  const { level, remark, base, head, isPacked } = cell;
  const coverage = [level && MARKS[level], remark].filter(Boolean).join(' ');
  const content = [
    ...heading,
    el(
      'div',
      el(`${remark ? 'div' : 'span'}.${level ?? 'quiet'}`, coverage),
      head > 0 && ` ${formatSize(head)}${isPacked ? ' packed' : ''}`,
      hasBase && head !== base && el('small', drawChange(cell)),
    ),
  ];
  return el(
    level ? `${tag}.${level}` : tag,
    base + head > 0 ? button('cell', open, ...content) : el('div.cell', ...content),
  );
}
