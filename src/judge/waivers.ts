import type { Problem } from '../analysis/problem.js';
import type { RuleId } from '../names/rules.js';
import type { Waiver } from '../settings/settings.js';
import { processorOf } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { globIndex } from '../util/globs.js';

/** Gives the waivers that cover a problem, in their order. */
export function waiverIndex(waivers: Waiver[]): (rule: RuleId, problem: Problem) => Waiver[] {
  const [withPath, anywhere] = [waivers.filter(({ path }) => path), waivers.filter(({ path }) => !path)];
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

/** Its own path, the one that it had on base, and those of the libraries that it stands for. */
function pathsOf({ path, formerPath = path, component }: Problem): string[] {
  const members = path === component?.path ? (component.members ?? []) : [];
  return distinct([path, formerPath, ...members.map((member) => member.path)]);
}
