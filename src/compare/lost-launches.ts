// Finds the kernels that still exist, but that some GPU could launch on base and cannot launch now.
import type { Component } from '../analysis/component.js';
import { isComplete, isRegistered, launchesOn } from '../analysis/launch.js';
import type { Unit } from '../analysis/unit.js';
import { byTarget } from '../targets/target.js';
import { distinct, groupBy, memoised } from '../util/collections.js';
import { type Guard, lossesOf } from './losses.js';
import type { Diff, Home, Trail } from './types.js';

export interface LostLaunches {
  target: string;
  severity: 'error' | 'warning';
  /** The component that has the kernels now. */
  component: Component;
  /** The component that had the kernels on base, if they have moved to another. */
  source?: Component;
  /** The units that have the kernels now. */
  holders: Unit[];
  /** The kernels' names in the head. Empty for a folder of kernels, which is compared as a whole. */
  kernels: string[];
}

interface Launch {
  trail: Trail;
  /** The kernel's name in the head. Absent for a folder of kernels, which is compared as a whole. */
  kernel?: string;
}

/** Why a GPU cannot launch a kernel: its unit has no code for the GPU (`unserved`), or that code lacks it. */
export type WhyLost = 'unserved' | 'absent';

export function lostLaunches({ trails }: Diff, why: WhyLost, guardOf: (component: Component) => Guard): LostLaunches[] {
  // These objects are cached so that a kernel lost in both modes of a GPU is one object, and is counted once.
  const launchesOf = memoised((trail: Trail): Launch[] =>
    trail.kernels.length === 0 ? [{ trail }] : trail.kernels.map(([, kernel]) => ({ trail, kernel })),
  );
  const lostOn = (trail: Trail, gpu: string): Launch[] => {
    const { unit } = trail.from;
    const homes = unit.needs(gpu) && unit.serves(gpu) ? homesFor(trail, gpu) : [];
    const serving = homes.filter((home) => home.unit.serves(gpu));
    if (homes.length === 0 || why !== (serving.length === 0 ? 'unserved' : 'absent')) return [];
    if (trail.kernels.length === 0) return why === 'unserved' ? launchesOf(trail) : [];
    if (serving.some((home) => isComplete(home.unit))) return [];
    const couldLaunch = launchesOn(unit, gpu);
    const canLaunch = serving.map((home) => launchesOn(home.unit, gpu));
    return launchesOf(trail).filter((_, at) => {
      const [was, is] = trail.kernels[at]!;
      const isAskedFor = why === 'unserved' || serving.some((home) => isRegistered(home.unit, is));
      return isAskedFor && couldLaunch(was) && !canLaunch.some((launches) => launches(is));
    });
  };

  return [...groupBy(trails.filter(mayHaveLost), ({ to }) => to[0]!.component)].flatMap(([component, into]) =>
    [...groupBy(into, ({ from, hasLeft }) => (hasLeft ? from.component : undefined))].flatMap(([source, own]) => {
      const held = distinct(own.flatMap(({ from }) => from.unit.targets)).sort(byTarget);
      const losses = lossesOf(held, guardOf(component), (gpu) => own.flatMap((trail) => lostOn(trail, gpu)));
      return losses.map(({ target, severity, lost }) => ({
        target,
        severity,
        component,
        source,
        holders: distinct(lost.map(({ trail }) => (homesFor(trail, target)[0] ?? trail.to[0]!).unit)),
        kernels: distinct(lost.flatMap(({ kernel }) => kernel ?? [])),
      }));
    }),
  );
}

/** False if the kernels are in a unit with the same targets as before, and in each of its images. Most kernels are. */
function mayHaveLost({ from, to, kernels }: Trail): boolean {
  const isAsBefore = ({ unit }: Home): boolean =>
    !unit.member && !unit.isFolder && unit.usableAs.join() === from.unit.usableAs.join() && isComplete(unit);
  return kernels.length === 0 || !to.some(isAsBefore);
}

/** Returns the units that these kernels went to, except those in a per-GPU library that this GPU does not load. */
export function homesFor({ to }: Trail, gpu: string): Home[] {
  return to.filter(({ unit }) => !unit.member || unit.needs(gpu));
}
