import { entryOf } from '../util/collections.js';
import { serves } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import type { Component, Unit } from './units.js';

export interface Coverage {
  served: number;
  /** The units that are judged for this target's vendor. */
  total: number;
  lacking: Unit[];
}

export function coverageOf({ units, kind }: Pick<Component, 'units' | 'kind'>, target: string): Coverage {
  const vendor = vendorOf(target);
  const judged = units.filter((unit) => !unit.unreadable && vendor !== undefined && unit.vendors.includes(vendor));
  // A bundle with no entries at all is a gap in a library that has AMD code, and nothing by itself.
  if (kind !== 'kpack' && judged.every(({ targets }) => targets.length === 0))
    return { served: 0, total: 0, lacking: [] };
  const lacking = judged.filter((unit) => !unitServes(unit, target));
  return { served: judged.length - lacking.length, total: judged.length, lacking };
}

// Thousands of units share a few lists of targets.
const answers = new Map<string, Map<string, boolean>>();
const answersOfUnit = new WeakMap<string[], Map<string, boolean>>();

export function unitServes({ targets }: Pick<Unit, 'targets'>, target: string): boolean {
  let known = answersOfUnit.get(targets);
  if (!known) answersOfUnit.set(targets, (known = entryOf(answers, targets.join(' '), () => new Map())));
  return entryOf(known, target, () => serves(targets, target));
}
