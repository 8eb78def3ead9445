import { formatSize } from '../util/words.js';
import type { Check, Rule } from './rule.js';

/** The most data that host code can address, since it uses signed 32-bit relocations. */
const REACH = 2 ** 31;
const THRESHOLD = 0.8;

const nearLimit: Check<{ size: number; perTarget: number }> = {
  *detect({ build }) {
    for (const { path, kind, sectionSize: size = 0, bundles } of build.inventory.files) {
      if (kind !== 'linked' || size <= THRESHOLD * REACH) continue;
      const targets = new Set(bundles.flatMap(({ images }) => images.map(({ target }) => target))).size;
      yield { path, size, perTarget: size / Math.max(1, targets) };
    }
  },
  describe({ size, perTarget }) {
    const outcome = size + perTarget > REACH ? 'which would not fit' : `and ${formatSize(REACH - size)} is left`;
    return {
      message: `The GPU code takes ${formatSize(size)}, ${Math.floor((100 * size) / REACH)}% of the 2 GiB that the linker can address. One more target adds about ${formatSize(perTarget)}, ${outcome}.`,
      help: 'Before the link starts to fail, use `--offload-compress`, drop debug info, use generic targets or split the library.',
    };
  },
};

export const linkLimit: Rule = { title: 'near the link limit', severity: 'warning', checks: [nearLimit] };
