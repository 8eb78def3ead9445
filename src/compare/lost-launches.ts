// The one question: which kernels could this GPU launch on base, and can it still?
import type { Component } from '../analysis/component.js';
import { isComplete, isRegistered, launchesOn } from '../analysis/launch.js';
import type { Unit } from '../analysis/unit.js';
import { byTarget } from '../targets/target.js';
import { distinct, groupBy, memoised } from '../util/collections.js';
import type { Diff } from './diff.js';
import type { Home, Trail } from './follow.js';
import { lossesOf } from './losses.js';

export interface LostLaunches {
  gpu: string;
  /** Where the kernels are now, and where they were if that is another component. */
  component: Component;
  source?: Component;
  /** The units that they are in now, and their names. A unit that is lost as a whole names none. */
  holders: Unit[];
  kernels: string[];
}

interface LostLaunch {
  trail: Trail;
  /** Its name now. Absent where a whole unit is meant. */
  kernel?: string;
}

/** `unserved`: the unit has no code for the GPU. `absent`: it has, but not this kernel. */
export type Why = 'unserved' | 'absent';

export function lostLaunches(
  { trails }: Diff,
  why: Why,
  listedFor: (component: Component) => string[] | undefined,
): LostLaunches[] {
  return [...groupBy(trails, ({ to }) => to[0]!.component)].flatMap(([component, into]) =>
    [...groupBy(into, ({ from, hasLeft }) => (hasLeft ? from.component : undefined))].flatMap(([source, own]) => {
      // The same object stands for a launch in every mode, so that the modes' answers can be merged.
      const launchesOf = memoised((trail: Trail): LostLaunch[] =>
        trail.kernels.map(([, kernel]) => ({ trail, kernel })),
      );
      const wholeOf = memoised((trail: Trail): LostLaunch[] => [{ trail }]);
      const lostOn = (gpu: string): LostLaunch[] =>
        own.flatMap((trail) => {
          const { unit } = trail.from;
          const homes = unit.needs(gpu) && unit.serves(gpu) ? homesFor(trail, gpu) : [];
          const serving = homes.filter((home) => home.unit.serves(gpu));
          if (homes.length === 0 || serving.length > 0 !== (why === 'absent')) return [];
          if (trail.kernels.length === 0) return why === 'unserved' ? wholeOf(trail) : [];
          if (serving.some((home) => isComplete(home.unit))) return [];
          const [could, can] = [launchesOn(unit, gpu), serving.map((home) => launchesOn(home.unit, gpu))];
          return launchesOf(trail).filter((_, at) => {
            const [was, is] = trail.kernels[at]!;
            const isAskedFor = why === 'unserved' || serving.some((home) => isRegistered(home.unit, is));
            return isAskedFor && could(was) && !can.some((launches) => launches(is));
          });
        });
      const held = distinct(own.flatMap(({ from }) => from.unit.targets)).sort(byTarget);
      return lossesOf(held, listedFor(component), lostOn).map(([gpu, lost]) => ({
        gpu,
        component,
        source,
        holders: distinct(lost.map(({ trail }) => (homesFor(trail, gpu)[0] ?? trail.to[0]!).unit)),
        kernels: distinct(lost.flatMap(({ kernel }) => kernel ?? [])),
      }));
    }),
  );
}

/** Of libraries for one GPU each, only those that this GPU would load count. */
export function homesFor({ to }: Trail, gpu: string): Home[] {
  return to.filter(({ unit }) => !unit.member || unit.needs(gpu));
}
