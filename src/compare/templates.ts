// Finds the kernels that several source files instantiate, such as CUB's `EmptyKernel`. That two places hold such a
// kernel says nothing of where code went, so it is no evidence for pairing or following.
import { isSingleTarget } from '../analysis/damage.js';
import type { Bundle } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { stableNames } from '../inventory/kernel-names.js';
import { memoised, once } from '../util/collections.js';
import { createHash } from '../util/hash.js';
import type { Key } from './match.js';

export type IsTemplate = (kernel: string) => boolean;

export function templatesIn(base: FileRecord[], head: FileRecord[]): IsTemplate {
  const templates = once(() => new Set([...templatesOf(base), ...templatesOf(head)]));
  return (kernel) => templates().has(kernel);
}

/** Returns the keys that pair by kernels: first the very same list, and then the most kernels in common. */
export function kernelKeys<T>(kernelsOf: (item: T) => string[], isTemplate: IsTemplate): [same: Key<T>, most: Key<T>] {
  const checksumOf = memoised((item: T) => {
    const kernels = kernelsOf(item);
    return kernels.length === 0 ? [] : [createHash('md5').update(kernels.join('\n')).digest('hex')];
  });
  const evidenceOf = memoised((item: T) => {
    const own = kernelsOf(item).filter((kernel) => !isTemplate(kernel));
    return own.length > 0 ? own : kernelsOf(item);
  });
  return [{ valuesOf: checksumOf }, { valuesOf: evidenceOf }];
}

interface Holder {
  file: FileRecord;
  bundle: Bundle;
}

function* templatesOf(files: FileRecord[]): Generator<string> {
  const firstHolders = new Map<string, Holder>();
  for (const file of files.filter((each) => !isSingleTarget(each))) {
    for (const bundle of file.bundles) {
      const holder = { file, bundle };
      const isOtherSource = memoised((first: Holder) => areTwoSources(first, holder));
      for (const name of stableNames(bundle)) {
        const first = firstHolders.get(name);
        if (!first) firstHolders.set(name, holder);
        else if (isOtherSource(first)) yield name;
      }
    }
  }
}

/** Tells two source files from one that is built twice: for other GPUs, or into another copy of its library. */
function areTwoSources(a: Holder, b: Holder): boolean {
  const targets = new Set(a.bundle.images.map(({ target }) => target));
  if (a.bundle === b.bundle || !b.bundle.images.some(({ target }) => targets.has(target))) return false;
  if (a.file === b.file) return true;
  const names = new Set(stableNames(a.bundle));
  const others = stableNames(b.bundle);
  return 2 * others.filter((name) => names.has(name)).length <= Math.max(names.size, others.length);
}
