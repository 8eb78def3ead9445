import { formatSize } from '../util/words.js';
import type { Rule } from './rule.js';

/** Host code reaches its data through signed 32-bit relocations. */
const REACH = 2 ** 31;
const THRESHOLD = 0.8;

export const linkLimit: Rule = {
  title: 'near the link limit',
  kind: 'size',
  severity: 'warning',
  *check({ build }) {
    for (const { path, kind, sectionSize = 0, bundles } of build.inventory.files) {
      if (kind !== 'linked' || sectionSize <= THRESHOLD * REACH) continue;
      const targets = new Set(bundles.flatMap(({ images }) => images.map(({ target }) => target))).size;
      const perTarget = sectionSize / Math.max(1, targets);
      const outcome =
        sectionSize + perTarget > REACH ? 'which would not fit' : `and ${formatSize(REACH - sectionSize)} is left`;
      yield {
        path,
        message: `Its GPU code takes ${formatSize(sectionSize)}, ${Math.floor((100 * sectionSize) / REACH)}% of the 2 GiB that relocations reach. One more target adds about ${formatSize(perTarget)}, ${outcome}.`,
        help: 'Before the link starts to fail, use `--offload-compress`, drop debug info, use generic targets or split the library.',
      };
    }
  },
};
