import type { Severity } from '../names/rules.js';
import type { Limits } from '../settings/limits.js';

/** What a rule or a store has found, as data. Each adds the fields that it needs to describe it. */
export interface Problem {
  path: string;
  /** What it belongs to, since `path` may be that of a file in it. */
  component?: { path: string; members?: { path: string }[] };
  /** Where base had what is at fault, if that has moved. A waiver of that path covers it too. */
  formerPath?: string;
  /** The one GPU that it is about. */
  target?: string;
  /** Every GPU that it affects, where that may be more than one. */
  targets?: string[];
  cause?: string;
  /** Default: the rule's. */
  severity?: Severity;
  /** How many units or files are affected. */
  units?: number;
  /** The things at fault, named the same in every build. It is old if base had each of them. */
  items?: string[];
  /** Without `items`, it is old if base had it at this path for this GPU and cause, with at least this weight. Default: `units`. */
  weight?: number;
  /** The facts in its message besides its path, GPU, cause and `units`. Problems with the same are told as one. */
  gist?: string;
  /** The limits that would allow it, and the glob of the override that holds them, if one does. */
  raised?: Limits & { override?: string };
  /** It is dropped if base had it too, or if there is no base. */
  isReportedOnlyIfNew?: boolean;
  /** It comes from comparing, so it is always new. A `loss` is not covered by a waiver that base already had. */
  change?: 'loss' | 'other';
}

/** A problem in words. Backticks mark names, and the first sentence of the message stands alone. */
export interface Words {
  message: string;
  /** What to do next. */
  help: string;
  /** What a headline calls the thing at fault. */
  subject?: string;
  offset?: number;
  declared?: string;
  measured?: string;
}
