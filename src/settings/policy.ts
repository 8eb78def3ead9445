import { distinct, entryOf } from '../util/collections.js';
import { pathMatcher } from '../util/paths.js';
import type { Settings } from './settings.js';
import { GENERIC_MEMBERS } from '../targets/processors.js';
import { processorOf } from '../targets/target.js';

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
