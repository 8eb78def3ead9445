// Works out what the config asks of one component, from the top-level settings and the overrides.
import type { Component } from '../analysis/component.js';
import type { Unit } from '../analysis/unit.js';
import type { Settings } from '../settings/settings.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { processorOf } from '../targets/target.js';
import { distinct, memoised } from '../util/collections.js';
import { globIndex } from '../util/globs.js';

export interface Policy {
  /** The GPUs that are listed for the component. Undefined if there is no list. */
  targets: string[] | undefined;
  /** The GPUs that the component must serve. Unlike `targets`, it is set even if only some of its files have a list. */
  required: string[];
  /** The GPUs that need a cubin, because they are listed with `-real`. */
  cubins: string[];
  anyBundle: boolean;
}

type PolicyFor = (component: Pick<Component, 'path' | 'places'>) => Policy;

/**
 * Returns a lookup of a component's settings: the top-level ones with matching overrides applied, the last winning. A
 * component with files at several paths must serve every GPU that is required at any of those paths.
 */
export function policies({ targets, cubins = [], overrides }: Settings): PolicyFor {
  const overridesFor = globIndex(overrides, ({ path }) => path);
  const forPath = memoised((path: string): Policy => {
    const matching = overridesFor(path);
    const own = matching.findLast((override) => override.targets);
    const list = targets && own ? narrow(targets, own.targets!) : (own?.targets ?? targets);
    return {
      targets: list,
      required: list ?? [],
      cubins: [...cubins, ...(own?.cubins ?? [])],
      anyBundle: matching.findLast(({ coverage }) => coverage)?.coverage === 'any-bundle',
    };
  });
  return ({ path, places = [] }) => {
    if (places.length <= 1) return forPath(path);
    const all = places.map(forPath);
    const required = distinct(all.flatMap((policy) => policy.required));
    return {
      targets: all.every((policy) => policy.targets) ? required : undefined,
      required,
      cubins: all.flatMap((policy) => policy.cubins),
      anyBundle: all.every((policy) => policy.anyBundle),
    };
  };
}

/** Whether `coverage: any-bundle` holds for each file that these units are in. */
export function mayDiffer(component: Component, units: Unit[], policyFor: PolicyFor): boolean {
  return units.every(({ member }) => policyFor(member ?? component).anyBundle);
}

/** Intersects two lists. If one has `gfx11-generic` and the other `gfx1100`, the result has the narrower `gfx1100`. */
function narrow(listed: string[], own: string[]): string[] {
  const within = (targets: string[], others: string[]): string[] =>
    targets.filter((target) => others.some((other) => includes(other, target)));
  return distinct([...within(listed, own), ...within(own, listed)]);
}

function includes(whole: string, part: string): boolean {
  return (
    whole === part || whole === processorOf(part) || GENERIC_MEMBERS.get(whole)?.includes(processorOf(part)) === true
  );
}
