/** What a scan found, before any judgement. */
export interface Inventory {
    /** Sorted by path. */
    files: FileRecord[];
}
export declare const FILE_KINDS: readonly ['linked', 'object', 'archive', 'package', 'device', 'kpack', 'index', 'other'];
export type FileKind = (typeof FILE_KINDS)[number];
export declare const SKIP_REASONS: readonly ['loose-object', 'compiler-probe', 'bitcode', 'thin-archive', 'no-sections', 'aotriton', 'miopen', 'misnamed', 'special'];
export type SkipReason = (typeof SKIP_REASONS)[number];
export interface FileRecord {
    /** Uses `/`; `!/` enters a package or archive. */
    path: string;
    size: number;
    /** `device` is a loose bundle or code object, `archive` a static library, `index` Tensile's selection data. */
    kind: FileKind;
    bundles: Bundle[];
    faults?: Fault[];
    /** Why the file was passed over. */
    skipped?: SkipReason;
    /** Bytes in the sections of a host file that hold device code. */
    sectionSize?: number;
    /** Present when kpack moved this host file's device code into archives. */
    kpack?: KpackMarker;
    /** Estimated bytes that compressing this loose code object or index would save. */
    compressible?: number;
    /** Name and size of each member of a package that has no record of its own. */
    otherMembers?: [name: string, size: number][];
}
export interface KpackMarker {
    library: string;
    searchPaths: string[];
    /** The distinct wrapper indexes, each of which needs an entry in the archives. */
    indexes: number[];
}
export declare const BUNDLE_FORMATS: readonly ['plain', 'ccob', 'rdc', 'code-object', 'offload-binary', 'kpack', 'fatbin', 'unknown'];
export type BundleFormat = (typeof BUNDLE_FORMATS)[number];
export interface Bundle {
    format: BundleFormat;
    /** From the start of the file. */
    offset: number;
    storedSize: number;
    /** The CCOB or OffloadBinary header version. */
    version?: number;
    compression?: 'zstd' | 'zlib' | 'lz4';
    /** The bytes `CCOB` occur in the compressed data. */
    magicInStream?: boolean;
    /** Some or all entries could not be read, so `images` may be incomplete. */
    unreadable?: boolean;
    /** The library and wrapper index that a kpack entry belongs to. */
    owner?: {
        library: string;
        index: number;
    };
    images: Image[];
    /** The mangled names that the images' kernel tables refer to, sorted. */
    kernelNames?: string[];
}
export declare const FILE_TYPES: readonly ['elf', 'bitcode', 'spirv', 'ptx', 'cubin', 'lto-ir', 'unknown'];
export type FileType = (typeof FILE_TYPES)[number];
export interface Image {
    /** Normalised: `gfx942:sramecc+:xnack-`, `sm_90a`, `compute_90`. */
    target: string;
    /** Unpacked bytes. */
    size: number;
    fileType: FileType;
    /** The entry ID as stored. */
    id?: string;
    triple?: string;
    offloadKind?: string;
    /** The processor in the ELF header, present only when it is not the one in `target`. */
    compiledFor?: string;
    codeObjectVersion?: number;
    /** The code object has no `.symtab`. */
    stripped?: boolean;
    kernelCount?: number;
    /** Adds up to `size`. */
    parts: Parts;
    kernels?: KernelTable;
}
export declare const PART_NAMES: readonly ['kernels', 'shared', 'debug', 'metadata', 'symbols', 'other'];
export type PartName = (typeof PART_NAMES)[number];
/** Where kernels are not listed, `shared` holds their code too. */
export type Parts = Record<PartName, number>;
export declare const RESOURCES: readonly ['sgprs', 'vgprs', 'sgprSpills', 'vgprSpills', 'scratch', 'lds'];
export type Resource = (typeof RESOURCES)[number];
/**
 * One column per field and one row per kernel, which keeps a stored report small.
 * A resource is null where the kernel does not state it, and its column is absent where none does.
 */
export interface KernelTable extends Partial<Record<Resource, (number | null)[]>> {
    /** Indexes into the bundle's `kernelNames`. */
    name: number[];
    /** Bytes of the kernel's own code. */
    size: number[];
}
export declare const FAULT_RULES: readonly ['total-size', 'corrupt-bundle', 'corrupt-image', 'corrupt-file', 'unsupported-format', 'limit-exceeded'];
export type FaultRule = (typeof FAULT_RULES)[number];
/** Something that a reader could not accept. Each becomes one finding. */
export interface Fault {
    rule: FaultRule;
    message: string;
    offset?: number;
    /** Strings, because a damaged 64-bit field may not fit a JSON number and a hash is hexadecimal. */
    declared?: string;
    measured?: string;
}
