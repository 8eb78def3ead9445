import type { Component } from '../../analysis/component.js';
import type { SizeRow } from '../../analysis/size-rows.js';
import type { FileRecord } from '../../inventory/inventory.js';
import type { Cause } from '../../report/report.js';
import { groupBy, sum } from '../../util/collections.js';
import { baseName, nameOf } from '../../util/paths.js';
import { plural } from '../../util/words.js';
import { type Diff, keptIn } from '../../compare/types.js';
import type { MemberSides } from '../members.js';
import { entriesOf } from './entries.js';
import { LABELS, SEPARABLE } from './labels.js';
import { pairsWithMoves } from './moves.js';
import type { SizeChange } from './size-change.js';

const MAX_CAUSES = 12;
/** Shares of all that changed, up or down. */
const [SHARE_TO_STAND_ALONE, SHARE_TO_BE_NAMED] = [0.12, 0.005];
const MAX_OF_ONE_KIND = 3;

/** Why the installed size changed, the largest cause first. The last takes what is left, so they add up exactly. */
export function causesOf(diff: Diff, members: MemberSides[]): (Cause & { entries?: SizeChange[] })[] {
  const entries = allEntries(diff, members)
    .filter(({ bytes }) => Math.abs(bytes) >= 0.5)
    .sort(byMagnitude);
  const kinds = [...groupBy(entries, ({ kind }) => kind).values()];
  // Thousands of families that rise and fall are not all news, so only what stands out counts beside their sum.
  const gross = sum(kinds, (own) => Math.max(Math.abs(sum(own, ({ bytes }) => bytes)), Math.abs(own[0]!.bytes)));

  const groups = kinds.flatMap((own) => {
    const isLarge = ({ kind, bytes }: SizeChange): boolean =>
      SEPARABLE.includes(kind) && Math.abs(bytes) >= SHARE_TO_STAND_ALONE * gross;
    const alone = own.slice(0, MAX_OF_ONE_KIND).filter(isLarge);
    return [...alone.map((entry) => [entry]), own.slice(alone.length)]
      .filter((group) => group.length > 0)
      .map((group) => ({ group, isRest: alone.length > 0, bytes: Math.round(sum(group, ({ bytes }) => bytes)) }));
  });
  const named = groups
    .sort(byMagnitude)
    .filter(({ bytes }) => bytes !== 0 && Math.abs(bytes) >= SHARE_TO_BE_NAMED * gross)
    .slice(0, MAX_CAUSES - 1);

  const isAlone = diff.head.components.length <= 1 && diff.base.components.length <= 1;
  const causes = named.map(({ group, isRest, bytes }) => ({
    label: LABELS[group[0]!.kind](group, { isRest, isAlone }),
    bytes,
    entries: group,
  }));
  const left = diff.head.installed - diff.base.installed - sum(causes, ({ bytes }) => bytes);
  const count = Math.max(1, groups.length - named.length);
  return left === 0 ? causes : [...causes, { label: `in ${plural(count, 'smaller cause')}`, bytes: left, count }];
}

function allEntries(diff: Diff, members: MemberSides[]): SizeChange[] {
  // A file that is left of one component may be part of another, and is booked once.
  const booked = new Set<SizeRow>();
  const take = ({ rows }: Pick<Component, 'rows'>): SizeRow[] =>
    rows.filter((row) => !booked.has(row) && booked.add(row));
  const whole =
    (kind: SizeChange['kind'], sign: number) =>
    (component: Pick<Component, 'path' | 'rows'>): SizeChange => ({
      kind,
      path: component.path,
      where: nameOf(component.path),
      bytes: sign * sum(take(component), ({ installed }) => installed),
    });
  /** The libraries of a set for one GPU each that only one side has. */
  const lone = (
    { members = [], rows }: Component,
    partnerOf: (file: FileRecord) => FileRecord | undefined,
    kind: SizeChange['kind'],
    sign: number,
  ): SizeChange[] =>
    members
      .filter(({ own }) => !partnerOf(own!))
      .map(({ path, files: own }) =>
        whole(kind, sign)({ path, rows: rows.filter((row) => own.some((file) => file.path === row.path)) }),
      );
  return [
    ...keptIn(diff).flatMap(({ base, head }) => [
      ...lone(base, (file) => diff.files.next(file), 'file-removed', -1),
      ...lone(head, (file) => diff.files.previous(file), 'file-added', 1),
    ]),
    ...pairsWithMoves(diff).flatMap((pair) => entriesOf(pair, { base: take(pair.base), head: take(pair.head) })),
    ...diff.components.flatMap(({ state, base, head }) => {
      if (state === 'added') return whole('file-added', 1)(head);
      return head ? [] : whole(state === 'removed' ? 'file-removed' : 'unread', -1)(base);
    }),
    ...members.map(({ base, head }): SizeChange => ({
      kind: !base ? 'file-added' : !head ? 'file-removed' : 'member',
      where: baseName((head ?? base)!.path),
      bytes: (head?.installed ?? 0) - (base?.installed ?? 0),
    })),
  ];
}

function byMagnitude(a: { bytes: number }, b: { bytes: number }): number {
  return Math.abs(b.bytes) - Math.abs(a.bytes);
}
