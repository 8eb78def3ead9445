import type { FileRecord } from '../inventory/inventory.js';
import type { RuleId } from '../names/rules.js';
import type { GpuNames } from '../targets/products.js';
import type { Vendor } from '../targets/target.js';
import type { Component } from './component.js';
import type { Layout } from './layout.js';
import type { Problem, Words } from './problem.js';
import type { Unit } from './unit.js';

/**
 * One way of shipping GPU code, such as Tensile folders. It picks its files, groups them into components and models
 * their loader. Later stores do not see those files.
 */
export type Store = (files: FileRecord[], layout: Layout) => Claim[];

/** The properties shared by all components of one kind, such as all Tensile folders. */
export interface Traits {
  /** Whether the component is a folder: one unit of many files, whose kernels differ by target on purpose. */
  isFolder: boolean;
  /** Which GPUs the component must serve: those in `targets` (`listed`), base's (`kept`), or `none` for a cache. */
  demand: 'listed' | 'kept' | 'none';
  /** What the explanation of a size change calls this code, such as `Tensile kernels`. It is then split by target. */
  codeName?: string;
  /** Returns advice, with no full stop, on how to build for these GPUs. `isPartial`: only some units lack them. */
  howToBuild(gpus: GpuNames, isPartial: boolean): string;
  /** Returns a sentence on what a user sees on a GPU with no code. Default: the units' kernels do not launch. */
  effect?(gpu: string): string;
  /** Whether a compiler wrote the files, so that its flags decide their compression. */
  isCompiled: boolean;
}

/** The files and units that make up one component, before its targets and sizes are worked out. */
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
  /** For a Tensile folder, the library that loads it, such as rocBLAS. */
  loadedBy?: string;
  /** The GPU vendors that the component is for. By default they follow from its units' targets. */
  vendors?: Vendor[];
  /** Optional files for single GPUs. Their absence is reported only if base had them. */
  pieces?: StorePiece[];
  /** Follows the component's index files as its loader would, and returns faults such as missing files. */
  follow?(listed: readonly string[] | undefined): Defect[];
  /** Returns a remark for the table of targets on which code a GPU uses. */
  through?(target: string): string | undefined;
  /** Classifies a file for the size breakdown: its target if it has no bundles, and the heading to list it under. */
  sort?: (file: FileRecord) => { target?: string; group?: string };
  /** Returns the component's files that its loader would not open for any GPU. */
  unreached?(): FileRecord[];
}

export interface StorePiece {
  /** A key shared by the files that do the same job for different GPUs. */
  role: string;
  target?: string;
  file: FileRecord;
  /** What a user sees if the file is gone. If absent, a file that seems renamed or repacked is not reported. */
  effect?: string;
}

/** A fault that would make a library fail to load its kernels, such as a missing file. It writes its own message. */
export interface Defect extends Omit<Problem, 'component'> {
  rule: RuleId;
  items: string[];
  /** The names of the files that are missing. */
  files?: string[];
  /** Writes the message. `wasServed` is true if base had code for the GPU here. */
  describe(gpus: GpuNames, wasServed?: boolean): Words;
}
