import { sum } from '../util/collections.js';
import { type Component, componentsOf, imagesOf, isUnreadable } from '../build/components.js';
import { formatSize } from '../util/words.js';
import type { Rule } from './rule.js';

export const debugInfo: Rule = {
  id: 'debug-info',
  severity: 'notice',
  *check({ components, pairing }) {
    const earlier = new Map(pairing?.pairs.map(({ base, head }) => [head, base]));
    const isReleaseBase =
      pairing !== undefined && componentsOf(pairing.base).every((component) => debugSize(component) === 0);
    for (const component of components) {
      const size = debugSize(component);
      if (size === 0) continue;
      const base = earlier.get(component);
      const isNew = base ? debugSize(base) === 0 && !isUnreadable(base) && !base.external : isReleaseBase;
      const percent = Math.round((100 * size) / sum(imagesOf(component), (image) => image.size));
      yield {
        path: component.path,
        severity: isNew ? 'warning' : 'notice',
        compared: isNew,
        message: `Its GPU code ${isNew ? 'now ' : ''}carries ${formatSize(size)} of debug info, ${percent}% of its unpacked size.`,
        help: 'Stripping the host file does not remove it. For a release, pass `-Xarch_device -g0`, or drop `-G` and `-lineinfo` for nvcc.',
      };
    }
  },
};

function debugSize(component: Component): number {
  return sum(imagesOf(component), ({ parts }) => parts.debug);
}
