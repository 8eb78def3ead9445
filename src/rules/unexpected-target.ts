import { isFor } from '../targets/serves.js';
import { vendorOf } from '../targets/target.js';
import { sum } from '../util/collections.js';
import { formatSize, listOf } from '../util/words.js';
import type { Rule } from './rule.js';

export const unexpectedTarget: Rule = {
  title: 'unexpected target',
  kind: 'size',
  severity: 'notice',
  *check({ build, policyFor }) {
    for (const component of build.components.filter(({ traits }) => traits.demand === 'listed')) {
      const listed = policyFor(component).targets;
      if (!listed) continue;
      const isUnexpected = (target: string): boolean =>
        vendorOf(target) !== undefined && !listed.some((each) => isFor(target, each));
      const unexpected = component.targets.filter(isUnexpected);
      if (unexpected.length === 0) continue;

      const size = sum(component.rows, ({ target, unpacked }) => (target && isUnexpected(target) ? unpacked : 0));
      yield {
        path: component.path,
        component,
        target: unexpected.length === 1 ? unexpected[0] : undefined,
        message: `It has ${formatSize(size)} of code for ${listOf(unexpected, 12)}, which \`targets\` does not list for it.`,
        help:
          component.targets.join() === 'gfx906'
            ? 'gfx906 alone is what clang builds when its target list is empty. Check that `GPU_TARGETS` is set and reaches the compiler.'
            : 'Add to `targets` what you mean to ship, and stop building the rest.',
      };
    }
  },
};
