// Counts a source file that moved to another library as part of that library on base too, so the move is no cause.
import { type Component, componentOf } from '../../analysis/component.js';
import type { SizeRow } from '../../analysis/size-rows.js';
import type { Unit } from '../../analysis/unit.js';
import type { Diff, Trail } from '../../compare/types.js';
import { familyOf } from '../../demangle/demangle.js';
import { groupBy, maxBy, memoised } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import type { SizedPair } from './size-change.js';

export function pairsWithMoves({ components, trails, trailsAt, changeOf }: Diff): SizedPair[] {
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
        // A new library's host code is a cause of its own.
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
