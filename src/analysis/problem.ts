import type { Severity } from '../names/rules.js';
import type { Limits } from '../settings/limits.js';

/** What a rule or a store has found, as data. Each check adds the fields that its message needs. */
export interface Problem {
  path: string;
  /** The component at fault. `path` may be one file of it. */
  component?: { path: string; members?: { path: string }[] };
  /** The path of the code on base, if the code has moved. A waiver of that path covers the problem too. */
  formerPath?: string;
  /** The GPU, if the problem is about just one. */
  target?: string;
  /** The affected GPUs, if there may be several. */
  targets?: string[];
  cause?: string;
  /** Default: the rule's. */
  severity?: Severity;
  /** How many units or files are affected. */
  units?: number;
  /** Names for the things at fault, such as symbols. The problem is old if base had a problem with each of them. */
  items?: string[];
  /** How large the problem is. Without `items`, it is old if base had the same problem at least as large. Default: `units`. */
  weight?: number;
  /** A key that tells this fault from others of the same check. Problems with equal keys are shown as one, whatever their files. */
  gist?: string;
  /** The limits that would allow the problem, and the glob of the override that holds them, if one does. */
  raised?: Limits & { override?: string };
  /** The problem is dropped if base had it too, or if there is no base. */
  isReportedOnlyIfNew?: boolean;
  /** Set for a problem found by comparing, which is always new. A waiver that base already had does not cover a `loss`. */
  change?: 'loss' | 'other';
}

/** A problem in words. Backticks mark names, and the first sentence of the message stands alone. */
export interface Words {
  message: string;
  /** What to do next. */
  help: string;
  /** The name of the thing at fault, for the headline. */
  subject?: string;
  offset?: number;
  declared?: string;
  measured?: string;
}
