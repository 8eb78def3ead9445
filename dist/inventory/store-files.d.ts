/** What the files of a kernel store hold, where that is no bundle. */
export interface StoreFacts {
    tensile?: TensileIndex;
    /** An AOTriton pack: its sound images, by the target that their entries name. Those of size 0 do not count. */
    pack?: PackedImages[];
    /** A database of kernels that the library compiles by itself when they are missing. */
    database?: 'miopen' | 'rocfft';
    /** A checksum of what any of these holds. Absent where kernels are not listed. */
    digest?: number;
}
/** What a Tensile index asks its loader to open. It has `damage`, or else what could be followed. */
export interface TensileIndex {
    /** Why the loader would refuse it, such as `it is empty`. Only an index that is used becomes a finding. */
    damage?: string;
    /** What was not followed, such as `it is YAML`. */
    unfollowed?: string;
    /** A master or shard: where its tables lead. */
    routes?: TensileRoute[];
    /** The distinct kernels that `routes` refer to, sorted. Absent where kernels are not listed. */
    kernelNames?: string[];
    /** A Mapping file: the prefixes of the shards that it names. */
    mapping?: string[];
    /** An ExtOp index: the kernels that each processor takes from each code object. */
    operations?: {
        processor: string;
        file: string;
        kernels: string[];
    }[];
}
export interface TensileRoute {
    /** Absent for what every GPU reaches, which a processor's own route does not repeat. */
    processor?: string;
    /** The prefixes of the shards that it leads to. */
    shards: string[];
    /** The solutions that it leads to, by `sizeMapping.sourceKernel`; all of TensileLite's are `assembly`. Absent if none. */
    assembly?: TensileSolutions;
    source?: TensileSolutions;
}
export interface TensileSolutions {
    count: number;
    /** Indexes into `kernelNames`. */
    kernels?: number[];
}
export interface PackedImages {
    target: string;
    images: number;
    /** Unpacked bytes. */
    size: number;
}
export declare const TENSILE_LIBRARIES: readonly ['rocBLAS', 'hipBLASLt', 'hipSPARSELt'];
