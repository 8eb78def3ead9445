// Which kernels a page names, where it cannot name them all.
import type { ComponentSides } from '../../compare/types.js';
import { editedTargets } from '../../compare/kernels.js';
import { sum } from '../../util/collections.js';

export interface RankedKernel {
  name: string;
  /** Its name on base, if that is another. */
  was?: string;
  change: number;
  size: number;
  /** How many images hold it, on both sides together. */
  copies: number;
}

const MAX_KERNELS = 250_000;

/** Those that changed most, and then the largest. */
export function rankKernels(sides: ComponentSides[]): RankedKernel[] {
  const best: RankedKernel[] = [];
  const trim = (): void => void best.sort((a, b) => b.change - a.change || b.size - a.size).splice(MAX_KERNELS);
  for (const pair of sides) {
    for (const [name, was] of namesIn(pair)) {
      const before = pair.base?.kernels().get(was ?? name) ?? [];
      const after = pair.head?.kernels().get(name) ?? [];
      const [base, head] = [sum(before, ({ size }) => size), sum(after, ({ size }) => size)];
      const copies = sum([...before, ...after], (kernel) => kernel.copies);
      const change = Math.abs(head - base) || Number(editedTargets(before, after).length > 0);
      if (best.push({ name, was, change, size: head, copies }) === 2 * MAX_KERNELS) trim();
    }
  }
  trim();
  return best;
}

/** A kernel counts once for each component that has it. */
export function countUnlisted(sides: ComponentSides[], listed: ReadonlyMap<string, unknown>): number {
  return sum(sides, (pair) => sum(namesIn(pair), ([name]) => Number(!listed.has(name))));
}

function* namesIn(pair: ComponentSides): Iterable<[name: string, was?: string]> {
  const newNames = pair.kernels?.().newNames ?? new Map<string, string>();
  const oldNames = new Map([...newNames].map(([was, is]) => [is, was]));
  const head = pair.head?.kernels();
  for (const name of head?.names() ?? []) yield [name, oldNames.get(name)];
  for (const name of pair.base?.kernels().names() ?? []) if (!head?.has(name) && !newNames.has(name)) yield [name];
}
