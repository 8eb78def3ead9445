import type { FileRecord } from '../inventory/inventory.js';
import type { RuleId } from '../names/rules.js';
import type { GpuNames } from '../targets/products.js';
import type { Vendor } from '../targets/target.js';
import type { Component } from './component.js';
import type { Layout } from './layout.js';
import type { Problem, Words } from './problem.js';
import type { Unit } from './unit.js';

/** One way of shipping GPU code. It knows which files belong together, and what their loader does with them. */
export interface Store {
  /** Makes components of those `files` that are its own. A file that it takes is offered to no later store. */
  claim(files: FileRecord[], layout: Layout): Claim[];
  /** The file without what it holds for paths that are excluded. */
  prune?(file: FileRecord, isExcluded: (path: string) => boolean): FileRecord;
}

/** What all the components of a store have in common. */
export interface Traits {
  /** A folder is one unit of many files, whose kernels differ by target on purpose. */
  isFolder: boolean;
  /** `listed`: it must serve `targets`. `kept`: it need not, but must keep what base had. `none`: it only saves time. */
  demand: 'listed' | 'kept' | 'none';
  /** What its code is called in a cause, such as `Tensile kernels`. Such code is told by target and not by kernel. */
  codeName?: string;
  /** What to do about a target that it lacks, wholly or in some units, as the start of a sentence. */
  howToBuild(gpus: GpuNames, isPartial: boolean): string;
  /** What a user sees on a GPU that it has no code for, as a sentence. Default: the units' kernels do not launch. */
  effect?(gpu: string): string;
  /** Whether the compiler's flags decide if it is compressed. */
  isCompiled: boolean;
}

export interface Claim {
  path: string;
  traits: Traits;
  /** The file that it is, if it is one. It pairs through that file. */
  own?: FileRecord;
  /** Libraries for one GPU each that form it together. */
  members?: Claim[];
  /** The paths of its parts, if it has several: those libraries, or one folder in several packages. */
  places?: string[];
  /** All its files. They count toward budgets. */
  files: FileRecord[];
  /** Those of `files` that other components use too, so that only the bundles of its units count for it. */
  sharedFiles?: FileRecord[];
  units: Unit[];
  state?: Component['state'];
  /** For a Tensile folder: the library that it is for. */
  loadedBy?: string;
  /** Default: those of its targets. */
  vendors?: Vendor[];
  /** What it has for single GPUs that a scan cannot demand, but a base can show to be gone. */
  pieces?: Piece[];
  follow?(listed: readonly string[] | undefined): Defect[];
  /** How a target is served, if that is worth knowing. */
  through?(target: string): string | undefined;
  /** The target that a file without bundles is for, and the group that a cause names it by. */
  sort?: (file: FileRecord) => { target?: string; group?: string };
  /** Files that its loader opens for no GPU. */
  unreached?(): FileRecord[];
}

export interface Piece {
  /** The same for the files that do one job for different GPUs. */
  role: string;
  target?: string;
  file: FileRecord;
  /** What follows if it is gone. Without this, it is missed only while its twins for other GPUs remain. */
  effect?: string;
}

/** Something that a loader would trip over. Only the store that knows that loader can put it into words. */
export interface Defect extends Omit<Problem, 'component'> {
  rule: RuleId;
  items: string[];
  /** The names of the files that are missing. */
  files?: string[];
  /** `wasServed`: base shows that it is a loss. */
  describe(gpus: GpuNames, wasServed?: boolean): Words;
}
