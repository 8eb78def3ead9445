import type { FaultRule } from '../names/rules.js';
import type { Bundle, HostFacts } from './code.js';
import type { StoreFacts } from './store-files.js';
/** What a scan found, before any judgement. */
export interface Inventory {
    /** Sorted by path. */
    files: FileRecord[];
    /** Further names of files and folders: symbolic and hard links, on disk and in packages. Sorted by path. */
    links?: Link[];
    /** Path and size of each file on disk that has no record, and whose name does not rule out a binary. */
    otherFiles?: [path: string, size: number][];
}
export interface Link {
    path: string;
    /** The path that it leads to in the end, which may be in another package. Absent if it leaves the scan. */
    to?: string;
}
export declare const FILE_KINDS: readonly ['linked', 'object', 'archive', 'package', 'device', 'kpack', 'index', 'other'];
export type FileKind = (typeof FILE_KINDS)[number];
export declare const SKIP_REASONS: readonly ['loose-object', 'compiler-probe', 'bitcode', 'thin-archive', 'no-sections', 'aotriton', 'miopen', 'misnamed', 'special'];
export type SkipReason = (typeof SKIP_REASONS)[number];
export interface FileRecord extends HostFacts, StoreFacts {
    /** Uses `/`; `!/` enters a package or archive. */
    path: string;
    size: number;
    /** `device` is a loose bundle or code object, `archive` a static library, `index` Tensile's selection data. */
    kind: FileKind;
    bundles: Bundle[];
    faults?: Fault[];
    /** Why the file was passed over. */
    skipped?: SkipReason;
    /** What stands where a binary was to be expected. */
    placeholder?: 'empty' | 'lfs';
    /** What an `empty` file holds, if it has a size all the same: `zeros`, `an error page`. */
    filler?: string;
    /** The processor in the name of the nearest folder around a loose code object, below the scanned path. */
    folderTarget?: string;
    /** A known form that is not read, such as `an ISO image`. */
    unread?: string;
    /** A package whose members are not simply what it lists. */
    form?: 'image' | 'prefixed-zip';
    /** Estimated bytes that compressing this loose code object or index would save. */
    compressible?: number;
    /** Name and size of each member of a package that has no record of its own. */
    otherMembers?: [name: string, size: number][];
}
/** Something that a reader could not accept. Each becomes one finding. */
export interface Fault {
    rule: FaultRule;
    message: string;
    /** That of the image, where the image itself could be read. */
    target?: string;
    offset?: number;
    /** Strings, because a damaged 64-bit field may not fit a JSON number and a hash is hexadecimal. */
    declared?: string;
    measured?: string;
}
export interface FileSizes {
    /** As shipped. */
    size: number;
    /** The bundles in it, as stored and as unpacked. */
    stored: number;
    unpacked: number;
}
/** Whether a file holds GPU code, sound or damaged, or loads its code from kpack archives or a Tensile folder. */
export declare function hasGpuCode({ bundles, pack, kpack, loadsTensile }: FileRecord): boolean;
export declare function containerImagesIn(files: FileRecord[]): Set<string>;
/** Whether a path leads into one of these container images, at any depth. */
export declare function isInImage(path: string, images: Set<string>): boolean;
