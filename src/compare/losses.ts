import type { Unit } from '../build/unit.js';
import { GENERIC_MEMBERS, NVIDIA_GPUS, PROCESSORS, WITHOUT_XNACK_MODES } from '../targets/processors.js';
import { serves } from '../targets/serves.js';
import { formatTarget, parseTarget, vendorOf } from '../targets/target.js';
import { distinct, entryOf, memoised } from '../util/collections.js';
import type { ComponentPair } from './diff.js';

const FUTURE_SM = 'sm_999';

export interface Loss {
  target: string;
  /** How many units lost it. */
  count: number;
  /** The head's units that did, where they can be told. */
  units: Unit[];
}

type LossOf = (target: string) => Loss | undefined;

/** The targets that a component lost. With `listed`, only those are looked at; without, every processor and mode. */
export function lossesOf(pair: ComponentPair, listed?: readonly string[]): Loss[] {
  return collect(
    pair.base.targets,
    listed,
    memoised((target: string) => findLoss(pair, target)),
  );
}

/** The same for two plain lists of targets. */
export function lossesBetween(before: string[], after: string[], listed?: readonly string[]): Loss[] {
  return collect(before, listed, (target) =>
    serves(before, target) && !serves(after, target) ? { target, count: 1, units: [] } : undefined,
  );
}

function findLoss({ base, head, paired, baseOnly, headOnly }: ComponentPair, target: string): Loss | undefined {
  const has = (unit: Unit): boolean => unit.needs(target) && unit.serves(target);
  const lacks = (unit: Unit): boolean => unit.needs(target) && !unit.serves(target);
  const served = base.units.filter(has).length;
  if (served === 0) return undefined;

  const units = paired.filter(([from, to]) => has(from) && lacks(to)).map(([, to]) => to);
  // Among units that do not pair, it is lost if fewer serve it and more lack it. An unreadable one could be either.
  const unread = (side: Unit[]): number => side.filter(({ unreadable }) => unreadable).length;
  const lacking = headOnly.filter(lacks);
  const fewerServe = baseOnly.filter(has).length - headOnly.filter(has).length - unread(head.units);
  const moreLack = lacking.length - baseOnly.filter(lacks).length - unread(base.units);
  const unpaired = Math.max(0, Math.min(fewerServe, moreLack));
  const count = units.length + unpaired;
  if (count > 0) return { target, count, units: unpaired === lacking.length ? [...units, ...lacking] : units };

  const isGone = head.state === 'read' && !head.units.some(has);
  return isGone ? { target, count: served, units: [] } : undefined;
}

function collect(held: readonly string[], listed: readonly string[] | undefined, lossOf: LossOf): Loss[] {
  if (listed) return listed.flatMap((target) => lossOf(target) ?? []);
  const byName = new Map<string, Loss>();
  for (const loss of held.filter(vendorOf).flatMap((target) => lossesWithin(target, lossOf)))
    entryOf(byName, loss.target, () => loss);
  // Where some units had `gfx90a` and others `gfx90a:xnack-`, the wider name covers both.
  return [...byName.values()].filter(({ target }) => !target.includes(':') || !byName.has(target.split(':')[0]!));
}

/** Tries each processor and mode that a target serves, and gives what is lost under the fewest names. */
function lossesWithin(target: string, lossOf: LossOf): Loss[] {
  if (vendorOf(target) === 'nvidia') return nvidiaLosses(target, lossOf);
  const splits = splitsOf(target);
  if (splits.length === 0) return [lossOf(target)].filter((loss) => loss !== undefined);
  const namings = splits.map((parts) => {
    const losses = parts.flatMap((part) => lossesWithin(part, lossOf));
    const isAllLost = parts.every((part) => losses.some((loss) => loss.target === part));
    const units = distinct(losses.flatMap((loss) => loss.units));
    return isAllLost ? [{ target, count: Math.max(units.length, ...losses.map(({ count }) => count)), units }] : losses;
  });
  return namings.sort((a, b) => a.length - b.length)[0]!;
}

/** Plain PTX is lost only if no PTX is left for GPUs to come: moving it up beside new cubins loses nothing. */
function nvidiaLosses(target: string, lossOf: LossOf): Loss[] {
  const whole = lossOf(/^compute_\d+$/.test(target) ? FUTURE_SM : target);
  if (whole) return [{ ...whole, target }];
  return NVIDIA_GPUS.filter((gpu) => serves([target], gpu)).flatMap((gpu) => lossOf(gpu) ?? []);
}

/** The ways to divide a target: a generic into its members, a processor by a feature that it leaves open. */
function splitsOf(name: string): string[][] {
  const target = parseTarget(name);
  if (target?.vendor !== 'amd') return [];
  const members = GENERIC_MEMBERS.get(target.processor);
  if (members) return members.length === 0 ? [] : [members.map((processor) => formatTarget({ ...target, processor }))];
  return (['xnack', 'sramecc'] as const)
    .filter((feature) => !target[feature] && PROCESSORS.get(target.processor)?.[feature])
    .filter((feature) => feature !== 'xnack' || !WITHOUT_XNACK_MODES.includes(target.processor))
    .map((feature) => (['+', '-'] as const).map((mode) => formatTarget({ ...target, [feature]: mode })));
}
