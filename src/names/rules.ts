// The ids of the rules and the words around them. Settings, reports and users' config files hold these, so they are kept for good.

/** The rules that report what a reader could not accept. */
export const FAULT_RULES = [
  'total-size',
  'corrupt-bundle',
  'corrupt-image',
  'corrupt-file',
  'unsupported-format',
  'limit-exceeded',
] as const;
export type FaultRule = (typeof FAULT_RULES)[number];

/** Damage is never intended: it cannot be lowered, no waiver is offered for it, and it fails `fail-on: new` with no base. */
const DAMAGE_RULES = [...FAULT_RULES, 'no-device-code', 'target-mismatch'] as const;

export function isDamage(rule: string): boolean {
  return (DAMAGE_RULES as readonly string[]).includes(rule);
}

/** Findings are shown in this order. */
export const RULE_IDS = [
  ...DAMAGE_RULES,
  'missing-file',
  'missing-target',
  'lost-target',
  'missing-kernel',
  'missing-symbol',
  'size-budget',
  'external-code',
  'uneven-targets',
  'removed-file',
  'compression-lost',
  'link-limit',
  'register-spill',
  'runtime-hazard',
  'debug-build',
  'debug-info',
  'unexpected-target',
  'not-built',
  'not-inspected',
] as const;
export type RuleId = (typeof RULE_IDS)[number];

export const SEVERITIES = ['error', 'warning', 'notice'] as const;
export type Severity = (typeof SEVERITIES)[number];

export const FAIL_ON = ['error', 'warning', 'new', 'never'] as const;
export type FailOn = (typeof FAIL_ON)[number];

export const HAZARD_CAUSES = [
  'ccob-version',
  'magic-in-stream',
  'bundle-size',
  'code-object-version',
  'stripped',
  'generic-target',
  'spirv',
  'entry-id',
  'file-name',
  'kpack-path',
  'kpack-overlay',
  'ptx-only',
  'arch-specific',
  'fatbin-compression',
  'runtime-library',
  'library-path',
  'ptx-version',
  'hostcall',
  'dynamic-stack',
  'executable-stack',
  'glibc',
] as const;
export type HazardCause = (typeof HAZARD_CAUSES)[number];
