import { distinct, groupBy } from '../../../util/collections.js';
import { formatCount, formatSize, listOf, plural, shorten } from '../../../util/words.js';
import { drawChange } from './change.js';
import { differences, withoutNamespaces } from './differences.js';
import { button, el, paged } from './dom.js';
import {
  countOfRows,
  divide,
  type Group,
  isDivided,
  type Level,
  LEVELS,
  type Model,
  NOUNS,
  type Slice,
} from './slices.js';
import type { Column, Go, View } from './view.js';
import { changeOf } from './zoom.js';

const MAX_NAME = 120;
/** Sorts names with numbers by value, so that `k<2>` comes before `k<10>`. */
const NAME_ORDER = new Intl.Collator('en', { numeric: true });

/** Draws the treemap's contents as a table, which also works without a mouse. */
export function drawTable(model: Model, slices: Slice[], level: Level, view: View, go: Go, length = 25): HTMLElement[] {
  const { hasBase, names } = model;
  const sort = view.sort ?? (hasBase ? 'change' : 'head');
  const byName = (a: Group, b: Group): number => NAME_ORDER.compare(names[level][a.key]!, names[level][b.key]!);
  const order = (a: Group, b: Group): number => {
    if (sort === 'name') return byName(a, b);
    return (
      (sort === 'change' ? changeOf(b) - changeOf(a) : b[sort] - a[sort]) ||
      Number(isEdited(b)) - Number(isEdited(a)) ||
      b.head - a.head ||
      byName(a, b)
    );
  };
  const rows = divide(slices, level).sort((a, b) => (view.isReversed ? order(b, a) : order(a, b)));
  const hasFiles = isDivided(slices, 'file');
  const hasComponents = level !== 'component' && isDivided(slices, 'component');

  const drawRow = (row: Group, name: string): HTMLElement => {
    const steps = [...view.steps.filter((step) => !('key' in step) || step.level !== level), { level, key: row.key }];
    const isKernel =
      (level === 'family' || level === 'kernel') && row.slices.some(({ kernel }) => !model.labels[kernel]!.part);
    const link = button(isKernel ? 'link.code' : 'link', () => go({ steps, list: undefined }), name);
    link.id = `row-${level}-${row.key}`;
    link.title = (level === 'component' && model.paths[row.key]) || names[level][row.key]!;
    const facts = [
      level === 'family' && describeInstances(row, model),
      level === 'kernel' && describeRename(row, model),
      describeEdits(row),
      hasComponents && describeAll(row, 'component', model),
      isKernel && hasFiles && shorten(describeAll(row, 'file', model), 50),
      level !== 'target' && describeAll(row, 'target', model),
    ];
    const loss = level !== 'target' && describeLoss(row, model);
    return el(
      'tr',
      el(
        'td.name',
        link,
        el('small', distinct(facts).filter(Boolean).join(' · '), loss && el('b.warning', ` · ${loss}`)),
      ),
      hasBase && el('td.number.base', formatSize(row.base)),
      el('td.number', formatSize(row.head)),
      hasBase && el('td.number', drawChange(row)),
    );
  };
  const drawHeading = (column: Column, title: string): HTMLElement => {
    const isReversed = column === sort && !view.isReversed;
    const toggle = button('link', () => go({ sort: column, isReversed }), title);
    toggle.id = `sort-${column}`;
    const heading = el(column === 'name' ? 'th' : `th.number.${column}`, toggle);
    if (column === sort) heading.ariaSort = (column === 'name') === view.isReversed ? 'descending' : 'ascending';
    return heading;
  };

  const headings = hasBase
    ? [drawHeading('base', 'Base'), drawHeading('head', 'Now'), drawHeading('change', 'Change')]
    : [drawHeading('head', 'Size')];
  const body = el('tbody');
  return [
    drawTabs(slices, level, go),
    el('table.list', el('thead', el('tr', drawHeading('name', countOfRows(rows, level, model)), ...headings)), body),
    paged(body, rows, length, (added, shown) => {
      const short = namesOf(shown, level, model);
      return added.map((row) => drawRow(row, short.get(row)!));
    }),
  ];
}

