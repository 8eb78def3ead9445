import { type Component, takenApart } from '../analysis/component.js';
import { sum } from '../util/collections.js';
import { formatSize } from '../util/words.js';
import type { Check, Rule } from './rule.js';

const withDwarf: Check<{ component: Component }> = {
  *detect({ build, diff }) {
    const isReleaseBase = diff?.base.components.every((component) => debugSize(component) === 0) ?? false;
    for (const component of takenApart(build.components).filter(debugSize)) {
      const base = diff?.changeOf(component)?.base;
      const isNew = base ? debugSize(base) === 0 && base.state === 'read' : isReleaseBase;
      yield { path: component.path, component, ...(isNew && { severity: 'warning', change: 'other' }) };
    }
  },
  describe({ component, change }) {
    const size = debugSize(component);
    return {
      message: `The GPU code ${change ? 'now ' : ''}carries ${formatSize(size)} of debug info, ${Math.round((100 * size) / component.sizes.unpacked)}% of its unpacked size.`,
      help: '`strip` does not remove debug info from GPU code. For a release, pass `-Xarch_device -g0`, or drop `-G` and `-lineinfo` for nvcc.',
    };
  },
};

export const debugInfo: Rule = {
  title: 'debug info added',
  severity: 'notice',
  gravest: 'warning',
  checks: [withDwarf],
};

function debugSize({ rows }: Component): number {
  return sum(rows, ({ label, unpacked }) => (label === 'debug' ? unpacked : 0));
}
