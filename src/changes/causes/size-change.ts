import type { Component } from '../../analysis/component.js';
import type { SizeRow } from '../../analysis/size-rows.js';
import type { Unit } from '../../analysis/unit.js';

export type Side = 'base' | 'head';
export type Rows = Record<Side, SizeRow[]>;

/** A component of the head, and what its code was on base, wherever that lay. */
export interface SizedPair {
  base: Component;
  head: Component;
  units: [base: Unit, head: Unit][];
  newNames: Map<string, string>;
  /** Returns the component that a family of kernels moved to or came from. */
  otherHomeOf(family: string): string | undefined;
}

/** The explanations that a change in size can have. */
export type CauseKind =
  | 'target-added'
  | 'target-dropped'
  | 'unit-widened'
  | 'unit-narrowed'
  | 'file-added'
  | 'file-removed'
  | 'member'
  | 'unread'
  | 'family'
  | 'store'
  | 'code'
  | 'shared'
  | 'tables'
  | 'debug'
  | 'unoptimised'
  | 'optimised'
  | 'compression'
  | 'index'
  | 'leftover'
  | 'host'
  | 'host-debug'
  | 'padding';

/** A change of installed bytes with one explanation. A cause is the sum of several of one kind. */
export interface SizeChange {
  kind: CauseKind;
  bytes: number;
  /** The component or file that it is in, by a short name. */
  where: string;
  /** The path of that component. */
  path?: string;
  /** The source file, the kernel family, or what a store calls its code. */
  name?: string;
  /** The target that came or went, or that a store's code is for. */
  target?: string;
  /** More words for an entry that is shown. They may be costly, and most entries never are. */
  detail?: () => string;
}
