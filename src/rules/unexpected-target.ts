import { sum } from '../util/collections.js';
import { imagesOf, targetsOf } from '../build/components.js';
import { isFor } from '../targets/serves.js';
import { byTarget, vendorOf } from '../targets/target.js';
import { formatSize, listOf } from '../util/words.js';
import type { Rule } from './rule.js';

export const unexpectedTarget: Rule = {
  id: 'unexpected-target',
  severity: 'notice',
  *check(context) {
    for (const component of context.components) {
      // An override that asks less of a component does not make the rest of the list unexpected.
      const listed = context.settings.targets ?? context.policyFor(component.path).targets;
      if (!listed) continue;
      const held = targetsOf(component).filter(vendorOf).sort(byTarget);
      const unexpected = held.filter((target) => !listed.some((each) => isFor(target, each)));
      if (unexpected.length === 0) continue;

      const size = sum(imagesOf(component), (image) => (unexpected.includes(image.target) ? image.size : 0));
      const isDefault = held.length === 1 && held[0] === 'gfx906';
      yield {
        path: component.path,
        target: unexpected.length === 1 ? unexpected[0] : undefined,
        message: `It has ${formatSize(size)} of code for ${listOf(unexpected, 12)}, which \`targets\` does not list.`,
        help: isDefault
          ? 'gfx906 alone is what clang builds when its target list is empty. Check that `GPU_TARGETS` is set and reaches the compiler.'
          : 'Add to `targets` what you mean to ship, and stop building the rest.',
      };
    }
  },
};
