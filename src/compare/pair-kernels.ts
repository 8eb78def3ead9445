import type { Component } from '../analysis/component.js';
import { type Kernel, spillCost } from '../analysis/kernel-index.js';
import { RESOURCES } from '../inventory/code.js';
import { processorOf } from '../targets/target.js';
import { maxBy } from '../util/collections.js';
import { renamesAmong } from './renames.js';

export interface KernelPairs {
  /** The kernels that only one side lists, under any name. */
  baseOnly: string[];
  headOnly: string[];
  /** The same, but empty where the other side's list is not whole. */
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
  const [fresh, differing]: [string[], string[]] = [[], []];
  for (const name of after.unlike(before)) {
    const old = before.get(name);
    if (old.length === 0) fresh.push(name);
    else if (!isAlike(old, after.get(name))) differing.push(name);
  }
  const isAllKept = before.count === after.count - fresh.length;
  const gone = isAllKept ? [] : [...before.names()].filter((name) => !after.has(name));
  const renamed = renamesAmong(
    { names: gone, index: before },
    { names: fresh, index: after },
    base.targets.filter((target) => head.targets.includes(target)),
  );
  const newNames = new Map([...renamed].map(([name, old]) => [old, name]));
  const [removed, added] = [gone.filter((name) => !newNames.has(name)), fresh.filter((name) => !renamed.has(name))];
  const oldName = (name: string): string => renamed.get(name) ?? name;
  return {
    baseOnly: removed,
    headOnly: added,
    added: isWhole(base) ? added : [],
    removed: isWhole(head) ? removed : [],
    renamed,
    newNames,
    *changed() {
      for (const name of [...differing, ...renamed.keys()])
        yield { name, base: before.get(oldName(name)), head: after.get(name) };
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

/** The targets on which both sides have the kernel, with other code. */
export function editedTargets(base: Kernel[], head: Kernel[]): string[] {
  return head.flatMap((now) =>
    base.some(({ target, digest }) => target === now.target && digest !== now.digest) ? now.target : [],
  );
}
