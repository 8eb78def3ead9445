import type { FailOn, Severity } from '../names/rules.js';
/** The settings that a build is checked with: the config file, overruled by flags or inputs. */
export interface Settings extends Budget, Requirements {
    /** Names in `targets` as they were typed, such as `MI300X`. The Action's `changed-targets` output repeats them. */
    aliases?: string[];
    exclude: string[];
    failOn: FailOn;
    kernels: boolean;
    /** The limit on the size of each outermost file, such as a wheel. */
    maxFileSize?: number;
    minRocm?: string;
    minCuda?: string;
    rules?: Record<string, Severity | 'off'>;
    overrides: Override[];
    waivers: Waiver[];
}
export interface Requirements {
    /** The GPUs that the build must have code for, with families expanded. If absent, only losses against base count. */
    targets?: string[];
    /** The GPUs in `targets` that were written like `90-real`. They need a cubin, and PTX is not enough. */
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
