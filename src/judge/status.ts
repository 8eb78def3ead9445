import { type FailOn, isDamage } from '../names/rules.js';
import type { Finding, Status } from '../report/finding.js';

/** Returns a finding's status, such as failing or waived. No other code decides whether a finding fails the check. */
export function statusOf(
  { rule, severity, waived, onBase }: Pick<Finding, 'rule' | 'severity' | 'waived' | 'onBase'>,
  failOn: FailOn,
  hasBase: boolean,
): Status {
  if (waived !== undefined) return 'waived';
  if (severity === 'notice') return 'minor';
  const isNew = hasBase ? !onBase : isDamage(rule);
  const isFailing =
    failOn === 'warning' || (severity === 'error' && (failOn === 'error' || (failOn === 'new' && isNew)));
  return isFailing ? 'failing' : onBase ? 'on-base' : 'open';
}
