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
  /** The path of the component or file that it is in. */
  path: string;
  /** The file, the source file or the kernel family, or the target of a store's code. */
  name?: string;
  /** The target that came or went, or that a store's code is for. */
  target?: string;
  /** What the store calls its code, such as `Tensile kernels`. */
  codeName?: string;
  /** Returns what happened to it, in a few words. That can be costly, and most changes are never shown. */
  detail?: () => string;
}
