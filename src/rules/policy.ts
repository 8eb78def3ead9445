import type { Component } from '../build/component.js';
import type { Settings } from '../settings/settings.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { processorOf } from '../targets/target.js';
import { distinct, entryOf } from '../util/collections.js';
import { pathMatcher } from '../util/paths.js';

export interface Policy {
  targets: string[] | undefined;
  /** Those that PTX does not serve. */
  cubins: string[];
  anyBundle: boolean;
}

/** Lays the overrides that match a component over the top-level settings. Of several, the last wins. */
export function policies({
  targets,
  cubins = [],
  overrides,
}: Settings): (component: Pick<Component, 'path' | 'members'>) => Policy {
  const matchers = overrides.map((override) => ({ ...override, matches: pathMatcher([override.path]) }));
  const forPath = (path: string): Policy => {
    const matching = matchers.filter(({ matches }) => matches(path));
    const own = matching.findLast((override) => override.targets);
    return {
      targets: targets && own ? narrow(targets, own.targets!) : (own?.targets ?? targets),
      cubins: [...cubins, ...(own?.cubins ?? [])],
      anyBundle: matching.findLast(({ coverage }) => coverage)?.coverage === 'any-bundle',
    };
  };
  const known = new Map<string, Policy>();
  // Libraries for one GPU each must together serve what is asked of any of them.
  return ({ path, members }) =>
    entryOf(known, path, () => {
      const all = members?.map((file) => forPath(file.path)) ?? [forPath(path)];
      return {
        targets: all.some((policy) => policy.targets)
          ? distinct(all.flatMap((policy) => policy.targets ?? []))
          : undefined,
        cubins: all.flatMap((policy) => policy.cubins),
        anyBundle: all.some((policy) => policy.anyBundle),
      };
    });
}

/** What both lists ask for. Where one names a generic or a processor and the other a part of it, that is the part. */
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
