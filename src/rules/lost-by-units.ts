import type { Component } from '../analysis/component.js';
import type { Unit } from '../analysis/unit.js';
import type { ComponentPair, Diff } from '../compare/diff.js';
import { lossesOf } from '../compare/losses.js';
import { lostLaunches } from '../compare/lost-launches.js';
import { nameOf } from '../util/paths.js';
import { type Gap, gapIn, movedFrom, wordsFor } from './gaps.js';
import { type Check, diffsOf } from './rule.js';

interface Loss extends Gap {
  isListed: boolean;
  /** The kernels that came from elsewhere. */
  moved?: string[];
  /** The library for this GPU alone, which is gone while those for other GPUs are not. */
  goneFrom?: Component;
}

/** Code that stayed or moved is in a unit that no longer serves a GPU. */
export const lostByUnits: Check<Loss> = {
  *detect(scene) {
    const listedFor = (component: Component): string[] | undefined => scene.policyFor(component).targets;
    for (const diff of diffsOf(scene)) {
      const losses = new Map<string, Loss>();
      const add = (
        component: Component,
        gpu: string,
        units: Unit[],
        untold: number,
        more: Partial<Loss> = {},
      ): void => {
        if (component.traits.demand === 'none') return;
        const key = [component.path, gpu, more.formerPath].join('\0');
        const known = losses.get(key) ?? { lacking: [], units: 0 };
        const gap = gapIn(component, gpu, [...known.lacking, ...units], known.units + units.length + untold);
        losses.set(key, { ...gap, change: 'loss', isListed: listedFor(component) !== undefined, ...more });
      };
      for (const { component, gpu, source, holders, kernels } of lostLaunches(diff, 'unserved', listedFor)) {
        // A unit that lacked the GPU on base too has lost only the kernels that came to it.
        const lackedIt = (unit: Unit): boolean => diff.trailsInto(unit).some(({ from }) => !from.unit.serves(gpu));
        add(component, gpu, holders, 0, {
          formerPath: source?.path,
          moved: source || (kernels.length > 0 && holders.some(lackedIt)) ? kernels : undefined,
        });
      }
      for (const pair of diff.pairs) {
        const { base, head } = pair;
        for (const [gpu, units] of lossesOf(base.targets, listedFor(head), (each) =>
          lostByCount(pair, each, diff.followed),
        )) {
          const own = new Set(head.units);
          const told = units.filter((unit) => own.has(unit));
          add(head, gpu, told, units.length - told.length);
        }
      }
      yield* [...losses.values()].map((loss) => withGoneMember(loss, diff));
    }
  },
  describe(loss, gpus) {
    const { component, target, isListed, goneFrom, moved } = loss;
    const { subject, who, effect } = wordsFor(loss, gpus.products, moved);
    const ifIntended = `If the drop is intended, ${isListed ? 'waive it' : 'declare the GPUs that you ship in `targets`'}.`;
    if (component.targets.length === 0 && !component.traits.isFolder) {
      const message = `Lost ${gpus.full}. The file is still there, but has no GPU code at all.`;
      return { subject, message, help: `Check that its build did not fall back to the CPU. ${ifIntended}` };
    }
    if (goneFrom) {
      const message = `It is gone, and with it ${gpus.full}. The files for other GPUs are still there, but none serves that one.`;
      return {
        subject: nameOf(goneFrom.path),
        message,
        help: `${goneFrom.traits.howToBuild(gpus, false)}. ${ifIntended}`,
      };
    }
    const howToBuild = component.traits.howToBuild(gpus, component.coverage(target).served > 0);
    return {
      subject,
      message: `${who} lost ${gpus.ids}.${movedFrom(loss)} ${effect}`,
      help: `${howToBuild}. ${ifIntended}`,
    };
  },
};

/**
 * What following cannot tell is counted. Gives one unit for each that lost the GPU: the head's where they can be told,
 * and else base's.
 */
function lostByCount(
  { base, head, baseOnly, headOnly }: ComponentPair,
  gpu: string,
  followed: Set<Component | Unit>,
): Unit[] {
  const has = (unit: Unit): boolean => unit.needs(gpu) && unit.serves(gpu);
  const lacks = (unit: Unit): boolean => unit.needs(gpu) && !unit.serves(gpu);
  // Among units without known kernels, it is lost if fewer serve it and more lack it. An unreadable one could be either.
  const areListed = base.listsKernels && head.listsKernels;
  const isUntold = (unit: Unit): boolean => !followed.has(unit) && !(areListed && unit.kernelNames().length > 0);
  const [before, after] = [baseOnly.filter(isUntold), headOnly.filter(isUntold)];
  const fewerServe = before.filter(has).length - after.filter(has).length - unreadIn(head);
  const moreLack = after.filter(lacks).length - before.filter(lacks).length - unreadIn(base);
  const count = Math.min(fewerServe, moreLack);
  if (count > 0) return count === after.filter(lacks).length ? after.filter(lacks) : before.filter(has).slice(0, count);

  // None of the code that served it is left anywhere, and the library has no other.
  if (head.state !== 'read' || head.coverage(gpu).served > 0) return [];
  const served = base.units.filter(has);
  return (base.members ? served.some((unit) => followed.has(unit)) : followed.has(base)) ? [] : served;
}

export function unreadIn({ units }: Component): number {
  return units.filter(({ unreadable }) => unreadable).length;
}

function withGoneMember(loss: Loss, { baseOf, files }: Diff): Loss {
  const base = loss.component.coverage(loss.target).served === 0 ? baseOf(loss.component) : undefined;
  const gone = base?.members?.find((member) => !files.has(member.own!) && member.coverage(loss.target).served > 0);
  return gone ? { ...loss, path: gone.path, goneFrom: base } : loss;
}
