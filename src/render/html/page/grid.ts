import { sum } from '../../../util/collections.js';
import type { Change } from '../../../report/report.js';
import { formatCount, formatSize } from '../../../util/words.js';
import type { Cell, ComponentData, Coverage, PageData } from '../page-data.js';
import { drawChange } from './change.js';
import { button, el, paged } from './dom.js';
import type { Focus } from './slices.js';

/** Components against targets: how many units serve each, and with how many bytes. */
export function drawGrid({ components, targets, hasBase }: PageData, zoom: (focus: Focus) => void): HTMLElement {
  const headings = targets.map(({ name, product, required }) =>
    el(
      'th',
      button('link', () => zoom({ target: name }), name),
      product && el('small', product),
      required && el('small', 'required'),
    ),
  );
  const drawRow = (component: ComponentData): HTMLElement =>
    el(
      'tr',
      el(
        'th',
        button('link', () => zoom({ component }), component.path),
        component.remark && el('small', component.remark),
      ),
      ...component.cells.map((cell, column) =>
        drawCell(cell, hasBase, () => zoom({ component, target: targets[column]!.name })),
      ),
    );
  const body = el('tbody');
  return el(
    'section',
    el('h2', 'Coverage'),
    el('p.quiet', 'How many units run on each target, and their unpacked size. A unit is normally one source file.'),
    el('div.scroll', el('table.grid', el('thead', el('tr', el('th', 'Component'), ...headings)), body)),
    paged(body, byInterest(components, hasBase), 10, drawRow),
  );
}

/** Those with findings first, then by change, then by size. */
function byInterest(components: ComponentData[], hasBase: boolean): ComponentData[] {
  return components
    .map((component) => ({
      component,
      flagged: Number(component.cells.some((cell) => cell.severity)),
      moved: hasBase ? sum(component.cells.map(sizeOf), ({ base, head }) => Math.abs(head - base)) : 0,
      size: sum(component.cells, (cell) => sizeOf(cell).head),
    }))
    .sort((a, b) => b.flagged - a.flagged || b.moved - a.moved || b.size - a.size)
    .map(({ component }) => component);
}

function drawCell(cell: Cell, hasBase: boolean, zoom: () => void): HTMLElement {
  const { coverage, baseCoverage, severity } = cell;
  const size = sizeOf(cell);
  const content = [
    coverage ? drawCoverage(coverage, severity) : el('b.quiet', '–'),
    baseCoverage &&
      share(baseCoverage) !== (coverage && share(coverage)) &&
      el('span.quiet', ` was ${share(baseCoverage)}`),
    size.head > 0 && el('small', formatSize(size.head)),
    size.head === 0 && Boolean(coverage?.served) && el('small', 'compatible code'),
    hasBase && size.head !== size.base && el('small', drawChange(size)),
  ];
  return el(
    `td.${severity ?? 'fine'}`,
    cell.label.length > 0 ? button('cell', zoom, ...content) : el('div.cell', ...content),
  );
}

function drawCoverage(coverage: Coverage, severity: Cell['severity']): HTMLElement {
  if (coverage.served === coverage.total) return el('b.served', `✓ ${share(coverage)}`);
  return el(
    severity ? 'b' : 'span.quiet',
    `${severity === 'error' ? '✗' : coverage.served === 0 ? '○' : '◐'} ${share(coverage)}`,
  );
}

function share({ served, total }: Coverage): string {
  return `${formatCount(served)}/${formatCount(total)}`;
}

function sizeOf(cell: Cell): Change {
  return { base: sum(cell.base, Number), head: sum(cell.head, Number) };
}
