// Finds renamed kernels, among the names that only base or only the head lists.
import type { Component } from '../analysis/component.js';
import type { Kernel } from '../analysis/kernel-index.js';
import { familyOf } from '../demangle/demangle.js';
import { RESOURCES, TRAITS } from '../inventory/code.js';
import { distinct, memoised } from '../util/collections.js';
import { type Key, match } from './match.js';

/** Maps each kernel name that the other build lacks to the component that holds it. */
export type Unmatched = Map<string, Component>;

/** Maps old names to new ones. A kernel is renamed if its code is the same, or if only its parameters changed. */
export function findRenames(gone: Unmatched, fresh: Unmatched): Map<string, string> {
  if (gone.size === 0 || fresh.size === 0) return new Map();
  const before = withCodeIn(gone, fresh);
  const after = withCodeIn(fresh, gone);
  const family = memoised(familyOf);
  const headTargets = targetsOf(after);
  const targets = targetsOf(before).filter((target) => headTargets.includes(target));
  // A renamed kernel may have lost targets as well, so each target is also tried by itself.
  const byCode = [targets, ...targets.map((target) => [target])].flatMap((some) => {
    const codeOf = memoised((name: string) => fingerprint(before.get(name) ?? after.get(name)!, some));
    return [keyBy((name) => codeOf(name) && `${family(name)} ${codeOf(name)}`), keyBy(codeOf)];
  });
  const pairs = match([...before.keys()], [...after.keys()], byCode);
  const byFamily = { ...keyBy(withoutParameters), mustBeUnique: true };
  return new Map(match([...gone.keys()], [...fresh.keys()], [byFamily], undefined, pairs));
}

/** Makes a test that pairs kernel names for which `valueOf` gives the same text. Empty text pairs with nothing. */
function keyBy(valueOf: (name: string) => string): Key<string> {
  return { valuesOf: (name) => [valueOf(name)].filter(Boolean) };
}

/** Returns a kernel's name without its parameters. It is empty for a template, or for a name that is not mangled. */
function withoutParameters(name: string): string {
  // Templates are spotted by `I…Ev` (arguments, then a void result), since demangling every name would take seconds.
  const family = name.startsWith('_Z') && !/Ev./.test(name.slice(name.indexOf('I'))) ? familyOf(name) : '';
  return family.includes('<') ? '' : family;
}

/** Picks the kernels whose digest, or else size, also occurs in the other build. No other can have the same code. */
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

/** Returns a text that identifies a kernel's code on these targets, by size and digest, or else size and resources. */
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
