import type { FailOn, Severity } from '../names/rules.js';
/** What a report is judged with: flags or inputs laid over the config file. */
export interface Settings extends Budget, Requirements {
    /** The other names by which the list gave `targets`, such as `MI300X`. The Action's `changed-targets` repeats them. */
    aliases?: string[];
    exclude: string[];
    failOn: FailOn;
    kernels: boolean;
    /** The limit on the size of each outermost file, such as a wheel. */
    maxFileSize?: number;
    /** The oldest ROCm that must load the build, such as `6.2`. */
    minRocm?: string;
    /** The oldest CUDA that must load the build, such as `12.4`. */
    minCuda?: string;
    /** Severities by rule id. */
    rules?: Record<string, Severity | 'off'>;
    overrides: Override[];
    waivers: Waiver[];
}
export interface Requirements {
    /** The GPUs that the build must have code for, with families expanded. If absent, only losses against base count. */
    targets?: string[];
    /** Those of `targets` that were written `N-real`, and so are not served by PTX. */
    cubins?: string[];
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
export interface Override extends Budget, Requirements {
    path: string;
    coverage?: 'every-bundle' | 'any-bundle';
}
export interface Waiver {
    rule: string;
    path?: string;
    target?: string;
    /** One cause of `runtime-hazard`. */
    cause?: string;
    reason: string;
}
