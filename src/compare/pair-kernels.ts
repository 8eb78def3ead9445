import type { Component } from '../build/component.js';
import { type Kernel, type KernelIndex, spillCost } from '../build/kernel-index.js';
import { familyOf } from '../demangle/demangle.js';
import { RESOURCES, TRAITS } from '../inventory/code.js';
import { processorOf } from '../targets/target.js';
import { groupBy, maxBy, once } from '../util/collections.js';

export interface KernelPairs {
  /** Both are empty where the other side's list is not whole. */
  added: string[];
  removed: string[];
  /** The head's name to the base's. */
  renamed: Map<string, string>;
  /** The base's name to the head's. */
  newNames: Map<string, string>;
  /** Each kernel that both sides have and that differs in any way, under the head's name. */
  changed(): Iterable<{ name: string; base: Kernel[]; head: Kernel[] }>;
}

const FIELDS = ['target', 'size', 'digest', 'traits', ...RESOURCES] as const;

export function pairKernels(base: Component, head: Component): KernelPairs {
  const [before, after] = [base.kernels(), head.kernels()];
  const onlyIn = (side: KernelIndex, other: KernelIndex): string[] =>
    [...side.names()].filter((name) => !other.has(name));
  const [gone, fresh] = [onlyIn(before, after), onlyIn(after, before)];
  const renamed = new Map<string, string>();
  const newNames = new Map<string, string>();
  const left = (): [string[], string[]] => [
    gone.filter((name) => !newNames.has(name)),
    fresh.filter((name) => !renamed.has(name)),
  ];
  const match = (keyOf: (name: string, side: KernelIndex) => string, mustBeAlone: boolean): void => {
    const [from, to] = left();
    if (from.length === 0 || to.length === 0) return;
    const candidates = groupBy(from, (name) => keyOf(name, before));
    for (const [key, names] of groupBy(to, (name) => keyOf(name, after))) {
      const olds = (key && candidates.get(key)) || [];
      if (mustBeAlone && (names.length > 1 || olds.length > 1)) continue;
      for (const [index, old] of olds.slice(0, names.length).entries()) {
        renamed.set(names[index]!, old);
        newNames.set(old, names[index]!);
      }
    }
  };

  const common = base.targets.filter((target) => head.targets.includes(target));
  // The same code under another name, within its family if possible. Then the one kernel whose parameters changed.
  // A kernel may have lost targets as well, so after all that both sides have, each is tried by itself.
  for (const targets of [common, ...(common.length > 1 ? common.map((target) => [target]) : [])]) {
    const codeOf = (name: string, side: KernelIndex): string => fingerprint(side.get(name), targets);
    match((name, side) => prefixed(familyOf(name), codeOf(name, side)), false);
    // Code that a kernel which stayed has too does not tell which kernel it is.
    const plain = once(
      () => new Set([...after.names()].filter((name) => before.has(name)).map((name) => codeOf(name, after))),
    );
    match((name, side) => (plain().has(codeOf(name, side)) ? '' : codeOf(name, side)), false);
  }
  match((name) => (name.startsWith('_Z') && !familyOf(name).includes('<') ? familyOf(name) : ''), true);

  const [removed, added] = left();
  const oldName = (name: string): string => renamed.get(name) ?? name;
  const changed = [...after.names()].filter(
    (name) => renamed.has(name) || (before.has(name) && !isAlike(before.get(name), after.get(name))),
  );
  return {
    added: isWhole(base) ? added : [],
    removed: isWhole(head) ? removed : [],
    renamed,
    newNames,
    *changed() {
      for (const name of changed) yield { name, base: before.get(oldName(name)), head: after.get(name) };
    },
  };
}

function isAlike(base: Kernel[], head: Kernel[]): boolean {
  return (
    base.length === head.length &&
    base.every((kernel, index) => FIELDS.every((field) => kernel[field] === head[index]![field]))
  );
}

/** Whether a kernel that it does not list is known to be absent. */
export function isWhole({ listsKernels, state }: Component): boolean {
  return listsKernels && state === 'read';
}

/** Base's kernel for the same target, or else for the mode of that processor which spills most. */
export function counterpartOf({ target }: Pick<Kernel, 'target'>, base: Kernel[]): Kernel | undefined {
  return (
    base.find((each) => each.target === target) ??
    maxBy(
      base.filter((each) => processorOf(each.target) === processorOf(target)),
      spillCost,
    )
  );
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

function prefixed(prefix: string, key: string): string {
  return key && `${prefix} ${key}`;
}
