// Assigns each byte of a component's change in size to one cause. The broadest goes first: an added or dropped target,
// then a source file that is built for other targets, and only then what changed inside the images.
import { rollup, type SizeRow } from '../../analysis/size-rows.js';
import { nameOfUnit } from '../../analysis/unit-name.js';
import { byTarget, processorOf } from '../../targets/target.js';
import { distinct } from '../../util/collections.js';
import { nameOf } from '../../util/paths.js';
import { listOf } from '../../util/words.js';
import type { Rows, SizeChange, SizedPair } from './size-change.js';
import { changesWithin } from './within.js';

const DIRECTIONS = [
  { side: 'head', other: 'base', sign: 1, ofTarget: 'target-added', ofUnit: 'unit-widened', verb: 'now' },
  { side: 'base', other: 'head', sign: -1, ofTarget: 'target-dropped', ofUnit: 'unit-narrowed', verb: 'no longer' },
] as const;

export function entriesOf(pair: SizedPair, rows: Rows): SizeChange[] {
  const { path, traits } = pair.head;
  const entries: SizeChange[] = [];
  const left = { ...rows };
  for (const { side, other, sign, ofTarget, ofUnit, verb } of DIRECTIONS) {
    /** Sums by key the sizes for which `keyOf` returns one, and removes them so that no later cause counts them. */
    const take = <Key>(keyOf: (row: SizeRow) => Key | false | undefined): [Key, number][] => {
      const totals = rollup(left[side], (row) => keyOf(row) || undefined);
      left[side] = left[side].filter((row) => !keyOf(row));
      return [...totals].map(([key, { installed }]) => [key, sign * installed]);
    };

    const others = targetsIn(rows[other]);
    // No target counts as added or dropped if the other build was not fully read, since it may have had it.
    const only = pair[other].state === 'read' ? onlyIn(targetsIn(rows[side]), others) : [];
    // An index file serves all xnack modes of a GPU, so it counts only if the GPU as a whole came or went.
    const processors = only.map(processorOf).filter((each) => !others.map(processorOf).includes(each));
    const isOwn = ({ target = '', origin }: SizeRow): boolean =>
      origin ? only.includes(target) : processors.includes(processorOf(target));
    for (const [target, bytes] of take((row) => isOwn(row) && row.target))
      entries.push({ kind: ofTarget, path, target, bytes });
    if (traits.isFolder) continue;

    const units = pair.units.map(([base, head]) => ({ base, head }));
    const changed = new Map(units.map((unit) => [unit[side], onlyIn(unit[side].targets, unit[other].targets)]));
    for (const [unit, bytes] of take(
      ({ origin, target }) => origin && changed.get(origin.unit)?.includes(target!) && origin.unit,
    )) {
      const targets = changed.get(unit)!.filter((target) => !only.includes(target));
      const detail = (): string => `${verb} built for ${listOf(targets.sort(byTarget), 4)}`;
      entries.push({ kind: ofUnit, path, name: nameOfUnit(unit) ?? nameOf(path), bytes, detail });
    }
  }
  return [...entries, ...changesWithin(pair, left)];
}

function targetsIn(rows: SizeRow[]): string[] {
  return distinct(
    rows.flatMap(({ target, label }) => (label === 'index' || label === 'padding' ? [] : (target ?? []))),
  );
}

/** Returns the targets that `others` lack, except one that only changed mode, as `gfx90a` to `gfx90a:xnack-`. */
function onlyIn(targets: string[], others: string[]): string[] {
  if (targets === others) return [];
  const spare = others.filter((target) => !targets.includes(target)).map(processorOf);
  // If `gfx90a` became both `gfx90a:xnack-` and `gfx90a:xnack+`, the latter counts as the added target.
  return targets
    .filter((target) => !others.includes(target))
    .sort((a, b) => Number(a.includes('xnack+')) - Number(b.includes('xnack+')))
    .filter((target) => {
      const index = spare.indexOf(processorOf(target));
      if (index >= 0) spare.splice(index, 1);
      return index < 0;
    });
}
