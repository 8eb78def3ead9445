// Finds where each kernel of base is now. A kernel stayed if the head's version of its unit has it, and moved if a unit
// that lacked it on base has it. Otherwise it was deleted, even if a unit that always had a copy still does.
//
//   base                               head                                answer
//   liba.so {gemm, axpy, Empty}        liba.so {gemm, Empty}               gemm, Empty: stayed
//           {sort, Empty}              libb.so {axpy, Empty}               axpy: moved to libb.so
//           {scan} for CDNA and RDNA   liba.so {scan} for CDNA             scan: in both places
//                                      libb.so {scan} for RDNA             sort and its unit's Empty: deleted
import { type Component, isOrphan } from '../analysis/component.js';
import type { Unit } from '../analysis/unit.js';
import { addTo, entryOf, groupBy, memoised, once } from '../util/collections.js';
import { containerOf } from '../util/paths.js';
import { areAlternatives, variantOf } from '../util/versions.js';
import type { NameChanges } from './kernels.js';
import type { IsTemplate } from './templates.js';
import type { Home, Trail } from './types.js';

/** A unit of base whose kernels are being followed. */
interface Followed extends Home {
  /** The head's version of the component that held this unit. */
  head?: Component;
  successor?: Home;
  /** Each kernel's name on base and now. */
  kernels: Trail['kernels'];
  /** Returns the units of the head in which the named kernel has stayed, or none if the kernel left. */
  keptIn: (name: string) => Home[];
  /** Whether the unit is gone or lost a target. If so, all its kernels are sought elsewhere, as after a GPU split. */
  isNarrowed: boolean;
}

export function follow(changes: NameChanges[], isTemplate: IsTemplate, pathNow: (path: string) => string): Trail[] {
  const sources = changes.flatMap(sourcesOf);
  const isSeeking = (source: Followed, name: string): boolean => source.isNarrowed || source.keptIn(name).length === 0;
  const seekers = new Map<string, number>();
  for (const source of sources)
    for (const [, name] of source.kernels) if (isSeeking(source, name)) seekers.set(name, (seekers.get(name) ?? 0) + 1);

  const arrivals = holdersIn(seekers.size > 0 ? changes.flatMap(arrivalsIn) : [], (name) => seekers.has(name));
  const byPlace = memoised((homes: Home[]) => groupBy(homes, ({ component }) => placeOf(component.path)));
  const variant = memoised(variantOf);

  return sources.flatMap((source) => {
    const { component, unit, head } = source;
    const container = containerOf(component.path);
    const path =
      head?.path ?? (container ? pathNow(container) + component.path.slice(container.length) : component.path);
    const movedTo = (name: string): Home[] => {
      const homes = arrivals.get(name);
      if (!homes || !isSeeking(source, name) || isTemplate(name)) return [];
      // If several copies of a kernel moved, each is matched with the units in its own package or folder, if any.
      const nearest = (seekers.get(name)! > 1 && byPlace(homes).get(placeOf(path))) || homes;
      // Whether another library merely duplicates a kernel that stayed, for all its old GPUs. That is not a move.
      const isCopy = (home: Home): boolean =>
        home.component !== head &&
        source.keptIn(name).length > 0 &&
        unit.targets.every((each) => home.unit.serves(each));
      return nearest.filter((home) => !areAlternatives(variant(path), variant(home.component.path)) && !isCopy(home));
    };
    return trailsOf(source, movedTo, (name) => arrivals.get(name) ?? []);
  });
}

function sourcesOf({ pair: { base, head, units }, newNames }: NameChanges): Followed[] {
  if (!base) return [];
  // Where each GPU has its own library, a kernel has stayed if any of those libraries has it.
  const isSet = (base.members ?? head?.members) !== undefined;
  const inSet = once(() => holdersIn(head?.units.map((unit) => [{ component: head, unit }, unit.kernelNames()]) ?? []));

  return base.units.map((unit): Followed => {
    const next = units.next(unit);
    const successor = next && { component: head!, unit: next };
    const isListed = !base.traits.isFolder && !unit.isFolder && !unit.unreadable;
    const kept = new Set(isListed ? next?.kernelNames() : []);
    const stayed = successor ? [successor] : [];
    return {
      component: base,
      unit,
      head,
      successor,
      kernels: isListed ? unit.kernelNames().map((name) => [name, newNames.get(name) ?? name]) : [],
      keptIn: (name) => (isSet ? (inSet().get(name) ?? []) : kept.has(name) ? stayed : []),
      isNarrowed: !next || unit.targets.some((target) => !next.targets.includes(target)),
    };
  });
}

/** Lists each unit of the head with the kernels that it did not have on base. */
function arrivalsIn({ pair: { head, units } }: NameChanges): [Home, string[]][] {
  if (!head || isOrphan(head)) return [];
  return head.units.map((unit) => {
    const had = new Set(units.previous(unit)?.kernelNames());
    return [{ component: head, unit }, unit.kernelNames().filter((name) => !had.has(name))];
  });
}

function holdersIn(units: [Home, string[]][], isWanted: (name: string) => boolean = () => true): Map<string, Home[]> {
  const holders = new Map<string, Home[]>();
  for (const [home, names] of units) for (const name of names.filter(isWanted)) addTo(holders, name, home);
  return holders;
}

/** Groups a unit's kernels by the units that have them now. Kernels shared by many units follow the others. */
function trailsOf(source: Followed, movedTo: (name: string) => Home[], holdersOf: (name: string) => Home[]): Trail[] {
  const { component, unit, head, successor, kernels, keptIn } = source;
  const from = { component, unit };
  const moves = new Map(kernels.map(([, name]) => [name, movedTo(name)]));
  const destinations = new Set([...moves.values()].flat());
  const ids = new Map<Unit, number>();
  const trails = new Map<string, Trail>();
  for (const [was, is] of kernels) {
    const moved = moves.get(is)!;
    const along =
      moved.length > 0 || destinations.size === 0 ? moved : holdersOf(is).filter((home) => destinations.has(home));
    const to = along.length === 0 ? keptIn(is) : [...keptIn(is), ...along];
    if (to.length === 0) continue;
    const key = to.map((home) => entryOf(ids, home.unit, () => ids.size)).join();
    entryOf(trails, key, () => ({ from, to, hasLeft: to[0]!.component !== head, kernels: [] })).kernels.push([was, is]);
  }
  if (trails.size === 0 && successor) return [{ from, to: [successor], hasLeft: false, kernels: [] }];
  return [...trails.values()];
}

/** Returns the package that holds a file, or on disk its folder. */
function placeOf(path: string): string {
  return containerOf(path) ?? path.replace(/[^/]*$/, '');
}
