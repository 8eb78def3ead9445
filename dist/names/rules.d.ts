/** The rules that report what a reader could not accept. */
export declare const FAULT_RULES: readonly ['total-size', 'corrupt-bundle', 'corrupt-image', 'corrupt-file', 'unsupported-format', 'limit-exceeded'];
export type FaultRule = (typeof FAULT_RULES)[number];
export declare function isDamage(rule: string): boolean;
/** Findings are shown in this order. */
export declare const RULE_IDS: readonly ["total-size", "corrupt-bundle", "corrupt-image", "corrupt-file", "unsupported-format", "limit-exceeded", "no-device-code", "target-mismatch", "missing-file", "missing-target", "lost-target", "missing-kernel", "missing-symbol", "size-budget", "external-code", "uneven-targets", "removed-file", "compression-lost", "link-limit", "register-spill", "runtime-hazard", "debug-build", "debug-info", "unexpected-target", "not-built", "not-inspected"];
export type RuleId = (typeof RULE_IDS)[number];
export declare const SEVERITIES: readonly ['error', 'warning', 'notice'];
export type Severity = (typeof SEVERITIES)[number];
export declare const FAIL_ON: readonly ['error', 'warning', 'new', 'never'];
export type FailOn = (typeof FAIL_ON)[number];
/** Each cause of a `runtime-hazard`, with its words for a headline. */
export declare const HAZARDS: {
    'ccob-version': string;
    'magic-in-stream': string;
    'bundle-size': string;
    'code-object-version': string;
    stripped: string;
    'generic-target': string;
    spirv: string;
    'entry-id': string;
    'file-name': string;
    'kpack-path': string;
    'kpack-overlay': string;
    'ptx-only': string;
    'arch-specific': string;
    'fatbin-compression': string;
    'runtime-library': string;
    'library-path': string;
    'ptx-version': string;
    hostcall: string;
    'dynamic-stack': string;
    'executable-stack': string;
    glibc: string;
};
export type HazardCause = keyof typeof HAZARDS;
export declare const HAZARD_CAUSES: [HazardCause, ...HazardCause[]];
