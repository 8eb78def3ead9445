// Reports kernels that newly need hostcall or a dynamic stack, either of which can make a launch fail.
import type { Kernel } from '../../analysis/kernel-index.js';
import { hasOldCodeObjects, kernelsGaining } from '../../compare/traits.js';
import { TRAITS } from '../../inventory/code.js';
import { kernelList } from '../gaps.js';
import type { Check } from '../rule.js';

const DEMANDS = {
  hostcall: {
    trait: TRAITS.hostcall,
    what: 'hostcall, the channel by which a kernel calls the CPU',
    effect: 'The launch is refused on machines without PCIe atomics, such as many virtual machines.',
    help: 'Look for a `printf`, an `assert` or a call through a pointer in device code. `-DNDEBUG` removes asserts.',
  },
  'dynamic-stack': {
    trait: TRAITS.dynamicStack,
    what: 'a dynamic stack',
    effect: 'That stack has 1 KiB unless the program raises `hipLimitStackSize`, and an overflow is not checked.',
    help: 'Look for recursion or a call through a pointer in device code.',
  },
};

export const newDemands: Check<{ cause: keyof typeof DEMANDS; kernels: string[] }> = {
  *detect({ diff, policyFor }) {
    for (const change of diff?.components ?? []) {
      const { base, head } = change;
      if (!head) continue;
      // Every unoptimised kernel needs both, and `debug-build` reports those.
      const counts = ({ traits, target }: Kernel): boolean =>
        !(traits & TRAITS.unoptimised) && policyFor(head).counts(target);
      for (const cause of hasOldCodeObjects(base)
        ? (['hostcall'] as const)
        : (['hostcall', 'dynamic-stack'] as const)) {
        const kernels = kernelsGaining(DEMANDS[cause].trait, change, diff!, counts);
        if (kernels.length > 0) yield { path: head.path, component: head, cause, change: 'other', kernels };
      }
    }
  },
  describe({ cause, kernels }) {
    const { what, effect, help } = DEMANDS[cause];
    return {
      message: `${kernelList(kernels)} now ${kernels.length === 1 ? 'needs' : 'need'} ${what}. ${effect}`,
      help,
    };
  },
};
