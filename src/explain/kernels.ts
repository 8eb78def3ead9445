import type { Component } from '../analysis/component.js';
import type { Kernel } from '../analysis/kernel-index.js';
import { demangle, familyOf } from '../demangle/demangle.js';
import { byText, entryOf } from '../util/collections.js';

export interface Kernels {
  /** A kernel counts once in a component, whatever its number of targets. */
  count: number;
  /** Largest first. */
  families: KernelGroup[];
  /** The families that spill, worst first. */
  spilling: KernelGroup[];
  /** With a pattern: the largest of the kernels that match, and those that spill worst. Their names are mangled. */
  matches: KernelGroup[];
  spillingMatches: KernelGroup[];
  /** The components that have kernels and do not name them. */
  unlisted: Component[];
}

/** One kernel or a family, over all its targets. */
export interface KernelGroup {
  name: string;
  count: number;
  /** Unpacked bytes of its own code. */
  size: number;
  /** How many of its kernels spill on some target, and how many of those spill VGPRs. */
  spillCount: number;
  vgprSpillCount: number;
  /** The kernel that spills worst on one target, or else the one with the most registers. */
  worst: Kernel;
}

const MAX_MATCHES = 10;

export function surveyKernels(
  components: Component[],
  isAsked: (target: string) => boolean,
  pattern?: RegExp,
): Kernels {
  const families = new Map<string, KernelGroup>();
  const matches: KernelGroup[] = [];
  let count = 0;
  for (const component of components) {
    const index = component.kernels();
    for (const name of index.names()) {
      if (pattern && !pattern.test(name) && !pattern.test(demangle(name))) continue;
      const kernels = index.get(name).filter(({ target }) => isAsked(target));
      if (kernels.length === 0) continue;
      count++;
      const family = familyOf(name);
      const group = entryOf(families, family, () => emptyGroup(family, kernels[0]!));
      add(group, kernels);
      if (pattern) matches.push(add(emptyGroup(name, kernels[0]!), kernels));
    }
  }
  return {
    count,
    families: [...families.values()].sort(bySize),
    spilling: worstSpillsIn([...families.values()]),
    matches: matches.toSorted(bySize).slice(0, MAX_MATCHES),
    spillingMatches: worstSpillsIn(matches).slice(0, MAX_MATCHES),
    unlisted: components.filter(({ listsKernels, state }) => !listsKernels && state !== 'elsewhere'),
  };
}

function emptyGroup(name: string, worst: Kernel): KernelGroup {
  return { name, count: 0, size: 0, spillCount: 0, vgprSpillCount: 0, worst };
}

/** Adds one kernel, given once for each of its targets. */
function add(group: KernelGroup, kernels: Kernel[]): KernelGroup {
  group.count++;
  if (kernels.some(({ vgprSpills, sgprSpills }) => vgprSpills || sgprSpills)) group.spillCount++;
  if (kernels.some(({ vgprSpills }) => vgprSpills)) group.vgprSpillCount++;
  for (const kernel of kernels) {
    group.size += kernel.size;
    if (byPressure(kernel, group.worst) < 0) group.worst = kernel;
  }
  return group;
}

function bySize(a: KernelGroup, b: KernelGroup): number {
  return b.size - a.size || byText(a.name, b.name);
}

function worstSpillsIn(groups: KernelGroup[]): KernelGroup[] {
  const spilling = groups.filter(({ spillCount }) => spillCount > 0);
  return spilling.sort((a, b) => byPressure(a.worst, b.worst) || byText(a.name, b.name));
}

/** Orders kernels from the worst. VGPR spills rank first: they go to memory, while SGPR spills go to spare VGPRs. */
function byPressure(a: Kernel, b: Kernel): number {
  return (
    (b.vgprSpills ?? 0) - (a.vgprSpills ?? 0) ||
    (b.sgprSpills ?? 0) - (a.sgprSpills ?? 0) ||
    (b.vgprs ?? 0) - (a.vgprs ?? 0)
  );
}
