import type { Severity } from '../names/rules.js';
import type { Limits } from '../settings/limits.js';

/** A fault that a check has found, before it is put into words. Each check adds the fields that its message needs. */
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
  /** The problem's severity, if it differs from the rule's default. */
  severity?: Severity;
  /** How many units or files are affected. */
  units?: number;
  /** Names for the things at fault, such as symbols. The problem is old if base had a problem with each of them. */
  items?: string[];
  /** How bad the problem is, by default `units`. Without `items`, it is old if base had it at least as badly. */
  weight?: number;
  /** A grouping key. Problems of one check share a message, even across files, only if their keys are equal. */
  gist?: string;
  /** The higher limits under which the build would pass, and the glob of the override to set them in, if any. */
  raised?: Limits & { override?: string };
  /** The problem is dropped if base had it too, or if there is no base. */
  isReportedOnlyIfNew?: boolean;
  /** Set if the problem is a difference from base, and so always new. Base's old waivers do not cover a `loss`. */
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
