import type { PartName, Resource } from '../inventory/code.js';
import type { FileSizes, Inventory } from '../inventory/inventory.js';
import type { Settings } from '../settings/settings.js';
import type { Finding } from './finding.js';
export declare const SCHEMA_VERSION = 1;
/** A judged scan. It is also the stored baseline, so every later release must read it. */
export interface Report extends Inventory {
    schemaVersion: typeof SCHEMA_VERSION;
    /** The release that wrote the report, and the one that made the scan if that was older. Absent in the reports of 1.0.0. */
    tool?: {
        name: string;
        version: string;
        scannedBy?: string;
    };
    /** The commit that was built. Only the Action knows it. */
    commit?: string;
    /** Whether no finding is at or above `settings.failOn`. */
    passed: boolean;
    settings: Settings;
    findings: Finding[];
    /** The words for each group of findings with one cause. They describe the worst finding, which is at `path`. */
    stories?: {
        message: string;
        help: string;
        path?: string;
    }[];
    /** The oldest releases that load the build, such as `6.2`, and the line that says why. Absent for scans by 1.1.0 and older. */
    needs?: {
        rocm?: string;
        cuda?: string;
    };
    needsSummary?: string;
    /** Remarks on the check itself, such as a waiver that matches nothing. */
    notes: string[];
    comparison?: Comparison;
    edit?: ConfigEdit;
}
/** What to change so that the build passes. It is all that `accept` and the comment need. */
export interface ConfigEdit {
    /** The config's name, and its text as the check read it. */
    file: string;
    text: string;
    /** The report's settings after the edit. */
    settings: Settings;
    /** What an edit of the file cannot do, such as change an input. */
    advice: string[];
}
export interface Change {
    base: number;
    head: number;
}
/** How the scan differs from its base. It holds all that a comment needs, so the base need not be at hand. */
export interface Comparison {
    /** The size of the files with GPU code, as shipped. */
    size: Change;
    /** The size of those files with packages unpacked, and bundles as stored. Absent in the reports of 1.0.0, as `causes` is. */
    installed?: Change;
    /** Whether only one side is in packages. The headline and `max-growth` then use `installed`. */
    isRepackaged?: boolean;
    /** The causes of the change of `installed`, largest first. A last one holds the rest, so that they add up exactly. */
    causes?: Cause[];
    /** The unpacked size of each target's images. */
    targets: (Change & {
        target: string;
    })[];
    /** The targets whose GPU code differs or is not known to be the same, or with `targets` the listed GPUs. Absent before 1.2.0. */
    changedTargets?: string[];
    changedCode?: ChangedCode;
    /** The unpacked size of each kind of content in the images, such as debug information. */
    parts: (Change & {
        part: PartName;
    })[];
    /** Packages, components, and members that came or went. Largest change first. */
    files: FileChange[];
    /** One row per kernel or template, over all targets. Largest change first. */
    kernels: KernelChange[];
    resources: ResourceChange[];
    /** What the lists above leave out: rows past their length, changes of a few bytes, and all renamed kernels. */
    unlisted?: {
        files: number;
        kernels: number;
        resources: number;
        minor: number;
        renamed: number;
    };
    /** What either side has that was not read or recorded, so that a loss in it would not show. */
    uncompared?: string[];
    /** Each way in which the settings changed since base that could let more through. */
    loosened: string[];
}
export interface ChangedCode {
    /** For each of `changedTargets` that is known to differ: how many kernels changed, came or went. 0 if only other code did. */
    kernels: {
        target: string;
        count: number;
    }[];
    /** The families of the largest of those kernels. */
    largest: string[];
}
export interface Cause {
    /** Plain text, in which backticks mark names. */
    label: string;
    bytes: number;
    /** The number of causes, in the entry that holds the rest. */
    count?: number;
}
export interface FileChange {
    /** The head's path, or the base's for a file that is gone. */
    path: string;
    deviceCode: boolean;
    base?: FileSizes;
    head?: FileSizes;
}
export interface KernelChange extends Change {
    /** The path of the library or folder that holds the kernel. */
    path: string;
    /** The demangled name, or `name<…>` when several instances of a template changed. */
    name: string;
    added: number;
    removed: number;
    resized: number;
    renamed?: number;
    /** The number of instances whose code differs at about the same size. */
    edited?: number;
}
export interface ResourceChange {
    path: string;
    /** The kernel's demangled name. */
    name: string;
    target: string;
    changes: Partial<Record<Resource, Change>>;
}
/** Whether a change of size is worth showing. Rebuilding the same source moves sizes by a few bytes. */
export declare function isNotable({ base, head }: Change): boolean;
