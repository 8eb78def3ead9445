// Puts each byte by which a component changed down to one thing. The coarsest explanation goes first: a target that
// came or went, then a unit that is built for other targets, and only then what changed inside the images.
import { rollup, type SizeRow } from '../../analysis/size-rows.js';
import { nameOfUnit } from '../../analysis/unit-name.js';
import { byTarget, processorOf } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { listOf } from '../../util/words.js';
import type { Rows, Side, SizeChange, SizedPair } from './size-change.js';
import { changesWithin } from './within.js';

export function entriesOf(pair: SizedPair, rows: Rows): SizeChange[] {
  const where = nameOf(pair.head.path);
  const entries: SizeChange[] = [];
  const left = { ...rows };
  /** Books the rows of one side that `keyOf` has a key for, and leaves the others to the next step. */
  const book = <Key>(
    side: Side,
    keyOf: (row: SizeRow) => Key | undefined,
    describe: (key: Key) => Omit<SizeChange, 'bytes' | 'where'>,
  ): void => {
    for (const [key, { installed }] of rollup(left[side], keyOf))
      entries.push({ ...describe(key), where, bytes: side === 'head' ? installed : -installed });
    left[side] = left[side].filter((row) => keyOf(row) === undefined);
  };

  const held = { base: targetsIn(rows.base), head: targetsIn(rows.head) };
  for (const [side, other, kind] of [
    ['head', 'base', 'target-added'],
    ['base', 'head', 'target-dropped'],
  ] as const) {
    // What could not be read may hold any target.
    const only = pair[other].state === 'read' ? onlyIn(held[side], held[other]) : [];
    // An index goes with its processor, and not with one mode of it.
    const isOwn = ({ target = '', origin }: SizeRow): boolean =>
      origin
        ? only.includes(target)
        : only.some((each) => processorOf(each) === processorOf(target)) &&
          !held[other].some((each) => processorOf(each) === processorOf(target));
    book(
      side,
      (row) => (isOwn(row) ? row.target : undefined),
      (target) => ({ kind, target }),
    );
  }

  for (const [side, kind] of pair.head.traits.isFolder
    ? []
    : ([
        ['head', 'unit-widened'],
        ['base', 'unit-narrowed'],
      ] as const)) {
    const changed = new Map(
      pair.units.map(([from, to]) =>
        side === 'head' ? [to, onlyIn(to.targets, from.targets)] : [from, onlyIn(from.targets, to.targets)],
      ),
    );
    const isChanged = ({ origin, target }: SizeRow): boolean =>
      origin !== undefined && changed.get(origin.unit)?.includes(target!) === true;
    const targets = groupBy(left[side].filter(isChanged), ({ origin }) => origin!.unit);
    book(
      side,
      (row) => (isChanged(row) ? row.origin!.unit : undefined),
      (unit) => ({
        kind,
        name: nameOfUnit(unit),
        detail: () => listOf(targetsIn(targets.get(unit)!).sort(byTarget), 4),
      }),
    );
  }
  return [...entries, ...changesWithin(pair, left, where)].map((entry) => ({ ...entry, path: pair.head.path }));
}

function targetsIn(rows: SizeRow[]): string[] {
  return distinct(
    rows.flatMap(({ target, label }) =>
      target === undefined || label === 'index' || label === 'padding' ? [] : target,
    ),
  );
}

/** The targets that `others` have no counterpart for. A mode that took the place of another is none of them. */
function onlyIn(targets: string[], others: string[]): string[] {
  if (targets === others) return [];
  const spare = others.filter((target) => !targets.includes(target)).map(processorOf);
  // Of two modes that replace a bare processor, it is `xnack+` that is new.
  return targets
    .filter((target) => !others.includes(target))
    .sort((a, b) => Number(a.includes('xnack+')) - Number(b.includes('xnack+')))
    .filter((target) => {
      const index = spare.indexOf(processorOf(target));
      if (index >= 0) spare.splice(index, 1);
      return index < 0;
    });
}
