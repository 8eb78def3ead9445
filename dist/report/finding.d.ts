import type { Severity } from '../names/rules.js';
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
    /** The one GPU that the finding is about. A waiver's `target` matches this. */
    target?: string;
    /** Every GPU that the finding affects, where that may be more than one. */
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
    /** The reason of the waiver that covers the finding. */
    waived?: string;
    /** An index into the report's `stories`, shared by findings with one cause. */
    story?: number;
    /** Whether the base had this finding too. */
    onBase?: boolean;
}
/** What a finding means for the check. An `open` one needs attention but does not fail it, and a notice is `minor`. */
export type Status = 'failing' | 'open' | 'on-base' | 'waived' | 'minor';
export interface JudgedFinding extends Finding {
    status: Status;
}
export declare function needsAttention({ status }: JudgedFinding): boolean;
/** Whether `accept` deals with a finding: it fails the check, or is a new error that `fail-on` lets pass. */
export declare function needsEdit({ status, severity }: Pick<JudgedFinding, 'status' | 'severity'>): boolean;
export declare function targetsOf({ target, targets }: Pick<Finding, 'target' | 'targets'>): string[];
