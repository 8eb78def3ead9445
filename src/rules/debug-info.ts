import { type Component, takenApart } from '../build/component.js';
import { sum } from '../util/collections.js';
import { formatSize } from '../util/words.js';
import type { Rule } from './rule.js';

export const debugInfo: Rule = {
  title: 'debug info added',
  kind: 'size',
  severity: 'notice',
  gravest: 'warning',
  *check({ build, diff }) {
    const earlier = new Map(diff?.pairs.flatMap(({ base, head }) => takenApart([head]).map((each) => [each, base])));
    const isReleaseBase = diff?.base.components.every((component) => debugSize(component) === 0) ?? false;
    for (const component of takenApart(build.components)) {
      const size = debugSize(component);
      if (size === 0) continue;
      const base = earlier.get(component);
      const isNew = base ? debugSize(base) === 0 && base.state === 'read' : isReleaseBase;
      const percent = Math.round((100 * size) / component.sizes.unpacked);
      yield {
        path: component.path,
        component,
        severity: isNew ? 'warning' : 'notice',
        compared: isNew,
        message: `Its GPU code ${isNew ? 'now ' : ''}carries ${formatSize(size)} of debug info, ${percent}% of its unpacked size.`,
        help: 'Stripping the host file does not remove it. For a release, pass `-Xarch_device -g0`, or drop `-G` and `-lineinfo` for nvcc.',
      };
    }
  },
};

function debugSize({ rows }: Component): number {
  return sum(rows, ({ label, unpacked }) => (label === 'debug' ? unpacked : 0));
}
