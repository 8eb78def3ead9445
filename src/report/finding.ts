import type { Severity } from '../names/rules.js';

/** The path of a finding that concerns no single file. */
export const WHOLE_SCAN = '.';

export interface Finding {
  /** A rule's id, such as `lost-target`. */
  rule: string;
  severity: Severity;
  path: string;
  /** Plain text, in which backticks mark names. The first sentence stands alone. */
  message: string;
  /** What to do next. */
  help: string;
  /** The one GPU that it is about. A waiver's `target` matches this. */
  target?: string;
  /** Every GPU that it affects, where that may be more than one. */
  targets?: string[];
  /** What a headline calls the thing at fault: a source file, a kernel or a file's name. */
  subject?: string;
  /** Which hazard a `runtime-hazard` is, such as `ccob-version`. */
  cause?: string;
  /** How many units are affected. */
  units?: number;
  offset?: number;
  declared?: string;
  measured?: string;
  /** The reason of the waiver that covers it. */
  waived?: string;
  /** Its index in the report's `stories`, if it is one of several findings with one cause. */
  story?: number;
  /** The base had this too. */
  onBase?: boolean;
}

/** `open` asks for attention and does not fail the check. Notices are `minor`. */
export type Status = 'failing' | 'open' | 'on-base' | 'waived' | 'minor';

export interface JudgedFinding extends Finding {
  status: Status;
}

export function needsAttention({ status }: JudgedFinding): boolean {
  return status === 'failing' || status === 'open';
}

/** Whether `accept` deals with a finding: it fails the check, or is a new error that `fail-on` lets pass. */
export function needsEdit({ status, severity }: Pick<JudgedFinding, 'status' | 'severity'>): boolean {
  return status === 'failing' || (status === 'open' && severity === 'error');
}

export function targetsOf({ target, targets }: Pick<Finding, 'target' | 'targets'>): string[] {
  return targets ?? (target === undefined ? [] : [target]);
}
