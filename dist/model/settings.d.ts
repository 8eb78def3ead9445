import type { FailOn } from './finding.js';
export declare const COVERAGE_MODES: readonly ['every-bundle', 'any-bundle'];
/** What a report is judged with: flags or inputs laid over the config file. */
export interface Settings extends Budget {
    /** Normalised, with families expanded. Absent: judge against the base. */
    targets?: string[];
    exclude: string[];
    failOn: FailOn;
    kernels: boolean;
    overrides: Override[];
    waivers: Waiver[];
}
export interface Budget {
    maxSize?: number;
    maxGrowth?: Growth;
}
export type Growth = {
    bytes: number;
} | {
    percent: number;
};
export interface Override extends Budget {
    path: string;
    coverage?: (typeof COVERAGE_MODES)[number];
    targets?: string[];
}
export interface Waiver {
    rule: string;
    path?: string;
    target?: string;
    reason: string;
}
export declare const DEFAULT_SETTINGS: Settings;
export declare function formatGrowth(growth: Growth): string;
/** A new reason makes a new waiver, which is how a second intended loss in the same place is accepted. */
export declare function sameWaiver(a: Waiver, b: Waiver): boolean;
export declare function describeWaiver({ rule, path, target }: Waiver): string;
