import { distinct } from '../../../model/collections.js';
import { formatSize, plural, shorten } from '../../../model/words.js';
import { drawChange } from './change.js';
import { button, el, paged } from './dom.js';
import { divide, nameAt, type Focus, type Group, type Level, type Slice } from './slices.js';

/** What the map shows, as rows that the keyboard reaches: templates, then one's instances, then one's targets. */
export function drawTable(
  slices: Slice[],
  focus: Focus,
  hasBase: boolean,
  zoom: (focus: Focus) => void,
): HTMLElement[] {
  const single = focus.label ?? (focus.family && !slices[0]?.label.template);
  const level: Level = single ? 'target' : focus.family ? 'label' : 'family';
  const rows = divide(slices, 'component')
    .flatMap((component) => divide(component.slices, level))
    .sort((a, b) => (hasBase ? b.moved - a.moved : 0) || b.head - a.head);

  const drawRow = (row: Group): HTMLElement => {
    const { first } = row;
    const targets = distinct(row.slices.map(({ target }) => target));
    const open = (): void => zoom({ ...focus, component: first.component, [level]: first[level] });
    return el(
      'tr',
      el(
        'td.name',
        button('link', open, shorten(nameAt(level, first), 240)),
        level === 'family' && first.label.template && el('span.quiet', ` ${describeInstances(row, hasBase)}`),
      ),
      el('td.where', first.component.path),
      el('td.targets', targets.length > 1 ? plural(targets.length, 'target') : first.target),
      hasBase && el('td.number', formatSize(row.base)),
      el('td.number', formatSize(row.head)),
      hasBase && el('td.number', drawChange(row)),
    );
  };

  const names = { family: 'Kernel, template or other bytes', label: 'Instance', target: 'Target' };
  const numbers = (hasBase ? ['Base', 'Now', 'Change'] : ['Size']).map((name) => el('th.number', name));
  const head = el('tr', el('th', names[level]), el('th', 'Component'), el('th', 'Built for'), ...numbers);
  const body = el('tbody');
  return [
    el('h3', hasBase ? 'Largest changes first' : 'Largest first'),
    el('div.scroll', el('table.list', el('thead', head), body)),
    paged(body, rows, 25, drawRow),
  ];
}

function describeInstances({ slices }: Group, hasBase: boolean): string {
  const instances = divide(slices, 'label');
  const removed = instances.filter(({ head }) => head === 0).length;
  const added = hasBase ? instances.filter(({ base }) => base === 0).length : 0;
  return [plural(instances.length - removed, 'instance'), added && `${added} new`, removed && `${removed} removed`]
    .filter(Boolean)
    .join(', ');
}
