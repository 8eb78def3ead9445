/** What a host file says of its device code, besides the bundles. */
export interface HostFacts {
    /** Bytes in the sections that hold device code. */
    sectionSize?: number;
    /** Present when kpack moved the device code into archives. */
    kpack?: KpackMarker;
    /** Bytes of the host's own DWARF. */
    hostDebug?: number;
    /** It imports `hiprtc*` or `nvrtc*` symbols. */
    compilesAtRunTime?: boolean;
    /** The kernels that its offload entries register and none of its images holds, sorted. */
    unlinkedKernels?: string[];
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
    /** The source files that it was compiled from, where the binary tells. */
    sources?: string[];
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
    /** `target` with the features that the ELF flags add to it, present only when they add some. Where they contradict it, the code's own target. */
    narrowedTo?: string;
    /** Why the loader never chooses this entry, as the end of a sentence. */
    unmatched?: string;
    /** A kpack entry for a target that its archive's `gfx_arches` leaves out, so the loader never asks for it. */
    unlisted?: boolean;
    codeObjectVersion?: number;
    /** The code object has no `.symtab`. */
    stripped?: boolean;
    kernelCount?: number;
    /** Device variables that a host can register. Stated only for a code object with no kernels. */
    variableCount?: number;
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
