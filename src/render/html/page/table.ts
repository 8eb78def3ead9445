import { distinct } from '../../../util/collections.js';
import { formatCount, formatSize, listOf, plural, shorten } from '../../../util/words.js';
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
    const open = (): void => zoom({ ...focus, component: first.component, [level]: first[level] });
    return el(
      'tr',
      el(
        'td.name',
        button(first.label.kernel ? 'link.kernel' : 'link', open, shorten(nameAt(level, first), 240)),
        level === 'family' && first.label.template && el('span.quiet', ` ${describeInstances(row, hasBase)}`),
      ),
      el('td.where', first.component.path),
      drawTargets(row),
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

/** A kernel that one target lost while others keep it would otherwise read as a welcome saving. */
function drawTargets({ slices }: Group): HTMLElement {
  const present = slices.filter(({ head }) => head > 0);
  const kept = new Set(present.map(({ label }) => label));
  const targets = distinct(present.map(({ target }) => target));
  const dropped = slices.filter(({ head, label }) => head === 0 && label.kernel && kept.has(label));
  const lost = distinct(dropped.map(({ target }) => target));
  return el(
    'td.targets',
    targets.length > 1 ? plural(targets.length, 'target') : (targets[0] ?? '–'),
    lost.length > 0 &&
      el(
        'small',
        el(
          'b.warning',
          `${formatCount(distinct(dropped.map(({ label }) => label)).length)} gone from ${listOf(lost, 2)}`,
        ),
      ),
  );
}

function describeInstances({ slices }: Group, hasBase: boolean): string {
  const instances = divide(slices, 'label');
  const removed = instances.filter(({ head }) => head === 0).length;
  const added = hasBase ? instances.filter(({ base }) => base === 0).length : 0;
  if (removed === instances.length) return plural(removed, 'removed instance');
  if (added === instances.length) return plural(added, 'new instance');
  return [
    plural(instances.length - removed, 'instance'),
    added && `${formatCount(added)} new`,
    removed && `${formatCount(removed)} removed`,
  ]
    .filter(Boolean)
    .join(', ');
}
