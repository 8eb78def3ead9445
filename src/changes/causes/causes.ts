import { type Component, componentOf } from '../../analysis/component.js';
import type { SizeRow } from '../../analysis/size-rows.js';
import type { Unit } from '../../analysis/unit.js';
import { type Diff, keptIn, type Trail } from '../../compare/types.js';
import { familyOf } from '../../demangle/demangle.js';
import type { Cause } from '../../report/report.js';
import { groupBy, maxBy, memoised, sum } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import type { MemberSides } from '../file-changes.js';
import { entriesOf } from './entries.js';
import { bytesOf, labelOf } from './labels.js';
import type { SizeChange, SizedPair } from './size-change.js';

export const THE_REST = 'in smaller changes';
const MAX_CAUSES = 12;
const MAX_OF_ONE_KIND = 3;
// The shares of the total change in size that a change needs to get its own line, and to be listed at all.
const SHARE_TO_STAND_ALONE = 0.12;
const SHARE_TO_BE_NAMED = 0.005;

/** Lists why the installed size changed, largest cause first. A last entry holds the rest, so they add up exactly. */
export function causesOf(diff: Diff, members: MemberSides[]): (Cause & { entries?: SizeChange[] })[] {
  const all = allEntries(diff, members).filter(({ bytes }) => Math.abs(bytes) >= 0.5);
  // Changes of the same kind and name are summed, such as one kernel's growth in three copies of a library.
  const kinds = [...groupBy(all, ({ kind }) => kind).values()].map((own) =>
    [...groupBy(own, ({ name }) => name).values()].map((entries) => groupOf(entries)).sort(byMagnitude),
  );
  // The total change, up or down. Each kind counts by its net sum or its largest part, so churn cannot inflate it.
  const gross = sum(kinds, (parts) => Math.max(Math.abs(bytesOf(parts)), Math.abs(parts[0]!.bytes)));

  const groups = kinds.flatMap((parts) => {
    const alone = parts
      .slice(0, MAX_OF_ONE_KIND)
      .filter(({ bytes }) => Math.abs(bytes) >= SHARE_TO_STAND_ALONE * gross);
    const rest = parts.slice(alone.length).flatMap(({ entries }) => entries);
    return rest.length > 0 ? [...alone, groupOf(rest, alone.length > 0)] : alone;
  });
  const named = groups
    .sort(byMagnitude)
    .filter(({ bytes }) => bytes !== 0 && Math.abs(bytes) >= SHARE_TO_BE_NAMED * gross)
    .slice(0, MAX_CAUSES - 1);

  const only = diff.components.length === 1 ? diff.components[0]!.head?.path : undefined;
  const causes = named.map(({ entries, isRest, bytes }) => ({ label: labelOf(entries, isRest, only), bytes, entries }));
  const left = diff.head.installed - diff.base.installed - bytesOf(causes);
  const count = Math.max(1, groups.length - named.length);
  return left === 0 ? causes : [...causes, { label: THE_REST, bytes: left, count }];
}

function groupOf(entries: SizeChange[], isRest = false): { entries: SizeChange[]; bytes: number; isRest: boolean } {
  return { entries, bytes: Math.round(bytesOf(entries)), isRest };
}

