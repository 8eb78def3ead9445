import type { Pairing } from '../compare/pairing.js';
import type { Component } from '../build/components.js';
import type { Finding, Severity } from '../report/finding.js';
import type { FileRecord } from '../inventory/inventory.js';
import type { Policy } from '../settings/policy.js';
import type { Settings } from '../settings/settings.js';

export interface Rule {
  /** Permanent. */
  id: string;
  severity: Severity;
  /** It cannot fire with no base, so its waivers are not called unused then. */
  needsBase?: boolean;
  check(context: Context): Iterable<Draft>;
}

export interface Context {
  files: FileRecord[];
  components: Component[];
  settings: Settings;
  /** Absent with no base. */
  pairing?: Pairing;
  /** Some input could not be read and no waiver says that it is of no interest, so any code may be there. */
  hasUnread(): boolean;
  /** What is required of the component at this path, after overrides. */
  policyFor(path: string): Policy;
  /** Whether an earlier rule has reported this, other than under a waiver that base already had. */
  isReported(rule: string, target: string, path?: string): boolean;
}

export interface Draft extends Omit<Finding, 'rule' | 'severity' | 'waived' | 'onBase'> {
  severity?: Severity;
  /** It comes from comparing, so it is always new. */
  compared?: boolean;
}
