import type { Component } from '../../analysis/component.js';
import type { SizeRow } from '../../analysis/size-rows.js';
import type { Unit } from '../../analysis/unit.js';
import type { CauseKind } from './labels.js';

export type Side = 'base' | 'head';
export type Rows = Record<Side, SizeRow[]>;

/** A component of the head, and the same code on base, whichever files held it there. */
export interface SizedPair {
  base: Component;
  head: Component;
  units: [base: Unit, head: Unit][];
  newNames: Map<string, string>;
  /** Returns the name of the component that a family of kernels moved to or came from. */
  otherHomeOf(family: string): string | undefined;
}

/** A change of installed bytes that has one explanation. A cause is the sum of several of one kind. */
export interface SizeChange {
  kind: CauseKind;
  bytes: number;
  /** The path of the component or file that changed. */
  path: string;
  /** What changed: a file, a source file, a kernel family, or a target in a folder of kernels such as Tensile's. */
  name?: string;
  /** The target that was added or dropped, or whose code changed in a folder of kernels. */
  target?: string;
  /** What the code in a folder of kernels is called, such as `Tensile kernels`. */
  codeName?: string;
  /** Returns a few words such as `2 → 6 instances`. It is lazy, since it can be slow and most are never shown. */
  detail?: () => string;
}
