// Follows each kernel of base to where it is now. It stayed if its unit still has it, and it moved if it is now in a
// unit that lacked it on base. Otherwise it was deleted: a copy that base had too does not count.
import type { Component } from '../analysis/component.js';
import type { Unit } from '../analysis/unit.js';
import { entryOf, groupBy, memoised, once } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import type { ComponentPair, Sides } from './diff.js';
import type { Group } from './groups.js';

export interface Home {
  component: Component;
  unit: Unit;
}

/** Those kernels of one unit of base that are now in the same place. */
export interface Trail {
  from: Home;
  /** Several where the kernels were split by GPU, so that any of them may launch them. */
  to: Home[];
  /** They are in another component, and not in the one that theirs became. */
  hasLeft: boolean;
  /** Each kernel's name on base and now. Empty for a unit that is the same by its source file or as a folder. */
  kernels: [was: string, is: string][];
}

/** A kernel that arrives in more units than this is a template that they all use, and the first stand for the rest. */
const MAX_HOMES = 256;

/** `paths` gives the head's path for each of base's. */
export function follow({ parts, pair }: Group, paths: Map<string, string>): Trail[] {
  if (!pair) return [];
  const successors = new Map(pair.paired);
  const nameNow = (name: string): string => pair.kernels().newNames.get(name) ?? name;
  const arrivals = once(() => arrivalsIn(parts, pair, nameNow));

  return parts.flatMap(({ base, head }) => {
    if (!base) return [];
    const isSet = (base.members ?? head?.members) !== undefined;
    const inSet = once(() => holdersIn(head ? [head] : [], (unit) => unit.kernelNames()));
    const ownPackage = head ? containerOf(head.path) : paths.get(containerOf(base.path) ?? '');
    const narrowed = memoised((homes: Home[] | undefined) => nearest(homes ?? [], head, ownPackage));

    return base.units.flatMap((unit): Trail[] => {
      const from = { component: base, unit };
      const successor = successors.get(unit);
      const stayed = successor ? [{ component: head!, unit: successor }] : [];
      const asWhole = successor ? [{ from, to: stayed, hasLeft: false, kernels: [] }] : [];
      if (base.traits.isFolder || unit.isFolder || unit.unreadable) return asWhole;

      const kept = new Set(successor?.kernelNames());
      // In a set of libraries for one GPU each, a kernel is at home in all of them.
      const homesOf = (name: string): Home[] =>
        (isSet ? inSet().get(name) : kept.has(name) ? stayed : undefined) ?? narrowed(arrivals().get(name));
      const kernels = unit.kernelNames().map((name): [string, string] => [name, nameNow(name)]);
      const trails = [...groupBy(kernels, ([, name]) => homesOf(name))]
        .filter(([to]) => to.length > 0)
        .map(([to, own]) => ({ from, to, hasLeft: to[0]!.component !== head, kernels: own }));
      return trails.length > 0 ? trails : asWhole;
    });
  });
}

/** For each kernel, the units that hold it now and did not on base. */
function arrivalsIn(parts: Sides[], { paired }: ComponentPair, nameNow: (name: string) => string): Map<string, Home[]> {
  const predecessors = new Map(paired.map(([from, to]) => [to, from]));
  return holdersIn(
    parts.flatMap(({ head }) => head ?? []),
    (unit) => {
      const had = new Set(predecessors.get(unit)?.kernelNames().map(nameNow));
      return unit.kernelNames().filter((name) => !had.has(name));
    },
  );
}

/** Kernels with the same holders share one list, so that they can be grouped by it. */
function holdersIn(components: Component[], kernelsOf: (unit: Unit) => string[]): Map<string, Home[]> {
  const holders = new Map<string, Home[]>();
  for (const component of components) {
    for (const unit of component.units) {
      const extended = new Map<Home[] | undefined, Home[]>();
      for (const name of kernelsOf(unit)) {
        const known = holders.get(name);
        if (known && known.length >= MAX_HOMES) continue;
        holders.set(
          name,
          entryOf(extended, known, () => [...(known ?? []), { component, unit }]),
        );
      }
    }
  }
  return holders;
}

/** Where each of two copies has moved, the one in the same library or package is its own. */
function nearest(homes: Home[], library: Component | undefined, container: string | undefined): Home[] {
  const choices = [
    homes.filter(({ component }) => component === library),
    homes.filter(({ component }) => containerOf(component.path) === container),
  ];
  return choices.find(({ length }) => length > 0) ?? homes;
}
