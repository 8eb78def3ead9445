import { targetsOf } from '../build/components.js';
import { componentSizes } from '../build/sizes.js';
import { byTarget } from '../targets/target.js';
import { formatSize, listOf } from '../util/words.js';
import type { Rule } from './rule.js';

export const removedFile: Rule = {
  id: 'removed-file',
  severity: 'warning',
  needsBase: true,
  *check({ pairing }) {
    for (const component of pairing?.removed ?? []) {
      const targets = listOf(targetsOf(component).sort(byTarget), 6);
      yield {
        path: component.path,
        compared: true,
        message: `It was on base and is gone. It was ${formatSize(componentSizes(component).size)}${targets && `, with code for ${targets}`}.`,
        help: 'If it should still ship, check the build and install rules. Otherwise nothing is needed: the warning ends with the merge.',
      };
    }
  },
};
