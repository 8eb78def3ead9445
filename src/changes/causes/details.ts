// The words after a cause's name, which say what happened to it or name its largest part.
import { rollup, type SizeRow } from '../../analysis/size-rows.js';
import { familyOf } from '../../demangle/demangle.js';
import { distinct, maxBy, sum } from '../../util/collections.js';
import { formatCount, formatDelta, plural, quote, shorten } from '../../util/words.js';
import type { SizedPair } from './size-change.js';

/** `792 more instances` */
export function describeFamily(pair: SizedPair, family: string): string {
  const { newNames } = pair;
  const [base, head] = [pair.base, pair.head].map((side) => {
    const names = [...side.kernels().names()].filter((name) => familyOf(newNames.get(name) ?? name) === family);
    const copies = sum(names, (name) =>
      Math.max(
        ...side
          .kernels()
          .get(name)
          .map((kernel) => kernel.copies),
      ),
    );
    return { instances: names.length, copies };
  }) as [Record<'instances' | 'copies', number>, Record<'instances' | 'copies', number>];

  const other = base.instances === head.instances ? undefined : pair.otherHomeOf(family);
  if (other) return `moved ${head.instances > base.instances ? 'from' : 'to'} ${quote(other)}`;
  if (base.instances === 0)
    return head.instances === 1 ? 'a new kernel' : `new, with ${plural(head.instances, 'instance')}`;
  if (head.instances === 0) return 'removed';
  const more = head.instances - base.instances;
  const moreCopies = head.copies - base.copies - more;
  if (Math.abs(moreCopies) > Math.abs(more))
    return `${formatCount(base.copies)} → ${plural(head.copies, 'copy', 'copies')}, one for each source file that compiles it`;
  if (more === 0) return head.instances === 1 ? '' : `still ${plural(head.instances, 'instance')}`;
  return `${formatCount(base.instances)} → ${plural(head.instances, 'instance')}`;
}

/** `9,100 → 31,400 kernels; mostly 40 new `Experimental` files` */
export function describeStoreCode(base: SizeRow[], head: SizeRow[]): string {
  const [before, after] = [countKernels(base), countKernels(head)];
  const counts = before === after ? '' : `${formatCount(before)} → ${formatCount(after)}`;
  return [counts, largestPart(base, head)].filter(Boolean).join('; ');
}

function countKernels(rows: SizeRow[]): number {
  return sum(distinct(rows.map(({ origin }) => origin?.image)), (image) => image?.kernelCount ?? 0);
}

/** By the groups of the store's files where it has any, and else by the families of their kernels. */
function largestPart(base: SizeRow[], head: SizeRow[]): string {
  const total = sum(head, ({ installed }) => installed) - sum(base, ({ installed }) => installed);
  const hasGroups = (total > 0 ? head : base).some(({ group }) => group);
  const [before, after] = [base, head].map(hasGroups ? bytesByGroup : bytesByFamily) as [
    Map<string, number>,
    Map<string, number>,
  ];
  const changeOf = (name: string): number => (after.get(name) ?? 0) - (before.get(name) ?? 0);
  const name = maxBy(distinct([...after.keys(), ...before.keys()]), (each) => changeOf(each) * Math.sign(total));
  if (name === undefined) return '';
  const isMost = changeOf(name) / total >= 0.5;
  // Where base had all in one file, a group's bytes are not all growth.
  const isComparable =
    !hasGroups || name === 'Experimental' || base.every(({ group, path }) => group ?? !path.endsWith('.co'));
  if (!isComparable) return '';

  let part = quote(shorten(name, 80));
  if (hasGroups) {
    const files = distinct(
      (after.has(name) ? head : base).filter(({ group }) => group === name).map(({ path }) => path),
    );
    const state = !before.has(name) ? 'new ' : !after.has(name) ? 'removed ' : '';
    part = `${formatCount(files.length)} ${state}${part} ${files.length === 1 ? 'file' : 'files'}`;
  }
  return isMost ? `mostly ${part}` : `${formatDelta(changeOf(name))} of it in ${part}`;
}

function bytesByGroup(rows: SizeRow[]): Map<string, number> {
  return new Map([...rollup(rows, ({ group }) => group)].map(([group, { installed }]) => [group, installed]));
}

function bytesByFamily(rows: SizeRow[]): Map<string, number> {
  const bytes = new Map<string, number>();
  for (const { label, origin, installed, unpacked } of rows) {
    const kernels = label === 'kernels' ? origin?.image.kernels : undefined;
    for (const [row, name] of kernels?.name.entries() ?? []) {
      const family = familyOf(origin!.bundle.kernelNames![name]!);
      bytes.set(family, (bytes.get(family) ?? 0) + (kernels!.size[row]! * installed) / unpacked);
    }
  }
  return bytes;
}
