import type { SizeRow } from '../../build/size-rows.js';

export type Side = 'base' | 'head';
export type Rows = Record<Side, SizeRow[]>;

/** What a person did. */
export type Kind =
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
  | 'compression'
  | 'index'
  | 'host'
  | 'host-debug'
  | 'padding';

/** One line of the books from which causes are made: a change of installed bytes, and what it is put down to. */
export interface Entry {
  kind: Kind;
  bytes: number;
  /** The component or file that it is in, by a short name. */
  where: string;
  /** The target, unit or kernel family. */
  name?: string;
  /** More words for an entry that is shown. They may be costly, and most entries never are. */
  detail?: () => string;
}
