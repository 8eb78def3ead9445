export declare const SEVERITIES: readonly ['error', 'warning', 'notice'];
export type Severity = (typeof SEVERITIES)[number];
export declare const FAIL_ON: readonly ['error', 'warning', 'new', 'never'];
export type FailOn = (typeof FAIL_ON)[number];
/** The path of a finding that concerns no single file. */
export declare const WHOLE_SCAN = ".";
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
export declare const GAP_RULES: readonly string[];
/** What is never intended, and so fails `fail-on: new` even with no base to compare with. */
export declare const DAMAGE: readonly string[];
export declare function isFailing({ rule, severity, waived, onBase }: Finding, failOn: FailOn, hasBase: boolean): boolean;