function allEntries(diff: Diff, members: MemberSides[]): SizeChange[] {
  // Two components can share a file, whose bytes must count once.
  const counted = new Set<SizeRow>();
  const take = ({ rows }: { rows: SizeRow[] }): SizeRow[] =>
    rows.filter((row) => !counted.has(row) && counted.add(row));
  const sizeOf = (whole: { rows: SizeRow[] }): number => sum(take(whole), ({ installed }) => installed);
  // Libraries that are built once for each GPU form one component. One that joins or leaves is a new or removed file.
  const loneLibraries = ({ members = [], rows }: Component, state: 'new' | 'removed'): SizeChange[] =>
    members.flatMap(({ path, own }) => {
      if (state === 'new' ? diff.files.previous(own!) : diff.files.next(own!)) return [];
      return loneFile(path, state, sizeOf({ rows: rows.filter((row) => row.path === path) }));
    });
  return [
    ...keptIn(diff).flatMap(({ base, head }) => [...loneLibraries(base, 'removed'), ...loneLibraries(head, 'new')]),
    ...pairsWithMoves(diff).flatMap((pair) => entriesOf(pair, { base: take(pair.base), head: take(pair.head) })),
    ...diff.components.flatMap(({ state, base, head }): SizeChange | [] => {
      if (state === 'added') return loneFile(head.path, 'new', sizeOf(head));
      if (state === 'removed') return loneFile(base.path, 'removed', sizeOf(base));
      return state === 'unreadable' ? { kind: 'unread', path: base.path, bytes: -sizeOf(base) } : [];
    }),
    ...members.map(({ base, head }): SizeChange => {
      if (!base) return loneFile(head!.path, 'new', head!.installed);
      if (!head) return loneFile(base.path, 'removed', base.installed);
      return { kind: 'member', path: head.path, bytes: head.installed - base.installed };
    }),
  ];
}

/** Pairs each component with its code on base. A moved source file counts under its new library on both sides. */
function pairsWithMoves({ components, trails, trailsAt, changeOf }: Diff): SizedPair[] {
  const mainTrailOf = (unit: Unit): Trail | undefined => maxBy(trailsAt(unit), ({ kernels }) => kernels.length);
  const moves = trails.filter(({ hasLeft }) => hasLeft);
  const wholeMoves = moves.filter((trail) => trail === mainTrailOf(trail.from.unit));
  const movedUnits = new Set(wholeMoves.map(({ from }) => from.unit));
  const movesInto = groupBy(wholeMoves, ({ to }) => to[0]!.component);
  const rowsByUnit = memoised(({ rows }: Component) => groupBy(rows, ({ origin }) => origin?.unit));

  return components.flatMap((change): SizedPair[] => {
    const { base, head } = change;
    const arrived = (head && movesInto.get(head)) ?? [];
    if (!head || (!base && arrived.length === 0)) return [];
    const stayed = base?.units.filter((unit) => !movedUnits.has(unit)) ?? [];
    const rows: SizeRow[] = [
      ...(base?.rows.filter(({ origin }) => !origin || !movedUnits.has(origin.unit)) ?? []),
      ...arrived.flatMap(({ from }) => rowsByUnit(from.component).get(from.unit) ?? []),
    ];
    const { path, traits, files, state } = base ?? head;
    const units = [...stayed, ...arrived.map(({ from }) => from.unit)];
    const sources = new Set([change, ...arrived.map(({ from }) => changeOf(from.component)!)]);
    return [
      {
        base:
          base && units.length === base.units.length && arrived.length === 0
            ? base
            : componentOf({ path, traits, files, units, state }, rows),
        // A new library's host code is left out here, because it is reported separately as a new file.
        head: base ? head : { ...head, rows: head.rows.filter(({ origin }) => origin) },
        units: [...change.units, ...arrived.map(({ from, to }): [Unit, Unit] => [from.unit, to[0]!.unit])],
        newNames: new Map([...sources].flatMap((each) => [...each.kernels().newNames])),
        otherHomeOf(family) {
          const own = moves.filter(({ from, to }) => from.component === base || to[0]!.component === head);
          const move = own.find(({ kernels }) => kernels.some(([, name]) => familyOf(name) === family));
          return move && nameOf((move.from.component === base ? move.to[0]! : move.from).component.path);
        },
      },
    ];
  });
}

function loneFile(path: string, state: 'new' | 'removed', size: number): SizeChange {
  const common = { path, name: nameOf(path), detail: () => state };
  return state === 'new'
    ? { ...common, kind: 'file-added', bytes: size }
    : { ...common, kind: 'file-removed', bytes: -size };
}

function byMagnitude(a: { bytes: number }, b: { bytes: number }): number {
  return Math.abs(b.bytes) - Math.abs(a.bytes);
}
