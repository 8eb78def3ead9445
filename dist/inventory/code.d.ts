/** What a host file says of its device code, besides the bundles. */
export interface HostFacts {
    /** Bytes in the sections that hold device code. */
    sectionSize?: number;
    /** Present when kpack moved the device code into archives. */
    kpack?: KpackMarker;
    /** By target, the stored bytes of a `__nv_relfatbin` that the device link left behind. Nothing loads them. */
    leftover?: {
        target: string;
        size: number;
    }[];
    /** GPU code in a form that is not read, such as `SYCL code`. */
    foreignCode?: string;
    /** Bytes of the host's own DWARF. */
    hostDebug?: number;
    /** It imports `hiprtc*` or `nvrtc*` symbols. */
    compilesAtRunTime?: boolean;
    /** It is this library, and takes its kernels from a Tensile folder. */
    loadsTensile?: string;
    /** It is a program, and no library. */
    isProgram?: boolean;
    /** The kernels that it registers and none of its images holds, sorted. */
    unlinkedKernels?: string[];
    /** Where its registrations cannot be read: the mangled names in its strings that no image holds, as a `NameSet`. */
    unheldNames?: string;
    linking?: Linking;
}
/** What a linked file asks of the dynamic loader, and what it offers. */
export interface Linking {
    /** The file names of the libraries or DLLs that it needs. */
    needed: string[];
    soname?: string;
    runPath?: string[];
    /** The run path is a DT_RPATH, which the libraries that it loads inherit, and not a DT_RUNPATH. */
    isRpath?: boolean;
    /** Its strong undefined symbols and copied variables, as `name` or `name@version`. Those of glibc and libstdc++ are left out. */
    imports?: string[];
    /** The symbols that it defines, as two `NameSet`s. */
    exports?: string;
    weakExports?: string;
    /** The symbol versions that it defines, each with a `NameSet` of its symbols. */
    versions?: {
        name: string;
        exports?: string;
    }[];
    /** Always recorded, so a stored report without it also lacks `soname`, `isRpath`, `versions` and `executableStack`. */
    versionsNeeded?: {
        library: string;
        versions: string[];
    }[];
    executableStack?: boolean;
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
    /** Indexes into `kernelNames`: the kernels that only some images hold, and that the host never asks for. */
    unregistered?: number[];
}
export declare const FILE_TYPES: readonly ['elf', 'bitcode', 'spirv', 'ptx', 'cubin', 'lto-ir', 'tile-ir', 'unknown'];
export type FileType = (typeof FILE_TYPES)[number];
/** What a bundle says of one of its images, besides the target. */
export interface EntryFacts {
    /** The entry ID as stored. */
    id?: string;
    triple?: string;
    offloadKind?: string;
    /** Why the loader never chooses this entry, as the end of a sentence. */
    unmatched?: string;
    /** With `unmatched`: the ROCm releases that do choose it, if there are any. */
    matchedBy?: {
        from?: string;
        before?: string;
    };
    /** A kpack entry for a target that its archive's `gfx_arches` leaves out, so the loader never asks for it. */
    unlisted?: boolean;
    /** Of a fatbin entry: the bytes of its header and payload, whether zstd packed it, and the version of its PTX. */
    storedSize?: number;
    isZstd?: boolean;
    ptxVersion?: string;
}
/** What an image's own bytes say of it. */
export interface CodeFacts {
    fileType: FileType;
    codeObjectVersion?: number;
    /** The code object has no `.symtab`. */
    stripped?: boolean;
    /** The code object has not been linked. */
    relocatable?: boolean;
    /** Some undefined symbols that its relocations use. */
    unresolved?: string[];
    /** The CUDA release that made a cubin. */
    toolkit?: string;
    /** Sorted checksums of what is no kernel's own, such as functions and variables. Absent where the code was not read. */
    digests?: number[];
    kernelCount?: number;
    /** Device variables that a host can register. Stated only for a code object with no kernels. */
    variableCount?: number;
}
export interface Image extends EntryFacts, CodeFacts {
    /** Normalised: `gfx942:sramecc+:xnack-`, `sm_90a`, `compute_90`. */
    target: string;
    /** Unpacked bytes. */
    size: number;
    /** The processor in the ELF header, present only when it is not the one in `target`. */
    compiledFor?: string;
    /** `target` with the features that the ELF flags add to it, present only when they add some. Where they contradict it, the code's own target. */
    narrowedTo?: string;
    /** Adds up to `size`. */
    parts: Parts;
    kernels?: KernelTable;
}
export declare const PART_NAMES: readonly ['kernels', 'shared', 'debug', 'metadata', 'symbols', 'other'];
export type PartName = (typeof PART_NAMES)[number];
/** Where kernels are not listed, `shared` holds their code too. */
export type Parts = Record<PartName, number>;
/** `occupancy` follows from the others: waves on each SIMD of an AMD GPU, and warps on each SM of an NVIDIA GPU. */
export declare const RESOURCES: readonly ['sgprs', 'vgprs', 'sgprSpills', 'vgprSpills', 'scratch', 'lds', 'occupancy'];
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
    /** A checksum of the kernel's code and descriptor that does not depend on where they lie. */
    digest?: number[];
    /** Sums of `TRAITS`. Absent if no kernel has any. */
    traits?: number[];
}
export declare const TRAITS: {
    /** Its code only traps or returns. */
    hollow: number;
    hostcall: number;
    dynamicStack: number;
    unoptimised: number;
};
