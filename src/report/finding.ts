import { FAULT_RULES } from '../inventory/inventory.js';

export const SEVERITIES = ['error', 'warning', 'notice'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const FAIL_ON = ['error', 'warning', 'new', 'never'] as const;
export type FailOn = (typeof FAIL_ON)[number];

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
  target?: string;
  /** How many units are affected. */
  units?: number;
  offset?: number;
  declared?: string;
  measured?: string;
  /** The reason of the waiver that covers it. */
  waived?: string;
  /** The base had this too. */
  onBase?: boolean;
}

/** The rules that say that a component lacks a target. */
export const GAP_RULES: readonly string[] = ['missing-target', 'lost-target', 'uneven-targets'];

/** What is never intended, and so fails `fail-on: new` even with no base to compare with. */
export const DAMAGE: readonly string[] = [...FAULT_RULES, 'target-mismatch', 'no-device-code'];

/** `open` asks for attention and does not fail the check. Notices are `minor`. */
export type Status = 'failing' | 'open' | 'on-base' | 'waived' | 'minor';

export interface JudgedFinding extends Finding {
  status: Status;
}

export function statusOf(finding: Finding, failOn: FailOn, hasBase: boolean): Status {
  if (finding.waived !== undefined) return 'waived';
  if (finding.severity === 'notice') return 'minor';
  return isFailing(finding, failOn, hasBase) ? 'failing' : finding.onBase ? 'on-base' : 'open';
}

export function isFailing({ rule, severity, waived, onBase }: Finding, failOn: FailOn, hasBase: boolean): boolean {
  if (waived !== undefined || failOn === 'never' || severity === 'notice') return false;
  if (severity === 'warning') return failOn === 'warning';
  return failOn !== 'new' || (hasBase ? !onBase : DAMAGE.includes(rule));
}
