import { hasOldCodeObjects, hasTrait, kernelsGaining } from '../compare/traits.js';
import { TRAITS } from '../inventory/code.js';
import { vendorOf } from '../targets/target.js';
import { plural } from '../util/words.js';
import type { Check, Rule } from './rule.js';

const unoptimised: Check<{ count: number; isNvidia: boolean }> = {
  *detect({ build, diff }) {
    for (const component of build.components.filter((each) => hasTrait(each, TRAITS.unoptimised))) {
      const kernels = component.kernels();
      const found = [...kernels.names()].flatMap(
        (name) => kernels.get(name).find(({ traits }) => traits & TRAITS.unoptimised) ?? [],
      );
      const isNvidia = vendorOf(found[0]!.target) === 'nvidia';
      const problem = { path: component.path, component, count: found.length, isNvidia };
      const change = diff?.changeOf(component);
      // The finding is not called new if base has code objects before version 5, which may not show `-O0`.
      const isNew =
        change && !hasOldCodeObjects(change.base) && kernelsGaining(TRAITS.unoptimised, change, diff!).length > 0;
      yield isNew ? { ...problem, severity: 'warning', change: 'other' } : problem;
    }
  },
  describe: ({ count, isNvidia, change }) => ({
    message: `${plural(count, 'kernel is', 'kernels are')} ${change ? 'now ' : ''}built without optimisation. Such code is many times slower${isNvidia ? '' : ', and needs PCIe atomics to launch'}.`,
    help: `Check \`CMAKE_BUILD_TYPE\`, and ${isNvidia ? 'drop `-G` for nvcc' : 'that device code gets `-O2` or `-O3`'}.`,
  }),
};

export const debugBuild: Rule = {
  title: 'unoptimised GPU code',
  severity: 'notice',
  gravest: 'warning',
  checks: [unoptimised],
};
