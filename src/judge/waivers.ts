import type { Problem } from '../analysis/problem.js';
import type { RuleId } from '../names/rules.js';
import type { Waiver } from '../settings/settings.js';
import { processorOf } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { globIndex } from '../util/globs.js';

/** Returns a function that lists the waivers which cover a problem, in the config's order. */
export function waiverIndex(waivers: Waiver[]): (rule: RuleId, problem: Problem) => Waiver[] {
  const withPath = waivers.filter(({ path }) => path);
  const anywhere = waivers.filter(({ path }) => !path);
  const at = globIndex(withPath, ({ path }) => path!);
  const order = new Map(waivers.map((waiver, index) => [waiver, index]));
  return (id, problem) =>
    [...anywhere, ...pathsOf(problem).flatMap(at)]
      .filter(
        ({ rule, target, cause }) =>
          rule === id &&
          (target === undefined || target === problem.target || target === processorOf(problem.target ?? '')) &&
          (cause === undefined || cause === problem.cause),
      )
      .sort((a, b) => order.get(a)! - order.get(b)!);
}

/** Returns the paths by which a waiver can match a problem: its path now and on base, and any per-GPU libraries. */
function pathsOf({ path, formerPath = path, component }: Problem): string[] {
  const members = path === component?.path ? (component.members ?? []) : [];
  return distinct([path, formerPath, ...members.map((member) => member.path)]);
}
