import { distinct, entryOf } from '../util/collections.js';
import { isUnreadable, targetsOf } from '../build/components.js';
import { unitServes } from '../build/coverage.js';
import { GENERIC_MEMBERS, NVIDIA_GPUS, PROCESSORS } from '../targets/processors.js';
import { serves } from '../targets/serves.js';
import { formatTarget, parseTarget, vendorOf } from '../targets/target.js';
import type { Unit } from '../build/units.js';
import type { ComponentPair } from './pairing.js';

const FUTURE_SM = 'sm_999';

export interface Loss {
  target: string;
  /** How many units lost it. */
  count: number;
  /** The head's units that did, where they can be told. */
  units: Unit[];
}

/** The targets that a component lost. With `listed`, only those are looked at; without, every processor and mode. */
export function lossesOf(pair: ComponentPair, listed?: readonly string[]): Loss[] {
  const known = new Map<string, Loss | undefined>();
  const lossOf = (target: string): Loss | undefined => {
    if (!known.has(target)) known.set(target, findLoss(pair, target));
    return known.get(target);
  };
  return listed ? listed.flatMap((target) => lossOf(target) ?? []) : nameLosses(targetsOf(pair.base), lossOf);
}

/** Tries each processor and mode that `targets` serve, and gives what is lost under the fewest names. */
export function nameLosses(targets: readonly string[], lossOf: (target: string) => Loss | undefined): Loss[] {
  const describe = (target: string): Loss[] => {
    if (vendorOf(target) === 'nvidia') return nvidiaLosses(target, lossOf);
    const splits = splitsOf(target);
    if (splits.length === 0) return [lossOf(target)].filter((loss) => loss !== undefined);
    const options = splits.map((parts) => {
      const losses = parts.flatMap(describe);
      if (!parts.every((part) => losses.some((loss) => loss.target === part))) return losses;
      const units = distinct(losses.flatMap((loss) => loss.units));
      return [{ target, count: Math.max(units.length, ...losses.map(({ count }) => count)), units }];
    });
    return options.sort((a, b) => a.length - b.length)[0]!;
  };
  const byName = new Map<string, Loss>();
  for (const loss of targets.filter(vendorOf).flatMap(describe)) entryOf(byName, loss.target, () => loss);
  // Where some units had `gfx90a` and others `gfx90a:xnack-`, the wider name covers both.
  return [...byName.values()].filter(({ target }) => !target.includes(':') || !byName.has(target.split(':')[0]!));
}

/** Plain PTX is lost only if no PTX is left for GPUs to come: moving it up beside new cubins loses nothing. */
function nvidiaLosses(target: string, lossOf: (target: string) => Loss | undefined): Loss[] {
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
    .map((feature) => (['+', '-'] as const).map((mode) => formatTarget({ ...target, [feature]: mode })));
}

function findLoss({ base, head, paired, baseOnly, headOnly }: ComponentPair, target: string): Loss | undefined {
  const vendor = vendorOf(target)!;
  const has = (unit: Unit): boolean => unit.vendors.includes(vendor) && unitServes(unit, target);
  const lacks = (unit: Unit): boolean => unit.vendors.includes(vendor) && !unitServes(unit, target);
  const served = base.units.filter(has).length;
  if (served === 0) return undefined;

  const units = paired.filter(([from, to]) => has(from) && !unitServes(to, target)).map(([, to]) => to);
  const fewerServe = baseOnly.filter(has).length - headOnly.filter(has).length;
  const lacking = headOnly.filter(lacks);
  // An unreadable unit on either side could be the one that makes the counts differ.
  const unread = (side: Unit[]): number => side.filter(({ unreadable }) => unreadable).length;
  const unpaired = Math.min(
    fewerServe - unread(head.units),
    lacking.length - baseOnly.filter(lacks).length - unread(base.units),
  );
  const count = units.length + Math.max(0, unpaired);
  if (count > 0) return { target, count, units: unpaired === lacking.length ? [...units, ...lacking] : units };

  const isGone = !head.units.some((unit) => unitServes(unit, target)) && !isUnreadable(head);
  return isGone ? { target, count: served, units: [] } : undefined;
}
