// Finds the kernels that only one side lists and that are the same kernel under another name.
import type { Component } from '../analysis/component.js';
import type { Kernel } from '../analysis/kernel-index.js';
import { familyOf } from '../demangle/demangle.js';
import { RESOURCES, TRAITS } from '../inventory/code.js';
import { distinct, groupBy, memoised } from '../util/collections.js';

/** Kernel names that the other side lacks, each with the component that holds it. */
export type Unmatched = Map<string, Component>;

/** Maps old names to new ones. A kernel is renamed if its code is the same, or if only its parameters changed. */
export function findRenames(gone: Unmatched, fresh: Unmatched): Map<string, string> {
  const newNames = new Map<string, string>();
  if (gone.size === 0 || fresh.size === 0) return newNames;
  const taken = new Set<string>();
  const pairBy = (from: string[], to: string[], keyOf: (name: string) => string, mustBeUnique = false): void => {
    const candidates = groupBy(
      to.filter((name) => !taken.has(name)),
      keyOf,
    );
    const open = from.filter((name) => !newNames.has(name));
    for (const [key, olds] of groupBy(open, keyOf)) {
      const news = key ? (candidates.get(key) ?? []) : [];
      if (mustBeUnique && olds.length * news.length > 1) continue;
      for (const [index, name] of news.slice(0, olds.length).entries()) {
        newNames.set(olds[index]!, name);
        taken.add(name);
      }
    }
  };

  const before = withCodeIn(gone, fresh);
  const after = withCodeIn(fresh, gone);
  const family = memoised(familyOf);
  const headTargets = targetsOf(after);
  const targets = targetsOf(before).filter((target) => headTargets.includes(target));
  // A renamed kernel may have lost targets as well, so each target is also tried by itself.
  for (const some of [targets, ...targets.map((target) => [target])]) {
    const codeOf = memoised((name: string) => fingerprint(before.get(name) ?? after.get(name)!, some));
    pairBy([...before.keys()], [...after.keys()], (name) => codeOf(name) && `${family(name)} ${codeOf(name)}`);
    pairBy([...before.keys()], [...after.keys()], codeOf);
  }
  pairBy([...gone.keys()], [...fresh.keys()], withoutParameters, true);
  return newNames;
}

/** Returns an empty string for a template, or for a name that is not mangled. */
function withoutParameters(name: string): string {
  // A template's arguments end in `E`, and `v` is the void that it returns. Demangling them all would take seconds.
  const family = name.startsWith('_Z') && !/Ev./.test(name.slice(name.indexOf('I'))) ? familyOf(name) : '';
  return family.includes('<') ? '' : family;
}

/** Picks the kernels whose code the other side may have. It saves time: after a compiler upgrade there are none. */
function withCodeIn(side: Unmatched, other: Unmatched): Map<string, Kernel[]> {
  const markOf = ({ digest, size, copies }: Kernel): number => digest ?? size / copies;
  const marks = new Set<number>();
  for (const [name, component] of other) for (const kernel of component.kernels().get(name)) marks.add(markOf(kernel));
  const found = new Map<string, Kernel[]>();
  for (const [name, component] of side) {
    const kernels = component.kernels().get(name);
    if (kernels.some((kernel) => marks.has(markOf(kernel)))) found.set(name, kernels);
  }
  return found;
}

function targetsOf(kernels: Map<string, Kernel[]>): string[] {
  return distinct([...kernels.values()].flat().map(({ target }) => target));
}

/** Sums up a kernel's code on these targets. Where a report has no digests, size and resources stand for it. */
function fingerprint(kernels: Kernel[], targets: string[]): string {
  return kernels
    .filter(({ target, size, traits }) => targets.includes(target) && size > 0 && !(traits & TRAITS.hollow))
    .map((kernel) =>
      [
        kernel.target,
        kernel.size / kernel.copies,
        kernel.digest ?? RESOURCES.map((resource) => kernel[resource]),
      ].join(),
    )
    .sort()
    .join(' ');
}
