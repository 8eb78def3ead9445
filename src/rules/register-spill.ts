import { kernelPairs } from '../compare/kernel-index.js';
import { groupBy } from '../util/collections.js';
import { plural } from '../util/words.js';
import { kernelName } from './phrases.js';
import type { Rule } from './rule.js';

const KINDS = [
  ['vgprSpills', 'VGPR'],
  ['sgprSpills', 'SGPR'],
] as const;
const MAX_NAMED = 3;

export const registerSpill: Rule = {
  id: 'register-spill',
  severity: 'warning',
  needsBase: true,
  *check({ pairing }) {
    for (const pair of pairing?.pairs ?? []) {
      const worse: { target: string; name: string; rise: number; counts: string }[] = [];
      for (const { target, base, head } of kernelPairs(pair)) {
        // A count that either side does not state is unknown, not zero.
        const risen = KINDS.filter(([key]) => head[key]! > base[key]!);
        if (risen.length === 0) continue;
        const counts = risen
          .map(([key, label]) => `${label} spills went from ${base[key]} to ${head[key]}`)
          .join(' and ');
        worse.push({ target, name: head.name, counts, rise: head[risen[0]![0]]! - base[risen[0]![0]]! });
      }

      for (const [target, kernels] of groupBy(worse, (kernel) => kernel.target)) {
        const named = kernels.sort((a, b) => b.rise - a.rise).slice(0, MAX_NAMED);
        const details = named.map(({ name, counts }) => `In ${kernelName(name)}, ${counts}.`).join(' ');
        yield {
          path: pair.head.path,
          target,
          compared: true,
          message: `${plural(kernels.length, 'kernel')} ${kernels.length === 1 ? 'spills' : 'spill'} more registers on ${target}. ${details}`,
          help: 'Spills go to slow scratch memory. Reduce live values or unrolling, or review `__launch_bounds__`.',
        };
      }
    }
  },
};
