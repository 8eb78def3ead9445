// Writes the label of each cause of a change in size: what changed, in which file, and its largest part.
import { byTarget } from '../../targets/target.js';
import { distinct, groupBy, maxBy, sum } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { formatDelta, listOf, plural, quote, shorten } from '../../util/words.js';
import type { SizeChange } from './size-change.js';

/** The changes that make up one cause, and their names. `count` gives words such as `3 other kernels`. */
interface Changed {
  names: string[];
  count: (noun: string) => string;
  entries: SizeChange[];
}

/** Every kind of cause, with the words that its label starts with. */
const SUBJECTS = {
  'target-added': ({ entries }) => targetsOf(entries, 'added'),
  'target-dropped': ({ entries }) => targetsOf(entries, 'dropped'),
  'unit-widened': (changed) => oneOr(changed, `in ${changed.count('source file')} built for more targets`),
  'unit-narrowed': (changed) => oneOr(changed, `in ${changed.count('source file')} built for fewer targets`),
  'file-added': (changed) => oneOr(changed, `in ${changed.count('new file')}`),
  'file-removed': (changed) => oneOr(changed, `in ${changed.count('removed file')}`),
  family(changed) {
    const templates = changed.names.filter((name) => name.includes('…'));
    return oneOr(
      changed,
      `in ${changed.count(2 * templates.length > changed.names.length ? 'kernel template' : 'kernel')}`,
    );
  },
  store({ names, count, entries }) {
    const code = listOf(distinct(entries.map(({ codeName }) => codeName!)));
    return names.length === 0 ? code : `${code} for ${names.length === 1 ? names[0] : count('target')}`;
  },
  compression: ({ entries }) => (bytesOf(entries) > 0 ? 'less compression' : 'more compression'),
  member: () => 'files without GPU code',
  unread: () => 'code that can no longer be read',
  code: () => 'GPU code',
  shared: () => 'device functions and data',
  tables: () => 'symbols and metadata',
  debug: () => 'GPU debug info',
  unoptimised: () => 'code that is no longer optimised',
  optimised: () => 'code that is now optimised',
  index: () => 'Tensile indexes',
  leftover: () => 'unused code that the device link left',
  host: () => 'host code and data',
  'host-debug': () => 'host debug info',
  padding: () => 'padding and headers',
} satisfies Record<string, (changed: Changed) => string>;

export type CauseKind = keyof typeof SUBJECTS;

/** A label says "led by X" only if X accounts for at least this share of the cause's bytes. */
const SHARE_TO_LEAD = 0.1;

/** Writes a cause's label. `isRest` adds "other", as in `3 other kernels`. A build's only component is not named. */
export function labelOf(entries: SizeChange[], isRest: boolean, onlyComponent: string | undefined): string {
  const { kind } = entries[0]!;
  const named = entries.filter(({ name }) => name !== undefined);
  const names = distinct(named.map(({ name }) => name!));
  const count = (noun: string): string => plural(names.length, isRest ? `other ${noun}` : noun);
  const isPlaced =
    kind === 'file-added' || kind === 'file-removed' || entries.every(({ path }) => path === onlyComponent);
  const label = SUBJECTS[kind]({ names, count, entries }) + (isPlaced ? '' : placeOf(entries, names.length > 1));

  if (names.length <= 1) {
    // A detail such as `2 → 6 instances` is added only if it is the same in every file concerned.
    const details = distinct(entries.map(({ detail }) => detail?.()));
    return details.length === 1 && details[0] ? `${label}, ${details[0]}` : label;
  }
  const largest = largestOf(named, ({ name }) => name!);
  if (largest.share < SHARE_TO_LEAD) return label;
  return `${label}, led by ${quote(shorten(largest.key, 80))} (${formatDelta(largest.bytes)})`;
}

function oneOr({ names }: Changed, several: string): string {
  return names.length === 1 ? quote(shorten(names[0]!, 80)) : several;
}

/** Returns where a change is: ` in X`, `, mostly in X` or ` in 12 files`. After a count, "in" becomes "of". */
function placeOf(entries: SizeChange[], isCounted: boolean): string {
  const word = isCounted ? 'of' : 'in';
  const { key, share } = largestOf(entries, ({ path }) => path);
  const name = quote(shorten(nameOf(key), 80));
  const files = distinct(entries.map(({ path }) => path)).length;
  if (files === 1) return ` ${word} ${name}`;
  return share > 0.5 ? `, mostly in ${name}` : ` ${word} ${plural(files, 'file')}`;
}

/** Groups changes by `keyOf`, and returns the group that contributes most to their net growth or shrinkage. */
function largestOf(
  entries: SizeChange[],
  keyOf: (entry: SizeChange) => string,
): { key: string; bytes: number; share: number } {
  const total = bytesOf(entries);
  const parts = [...groupBy(entries, keyOf)].map(([key, own]) => ({
    key,
    bytes: bytesOf(own),
    share: bytesOf(own) / total,
  }));
  return maxBy(parts, ({ share }) => share)!;
}

export function bytesOf(entries: { bytes: number }[]): number {
  return sum(entries, ({ bytes }) => bytes);
}

function targetsOf(entries: SizeChange[], state: string): string {
  const names = distinct(entries.map(({ target }) => shorten(target!, 60)));
  const shown = names.filter((name) => !names.includes(`${name}:xnack-`)).sort(byTarget);
  return shown.length > 6 ? `for ${shown.length} ${state} targets` : `${listOf(shown)} ${state}`;
}
