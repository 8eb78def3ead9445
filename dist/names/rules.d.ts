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
export declare const HAZARD_CAUSES: readonly ['ccob-version', 'magic-in-stream', 'bundle-size', 'code-object-version', 'stripped', 'generic-target', 'spirv', 'entry-id', 'file-name', 'kpack-path', 'kpack-overlay', 'ptx-only', 'arch-specific', 'fatbin-compression', 'runtime-library', 'library-path', 'ptx-version', 'hostcall', 'dynamic-stack', 'executable-stack', 'glibc'];
export type HazardCause = (typeof HAZARD_CAUSES)[number];
