import type { FileRecord } from '../inventory/inventory.js';
import type { RuleId } from '../names/rules.js';
import type { GpuNames } from '../targets/products.js';
import type { Vendor } from '../targets/target.js';
import type { Component } from './component.js';
import type { Layout } from './layout.js';
import type { Problem, Words } from './problem.js';
import type { Unit } from './unit.js';

/** A store is one way of shipping GPU code. It knows which files belong together, and what their loader does with them. */
export interface Store {
  /** Picks this store's files out of `files`, and groups them into components. Later stores do not see those files. */
  claim(files: FileRecord[], layout: Layout): Claim[];
  /** Returns a shared file, such as a kpack archive, without the code of excluded libraries. */
  prune?(file: FileRecord, isExcluded: (path: string) => boolean): FileRecord;
}

/** What all the components of a store have in common. */
export interface Traits {
  /** A folder is one unit of many files, whose kernels differ by target on purpose. */
  isFolder: boolean;
  /** The GPUs that the component needs code for. `listed`: those in `targets`. `kept`: those that base had. `none`: it is a cache. */
  demand: 'listed' | 'kept' | 'none';
  /** The code's name in a cause of growth, such as `Tensile kernels`. If set, causes are listed by target and not by kernel. */
  codeName?: string;
  /** Returns advice, with no full stop, on building for GPUs that all units lack, or some if `isPartial`. */
  howToBuild(gpus: GpuNames, isPartial: boolean): string;
  /** Returns a sentence on what a user sees on a GPU with no code. Default: the units' kernels do not launch. */
  effect?(gpu: string): string;
  /** Whether a compiler wrote the files, so that its flags decide their compression. */
  isCompiled: boolean;
}

/** The files and units that a store has grouped into one component. */
export interface Claim {
  path: string;
  traits: Traits;
  /** The library or program, if the component is one file. Base and head are paired by this file. */
  own?: FileRecord;
  /** The per-GPU libraries, if the component is a set of them. */
  members?: Claim[];
  /** The paths of the component's parts: its per-GPU libraries, or one folder in several packages. */
  places?: string[];
  /** The files that count toward size budgets. */
  files: FileRecord[];
  /** The files that other components use too. Only this component's bundles in them count toward its size. */
  sharedFiles?: FileRecord[];
  units: Unit[];
  state?: Component['state'];
  /** For a Tensile folder: the library that it is for. */
  loadedBy?: string;
  /** Default: the vendors of the units' targets. */
  vendors?: Vendor[];
  /** Optional files for single GPUs. Their absence is reported only if base had them. */
  pieces?: Piece[];
  /** Follows the store's indexes as its loader would, and returns the defects. */
  follow?(listed: readonly string[] | undefined): Defect[];
  /** Returns a remark for the table of targets on which code a GPU uses. */
  through?(target: string): string | undefined;
  /** Returns the target of a file without bundles, and the name under which a cause of growth lists the file. */
  sort?: (file: FileRecord) => { target?: string; group?: string };
  /** Files that its loader opens for no GPU. */
  unreached?(): FileRecord[];
}

export interface Piece {
  /** A key that the files share which do the same job for different GPUs. */
  role: string;
  target?: string;
  file: FileRecord;
  /** What a user sees if the file is gone. If absent, the loss is reported only while files with its role remain for other GPUs. */
  effect?: string;
}

/** A fault that a store's loader would fail on. The store writes the message, since it knows that loader. */
export interface Defect extends Omit<Problem, 'component'> {
  rule: RuleId;
  items: string[];
  /** The names of the files that are missing. */
  files?: string[];
  /** `wasServed` is true if base had code for the GPU here. */
  describe(gpus: GpuNames, wasServed?: boolean): Words;
}
