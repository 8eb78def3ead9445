// Finds GPUs that had code such as `sm_90a` or `sm_100f` on base, and now run code that may use fewer features.
import { imagesFor } from '../../analysis/launch.js';
import { homesFor } from '../../compare/lost-launches.js';
import type { Trail } from '../../compare/types.js';
import { featureRankOf, processorOf } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import type { Check } from '../rule.js';

export const archSpecific: Check = {
  *detect({ diff, policyFor }) {
    for (const [component, trails] of groupBy(diff?.trails ?? [], ({ to }) => to[0]!.component)) {
      const lost = trails.flatMap((trail) => trail.from.unit.targets.filter((target) => hasLostSuffix(trail, target)));
      // `compute_90a` and `sm_90a` are reported as one target.
      for (const target of distinct(lost.map((each) => each.replace('compute_', 'sm_'))))
        if (policyFor(component).counts(target))
          yield { path: component.path, component, target, cause: 'arch-specific', change: 'other' };
    }
  },
  describe: (_, { ids, products, brief }) => ({
    message: `The code for ${ids} is gone, and ${products} now runs more general code. That code cannot use the instructions that only this GPU has, so it may be slower.`,
    help: `If the kernels need those instructions, add ${brief} back to \`CMAKE_CUDA_ARCHITECTURES\` or \`-gencode\`.`,
  }),
};

/** Whether kernels that ran as a target such as `sm_90a` on base now run on that GPU as plainer code, like `sm_90`. */
export function hasLostSuffix(trail: Trail, target: string): boolean {
  if (featureRankOf(target) === 0) return false;
  const gpu = processorOf(target).replace('compute_', 'sm_');
  const wasUsed = imagesFor(trail.from.unit, gpu).some((image) => image.target === target);
  const now = homesFor(trail, gpu).flatMap(({ unit }) => imagesFor(unit, gpu));
  return wasUsed && now.length > 0 && now.every((image) => featureRankOf(image.target) < featureRankOf(target));
}
