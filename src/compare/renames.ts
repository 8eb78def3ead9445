// Which of the kernels that only one side has are the same kernel under another name.
import { type Kernel, KernelIndex } from '../analysis/kernel-index.js';
import { familyOf } from '../demangle/demangle.js';
import { RESOURCES, TRAITS } from '../inventory/code.js';
import { groupBy, memoised, once } from '../util/collections.js';

interface Unpaired {
  names: string[];
  index: KernelIndex;
}

/** The head's name to the base's. `targets` are those that both sides have. */
export function renamesAmong(gone: Unpaired, fresh: Unpaired, targets: string[]): Map<string, string> {
  const renamed = new Map<string, string>();
  if (gone.names.length === 0 || fresh.names.length === 0) return renamed;
  const taken = new Set<string>();
  const match = (
    from: string[],
    to: string[],
    keyOf: (name: string, isOld: boolean) => string,
    mustBeAlone = false,
  ): void => {
    const candidates = groupBy(
      from.filter((name) => !taken.has(name)),
      (name) => keyOf(name, true),
    );
    for (const [key, names] of groupBy(
      to.filter((name) => !renamed.has(name)),
      (name) => keyOf(name, false),
    )) {
      const olds = (key && candidates.get(key)) || [];
      if (mustBeAlone && (names.length > 1 || olds.length > 1)) continue;
      for (const [index, old] of olds.slice(0, names.length).entries()) {
        renamed.set(names[index]!, old);
        taken.add(old);
      }
    }
  };

  const [from, to] = [withCodeOf(gone, fresh), withCodeOf(fresh, gone)];
  const family = memoised(familyOf);
  const stayed = once(() => {
    const marks = new Set([...to.values()].flat().map(markOf));
    const all = [...fresh.index.names()].filter((name) => gone.index.has(name));
    return all
      .map((name) => fresh.index.get(name))
      .filter((kernels) => kernels.some((each) => marks.has(markOf(each))));
  });
  // The same code, within its family if possible. A kernel may have lost targets as well, so each is tried by itself too.
  for (const some of [targets, ...(targets.length > 1 ? targets.map((target) => [target]) : [])]) {
    const codeOf = (name: string, isOld: boolean): string => fingerprint((isOld ? from : to).get(name)!, some);
    match([...from.keys()], [...to.keys()], (name, isOld) => {
      const code = codeOf(name, isOld);
      return code && `${family(name)} ${code}`;
    });
    // Code that a kernel which stayed has too does not tell which kernel it is.
    const common = once(() => new Set(stayed().map((kernels) => fingerprint(kernels, some))));
    match([...from.keys()], [...to.keys()], (name, isOld) => {
      const code = codeOf(name, isOld);
      return common().has(code) ? '' : code;
    });
  }
  // The one kernel whose parameters changed.
  match(gone.names, fresh.names, plainNameOf, true);
  return renamed;
}

/** Without its parameters. Empty for a template or a name that is not mangled. */
export function plainNameOf(name: string): string {
  // A template's arguments end in `E`, and `v` is the void that it returns. Demangling them all would take seconds.
  const family = name.startsWith('_Z') && !/Ev./.test(name.slice(name.indexOf('I'))) ? familyOf(name) : '';
  return family.includes('<') ? '' : family;
}

/** Those of a side's kernels whose code one of the other's may have. After an upgrade of the compiler there is none. */
function withCodeOf(side: Unpaired, other: Unpaired): Map<string, Kernel[]> {
  const marks = new Set<number>();
  for (const name of other.names) for (const kernel of other.index.get(name)) marks.add(markOf(kernel));
  const found = new Map<string, Kernel[]>();
  for (const name of side.names) {
    const kernels = side.index.get(name);
    if (kernels.some((kernel) => marks.has(markOf(kernel)))) found.set(name, kernels);
  }
  return found;
}

function markOf({ digest, size, copies }: Kernel): number {
  return digest ?? size / copies;
}

/** The code on these targets. Where a report has no digests, size and resources stand for it. */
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
