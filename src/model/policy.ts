import { entryOf } from './collections.js';
import { pathMatcher } from './paths.js';
import type { Settings } from './settings.js';
import { processorOf } from './targets/target.js';

export interface Policy {
  targets: string[] | undefined;
  anyBundle: boolean;
}

/** Lays the overrides that match a path over the top-level settings. Of several, the last wins. */
export function policies({ targets, overrides }: Settings): (path: string) => Policy {
  const matchers = overrides.map((override) => ({ ...override, matches: pathMatcher([override.path]) }));
  const known = new Map<string, Policy>();
  return (path) =>
    entryOf(known, path, () => {
      const matching = matchers.filter(({ matches }) => matches(path));
      const own = matching.findLast((override) => override.targets)?.targets;
      return {
        targets: targets && own ? narrow(targets, own) : (own ?? targets),
        anyBundle: matching.findLast(({ coverage }) => coverage)?.coverage === 'any-bundle',
      };
    });
}

/** What both lists ask for. Where one names a processor and the other a mode of it, that is the mode. */
function narrow(listed: string[], own: string[]): string[] {
  return [
    ...listed.filter((target) => own.includes(target) || own.includes(processorOf(target))),
    ...own.filter((target) => !listed.includes(target) && listed.includes(processorOf(target))),
  ];
}
