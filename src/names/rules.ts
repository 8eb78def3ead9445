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

/** Each cause of a `runtime-hazard`, with its words for a headline. */
export const HAZARDS = {
  'ccob-version': 'a CCOB version that not every ROCm loads',
  'magic-in-stream': 'a bundle that some loaders misread',
  'bundle-size': 'a bundle too large to load',
  'code-object-version': 'needs a newer ROCm or CUDA',
  stripped: 'stripped code objects',
  'generic-target': 'a generic target that may not load',
  spirv: 'needs a newer ROCm',
  'entry-id': 'entry IDs that do not load',
  'file-name': 'file names that do not load',
  'kpack-path': 'kpack archives in the wrong place',
  'kpack-overlay': 'a partial kpack archive',
  'ptx-only': 'PTX in place of a cubin',
  'arch-specific': 'lost GPU-specific code',
  'fatbin-compression': 'needs a newer driver',
  'runtime-library': 'needs a new runtime library',
  'library-path': 'a library that the run path misses',
  'ptx-version': 'needs a newer driver',
  hostcall: 'kernels now need PCIe atomics',
  'dynamic-stack': 'kernels now need a dynamic stack',
  'executable-stack': 'now needs an executable stack',
  glibc: 'now needs a newer glibc',
};
export type HazardCause = keyof typeof HAZARDS;
export const HAZARD_CAUSES = Object.keys(HAZARDS) as [HazardCause, ...HazardCause[]];
