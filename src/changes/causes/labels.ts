import { byTarget } from '../../targets/target.js';
import { distinct, groupBy, maxBy, sum } from '../../util/collections.js';
import { formatCount, formatDelta, listOf, plural, quote, shorten } from '../../util/words.js';
import type { CauseKind, SizeChange } from './size-change.js';

/** `isRest`: larger entries of this kind are causes of their own. `isAlone`: the build has one component. */
type Label = (entries: SizeChange[], context: { isRest: boolean; isAlone: boolean }) => string;

/** Kinds of which a large entry is worth a cause of its own. */
export const SEPARABLE: readonly CauseKind[] = [
  'family',
  'store',
  'unit-widened',
  'unit-narrowed',
  'file-added',
  'file-removed',
];

/** Builds the label of a cause from its size changes, which come largest first. */
export const LABELS: Record<CauseKind, Label> = {
  'target-added': (entries, { isAlone }) => `${targetsOf(entries)} added${isAlone ? '' : place(entries, 'to')}`,
  'target-dropped': (entries, { isAlone }) => `${targetsOf(entries)} dropped${isAlone ? '' : place(entries, 'from')}`,
  'unit-widened': (entries) => unitsOf(entries, 'now built for', 'more targets'),
  'unit-narrowed': (entries) => unitsOf(entries, 'no longer built for', 'fewer targets'),
  'file-added': (entries) => filesOf(entries, 'new'),
  'file-removed': (entries) => filesOf(entries, 'removed'),
  member: (entries) => `files without GPU code${place(entries, '').replace(/^ +/, ': ')}`,
  unread: (entries) => `what can no longer be read${place(entries)}`,
  family(entries, { isRest, isAlone }) {
    const [first] = entries as [SizeChange];
    const name = quote(shorten(first.name!, 80));
    if (entries.length === 1) return withDetail(`${name}${isAlone ? '' : place(entries)}`, first);
    const largest = largestOf(entries);
    return `${formatCount(entries.length)} ${isRest ? 'more ' : ''}kernel families${isAlone ? '' : place(entries)}, led by ${quote(shorten(largest.name!, 80))} (${formatDelta(largest.bytes)})`;
  },
  store(entries, { isRest }) {
    const largest = largestOf(entries);
    const { name, target } = largest;
    const whole = target ? `${name} for ${target}` : name!;
    if (entries.length === 1) return withDetail(whole, largest);
    if (entries.some((each) => each.name !== name || !each.target))
      return `kernel folders, led by ${whole} (${formatDelta(largest.bytes)})`;
    const count = distinct(entries.map((each) => each.target)).length;
    return `${name} for ${plural(count, `${isRest ? 'more ' : ''}target`)}, led by ${target} (${formatDelta(largest.bytes)})`;
  },
  code: (entries) => `GPU code${place(entries)}`,
  shared: (entries) => `device functions and data${place(entries)}`,
  tables: (entries) => `symbols and metadata${place(entries)}`,
  debug: (entries) => `debug info${place(entries)}`,
  unoptimised: (entries) => `code built without optimisation${place(entries)}`,
  optimised: (entries) => `code that is now optimised${place(entries)}`,
  compression(entries) {
    const label = `${sum(entries, ({ bytes }) => bytes) > 0 ? 'less' : 'more'} compression${place(entries)}`;
    return entries.length === 1 ? withDetail(label, entries[0]!) : label;
  },
  index: (entries, { isAlone }) => `Tensile indexes${isAlone ? '' : place(entries)}`,
  leftover: (entries) => `what the device link left behind${place(entries)}`,
  host: (entries) => `host code and data${place(entries)}`,
  'host-debug': (entries) => `the host's debug info${place(entries)}`,
  padding: (entries) => `padding and headers${place(entries)}`,
};

/** ` in X`, `, mostly in X`, or ` in 12 files`. */
function place(entries: SizeChange[], preposition = 'in'): string {
  const places = [...groupBy(entries, ({ where }) => where)].map(([where, own]) => ({
    where,
    bytes: sum(own, ({ bytes }) => bytes),
  }));
  const largest = largestOf(places);
  const name = `${preposition} ${quote(shorten(largest.where, 80))}`;
  if (places.length === 1) return ` ${name}`;
  const isMost = largest.bytes / sum(places, ({ bytes }) => bytes) >= 0.5;
  return isMost ? `, mostly ${name.trim()}` : `, ${formatDelta(largest.bytes)} of it ${name.trim()}`;
}

/** The one that moved furthest in the direction of their sum. */
function largestOf<T extends { bytes: number }>(entries: T[]): T {
  const sign = Math.sign(sum(entries, ({ bytes }) => bytes));
  return maxBy(entries, ({ bytes }) => bytes * sign)!;
}

function targetsOf(entries: SizeChange[]): string {
  const names = distinct(entries.map(({ target }) => shorten(target!, 60)));
  return listOf(names.filter((name) => !names.includes(`${name}:xnack-`)).sort(byTarget), 6);
}

function unitsOf(entries: SizeChange[], verb: string, what: string): string {
  const [first] = entries as [SizeChange];
  const name = quote(first.name ?? first.where);
  if (entries.length === 1) return `${name} is ${verb} ${first.detail!()}`;
  return `${plural(entries.length, 'source file')} built for ${what}, led by ${name} (${formatDelta(first.bytes)})`;
}

function filesOf(entries: SizeChange[], state: string): string {
  const [first] = entries as [SizeChange];
  const name = quote(shorten(first.where, 80));
  return entries.length === 1
    ? `${name}, ${state}`
    : `${plural(entries.length, `${state} file`)}, led by ${name} (${formatDelta(first.bytes)})`;
}

function withDetail(label: string, { detail }: SizeChange): string {
  const words = detail?.();
  return words ? `${label}, ${words}` : label;
}
