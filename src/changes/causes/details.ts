// The words after a cause's name, which say what happened to it or name its largest part.
import type { Component } from '../../analysis/component.js';
import type { SizeRow } from '../../analysis/size-rows.js';
import { familyOf } from '../../demangle/demangle.js';
import { distinct, maxBy, sum } from '../../util/collections.js';
import { formatCount, formatDelta, plural, quote, shorten } from '../../util/words.js';
import type { SizedPair } from './size-change.js';

/** Returns words such as `2 → 6 instances`. */
export function describeFamily(pair: SizedPair, family: string): string {
  const countIn = (side: Component): { instances: number; copies: number } => {
    const kernels = side.kernels();
    const names = [...kernels.names()].filter((name) => familyOf(pair.newNames.get(name) ?? name) === family);
    const copiesOf = (name: string): number => Math.max(...kernels.get(name).map(({ copies }) => copies));
    return { instances: names.length, copies: sum(names, copiesOf) };
  };
  const base = countIn(pair.base);
  const head = countIn(pair.head);
  const more = head.instances - base.instances;

  const other = more !== 0 && pair.otherHomeOf(family);
  if (other) return `moved ${more > 0 ? 'from' : 'to'} ${quote(other)}`;
  if (base.instances === 0) return more === 1 ? 'a new kernel' : `new, with ${plural(more, 'instance')}`;
  if (head.instances === 0) return 'removed';
  if (Math.abs(head.copies - base.copies - more) > Math.abs(more))
    return `${formatCount(base.copies)} → ${plural(head.copies, 'copy', 'copies')}, one for each source file that compiles it`;
  if (more === 0) return head.instances === 1 ? '' : `still ${plural(head.instances, 'instance')}`;
  return `${formatCount(base.instances)} → ${plural(head.instances, 'instance')}`;
}

/** Returns words such as ``from 9,100 to 31,400, mostly in 40 new `Experimental` files``. */
export function describeStoreCode(base: SizeRow[], head: SizeRow[]): string {
  const before = countKernels(base);
  const after = countKernels(head);
  const counts = before !== after && `from ${formatCount(before)} to ${formatCount(after)}`;
  return [counts, largestPart(base, head)].filter(Boolean).join(', ');
}

function countKernels(rows: SizeRow[]): number {
  return sum(distinct(rows.map(({ origin }) => origin?.image)), (image) => image?.kernelCount ?? 0);
}

/** Names the group of the store's files that changed most. If its files have no groups, it names a kernel family. */
function largestPart(base: SizeRow[], head: SizeRow[]): string {
  const total = sum(head, ({ installed }) => installed) - sum(base, ({ installed }) => installed);
  const hasGroups = (total > 0 ? head : base).some(({ group }) => group);
  const changes = new Map<string, number>();
  const add = (rows: SizeRow[], sign: number): void => {
    for (const [name, bytes] of rows.flatMap(hasGroups ? bytesByGroup : bytesByFamily))
      changes.set(name, (changes.get(name) ?? 0) + sign * bytes);
  };
  add(head, 1);
  add(base, -1);
  const [name, change = 0] = maxBy(changes, ([, bytes]) => bytes * Math.sign(total)) ?? [];
  if (name === undefined) return '';
  const share = change / total >= 0.5 ? 'mostly' : `${formatDelta(change)} of it`;
  if (!hasGroups) return `${share} in ${quote(shorten(name, 80))}`;

  // If base kept all kernels in one file, a group's bytes are not all growth. Only `Experimental` is known to be new.
  if (name !== 'Experimental' && base.some(({ group, path }) => !group && path.endsWith('.co'))) return '';
  const filesIn = (rows: SizeRow[]): number =>
    distinct(rows.flatMap((row) => (row.group === name ? row.path : []))).length;
  const state = filesIn(base) === 0 ? 'new ' : filesIn(head) === 0 ? 'removed ' : '';
  return `${share} in ${plural(filesIn(head) || filesIn(base), `${state}${quote(shorten(name, 80))} file`)}`;
}

function bytesByGroup({ group, installed }: SizeRow): [string, number][] {
  return group ? [[group, installed]] : [];
}

function bytesByFamily({ label, origin, installed, unpacked }: SizeRow): [string, number][] {
  const kernels = label === 'kernels' ? origin?.image.kernels : undefined;
  return Array.from(kernels?.name ?? [], (name, row) => [
    familyOf(origin!.bundle.kernelNames![name]!),
    (kernels!.size[row]! * installed) / unpacked,
  ]);
}
