// Kernels that now ask for something that not every machine or launch gives them.
import type { Problem } from '../../analysis/problem.js';
import { kernelsGaining } from '../../compare/traits.js';
import { TRAITS } from '../../inventory/code.js';
import { kernelList } from '../gaps.js';
import type { Check } from '../rule.js';

const DEMANDS = {
  hostcall: {
    trait: TRAITS.hostcall,
    what: 'hostcall',
    effect: 'Without PCIe atomics, which many virtual machines and chipset slots lack, the launch is refused.',
    help: 'Look for a `printf`, an `assert` or a call through a pointer in device code. `-DNDEBUG` removes asserts.',
  },
  'dynamic-stack': {
    trait: TRAITS.dynamicStack,
    what: 'a dynamic stack',
    effect: 'It gets 1 KiB unless the program raises `hipLimitStackSize`, and an overflow is not checked.',
    help: 'Look for recursion or a call through a pointer in device code.',
  },
};

export const newDemands: Check<Problem & { cause: keyof typeof DEMANDS; kernels: string[] }> = {
  *detect({ diff, policyFor }) {
    for (const group of diff?.groups ?? []) {
      const { base, head } = group;
      if (!head) continue;
      // Code objects before version 5 do not say whether their stack is dynamic.
      const isStackKnown = !base?.bundles.some(({ images }) =>
        images.some(({ codeObjectVersion = 5 }) => codeObjectVersion < 5),
      );
      for (const cause of isStackKnown ? (['hostcall', 'dynamic-stack'] as const) : (['hostcall'] as const)) {
        // Unoptimised kernels all have both, and a rule of their own.
        const kernels = kernelsGaining(DEMANDS[cause].trait, TRAITS.unoptimised, group, diff!, policyFor(head).targets);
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
