// The result of a comparison. diff.ts makes it, and shows an example.
import type { Build } from '../analysis/build.js';
import type { Component } from '../analysis/component.js';
import type { Kernel } from '../analysis/kernel-index.js';
import type { Unit } from '../analysis/unit.js';
import type { FileRecord } from '../inventory/inventory.js';
import type { Pairing } from './match.js';

export interface Diff {
  base: Build;
  head: Build;
  files: Pairing<FileRecord>;
  /** Every component of either side, once. */
  components: ComponentChange[];
  /** Where the kernels of base are now, grouped by old and new unit. A kernel in no group was deleted. */
  trails: Trail[];
  /** Returns the groups of kernels that came from a given unit of base, or went to a given unit of the head. */
  trailsAt: (unit: Unit) => Trail[];
  /** Returns the comparison with the other build for a component of base or of the head. */
  changeOf: (component: Component) => ComponentChange | undefined;
  /** Returns the head's path for a file or component of base, or the same path if it is gone. */
  pathNow: (path: string) => string;
}

/**
 * A component on base and in the head. `emptied`: its files remain but have no GPU code, and `head` describes them.
 * `filled`: its files were in base's package without GPU code, and have some now.
 * `unreadable`: the files are still there and cannot be read, so their code is not known to be gone.
 */
export type PairedComponents = { units: Pairing<Unit> } & (
  | { state: 'kept' | 'emptied' | 'filled'; base: Component; head: Component }
  | { state: 'added'; base?: undefined; head: Component }
  | { state: 'removed' | 'unreadable'; base: Component; head?: undefined }
);

export type ComponentChange = PairedComponents & { kernels: () => KernelChanges };

/** A component's versions on base and in the head, where either may be absent. With no base, only `head` is set. */
export type ComponentSides = Partial<
  Pick<KeptChange, 'base' | 'head' | 'units' | 'kernels'> & Pick<ComponentChange, 'state'>
>;

export type KeptChange = Extract<ComponentChange, { base: Component; head: Component }>;

export function keptIn(diff: Diff | undefined): KeptChange[] {
  return (
    diff?.components.filter((change): change is KeptChange => change.base !== undefined && change.head !== undefined) ??
    []
  );
}

export interface KernelChanges {
  /** `added` kernels are only in the head, and `removed` ones only on base. Moved or renamed ones are in neither. */
  added: string[];
  removed: string[];
  /** Maps the old name of each renamed kernel to its new name. */
  newNames: Map<string, string>;
  /** Each kernel that differs in any way, was renamed or came from another component. */
  changed(): Iterable<ChangedKernel>;
}

export interface ChangedKernel {
  name: string;
  oldName: string;
  /** The component that had the kernel on base. */
  from: Component;
  base: Kernel[];
  head: Kernel[];
}

/** A unit, with the component that it is in. */
export interface Home {
  component: Component;
  unit: Unit;
}

/** The kernels of one unit of base that all went to the same units of the head. */
export interface Trail {
  from: Home;
  /** The units that have the kernels now. There are several if the code was split by GPU. */
  to: Home[];
  /** Whether the kernels are now in another component. */
  hasLeft: boolean;
  /** Each kernel's name on base and now. Empty for a folder of kernels, which is compared as a whole. */
  kernels: [was: string, is: string][];
}