function drawTabs(slices: Slice[], listed: Level, go: Go): HTMLElement {
  const tabs = LEVELS.filter((level) => level === listed || isDivided(slices, level)).map((list) =>
    Object.assign(
      button('tab', () => go({ list }), NOUNS[list][1]),
      { id: `list-${list}`, ariaPressed: String(list === listed) },
    ),
  );
  return el('div.tabs', el('b', 'List'), ...tabs);
}

/** Returns each table row's name. A long kernel name is cut to the parts that differ within its family. */
function namesOf(rows: Group[], level: Level, { names, labels }: Model): Map<Group, string> {
  const families = groupBy(rows, (row) => (level === 'kernel' ? labels[row.key]!.family : row));
  return new Map(
    [...families.values()].flatMap((family) => {
      const whole = family.map(({ key }) => names[level][key]!);
      let short = whole.map((name) => shorten(name, 2 * MAX_NAME));
      if (whole.length > 1 && whole.some(({ length }) => length > MAX_NAME)) {
        const [start = ''] = names.family[labels[family[0]!.key]!.family]!.split('…');
        const rest = whole.map((name) =>
          whole.every((each) => each.startsWith(start)) ? name.slice(start.length) : name,
        );
        short = differences(rest).map((name) => withoutNamespaces(start) + name);
      }
      return family.map((row, index) => [row, short[index]!]);
    }),
  );
}

/** Returns a row's target, file or component by name, or a count such as `3 targets`. A removed row uses base's. */
function describeAll({ slices, head }: Group, level: Level, { names }: Model): string {
  const keys = distinct(slices.filter((slice) => slice.head > 0 || head === 0).map((slice) => slice[level]));
  return keys.length === 1 ? names[level][keys[0]!]! : plural(keys.length, ...NOUNS[level]);
}

/** Returns words such as `3 gone from gfx942`, for kernels that only some targets lost. That is no real saving. */
function describeLoss({ slices }: Group, { names, labels }: Model): string {
  const losses = divide(slices, 'component')
    .flatMap((component) => divide(component.slices, 'kernel'))
    .filter(({ key, base, head }) => !labels[key]!.part && base > 0 && head > 0)
    .map((kernel) => divide(kernel.slices, 'target').filter(({ base, head }) => base > 0 && head === 0))
    .filter((targets) => targets.length > 0);
  const targets = distinct(losses.flat().map(({ key }) => names.target[key]!));
  return losses.length > 0 ? `${formatCount(losses.length)} gone from ${listOf(targets, 2)}` : '';
}

function isEdited({ slices }: Group): boolean {
  return slices.some((slice) => slice.isEdited);
}

function describeEdits({ slices }: Group): string {
  const { size } = new Set(slices.flatMap((slice) => (slice.isEdited ? slice.kernel : [])));
  if (size === 0) return '';
  return isDivided(slices, 'kernel') ? `code changed in ${plural(size, 'kernel')}` : 'code changed';
}

function describeRename({ key }: Group, { labels }: Model): string {
  const { text, was } = labels[key]!;
  return was ? `was ${shorten(was.length > MAX_NAME ? differences([was, text])[0]! : was, MAX_NAME)}` : '';
}

function describeInstances(row: Group, model: Model): string {
  const { hasBase, names, labels } = model;
  const all = divide(row.slices, 'kernel').filter(({ key }) => labels[key]!.family === row.key);
  if (all.length === 0) return '';
  if (!names.family[row.key]!.includes('…')) return describeRename(all[0]!, model);
  const instances = all.filter(({ key }) => !labels[key]!.part);
  if (instances.length < all.length) return `over ${plural(instances.length, 'instance')}`;
  const counts = {
    new: hasBase ? instances.filter(({ base, head }) => base === 0 && head > 0).length : 0,
    removed: instances.filter(({ base, head }) => head === 0 && base > 0).length,
    renamed: instances.filter(({ key }) => labels[key]!.was).length,
  };
  const changes = Object.entries(counts).flatMap(([word, count]) => (count > 0 ? `${formatCount(count)} ${word}` : []));
  return [plural(instances.length - counts.removed, 'instance'), ...changes].join(', ');
}
