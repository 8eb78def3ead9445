// Finds the template kernels that several source files instantiate, such as CUB's `EmptyKernel`. They appear in
// unrelated units, so they are not used as evidence that two units are the same or that code moved.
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

/** Returns two tests for pairing files or units: by an identical list of kernels, and by most kernels in common. */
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

/** Whether two bundles come from different source files, and not from one built for other GPUs or libraries. */
function areTwoSources(a: Holder, b: Holder): boolean {
  const targets = new Set(a.bundle.images.map(({ target }) => target));
  if (a.bundle === b.bundle || !b.bundle.images.some(({ target }) => targets.has(target))) return false;
  if (a.file === b.file) return true;
  const names = new Set(stableNames(a.bundle));
  const others = stableNames(b.bundle);
  return 2 * others.filter((name) => names.has(name)).length <= Math.max(names.size, others.length);
}
