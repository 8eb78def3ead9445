import type { Build } from '../analysis/build.js';
import type { Diff } from '../compare/types.js';
import { summaryOfNeeds } from '../rules/needs-summary.js';
import { policies } from '../rules/policy.js';
import { ruleOf } from '../rules/registry.js';
import { loosenings } from '../settings/schema.js';
import type { Settings } from '../settings/settings.js';
import { byTarget } from '../targets/target.js';
import { distinct } from '../util/collections.js';

/** Returns a sentence for each change of the settings since base that may make the check less strict. */
export function loosenedSettings(base: Settings, head: Settings, diff: Diff): string[] {
  return loosenings({
    base,
    head,
    baseGpus: gpusOf(diff.base),
    baseNeed: (platform) => summaryOfNeeds(diff.base, head).needs?.[platform],
    severitiesOf: ruleOf,
    weakened: weakenedPaths(base, head, diff.head),
  });
}

/** Returns the GPUs that a build has code for. PTX and SPIR-V are left out, since they are for no GPU in particular. */
function gpusOf({ components }: Build): string[] {
  const held = components.flatMap(({ targets, traits }) => (traits.demand === 'none' ? [] : targets));
  return distinct(held.filter((target) => /^(gfx|sm_)/.test(target))).sort(byTarget);
}

function weakenedPaths(base: Settings, head: Settings, { components }: Build): string[] {
  const before = policies({ ...base, targets: head.targets });
  const after = policies(head);
  const isWeakened = (path: string): boolean => {
    const was = before({ path });
    const now = after({ path });
    return (now.anyBundle && !was.anyBundle) || Boolean(was.targets?.some((target) => !now.targets?.includes(target)));
  };
  return components.map(({ path }) => path).filter(isWeakened);
}
