import { type Component, mustServeList } from '../analysis/component.js';
import { isForListed } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { sum } from '../util/collections.js';
import { formatSize, listOf } from '../util/words.js';
import type { Check, Rule } from './rule.js';

const unlisted: Check<{ component: Component; unexpected: string[] }> = {
  *detect({ build, policyFor }) {
    for (const component of build.components.filter(mustServeList)) {
      const listed = policyFor(component).targets;
      const unexpected = component.targets.filter((target) => vendorOf(target) && !isForListed(target, listed));
      const target = unexpected.length === 1 ? unexpected[0] : undefined;
      if (unexpected.length > 0) yield { path: component.path, component, target, unexpected };
    }
  },
  describe({ component, unexpected }) {
    const size = sum(component.rows, ({ target = '', unpacked }) => (unexpected.includes(target) ? unpacked : 0));
    return {
      message: `The ${component.traits.isFolder ? 'folder' : 'file'} has ${formatSize(size)} of code for ${listOf(unexpected, 12)}, which \`targets\` does not list.`,
      help:
        component.targets.join() === 'gfx906'
          ? 'gfx906 alone is what clang builds when its target list is empty. Check that `GPU_TARGETS` is set and reaches the compiler.'
          : 'Add the GPUs that you mean to ship to `targets`, and stop building the rest.',
    };
  },
};

export const unexpectedTarget: Rule = { title: 'unexpected target', severity: 'notice', checks: [unlisted] };
