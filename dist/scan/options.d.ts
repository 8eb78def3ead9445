export interface InspectOptions {
    /** The folder that inputs and reported paths are relative to. Default: the working folder. */
    root?: string;
    /** Globs of report paths to leave out. */
    exclude?: readonly string[];
    /** Whether to list each image's kernels. Default: true. */
    kernels?: boolean;
    /** How many threads to use. Default: one per core, up to 8. */
    jobs?: number;
    onProgress?: (progress: Progress) => void;
}
export interface Progress {
    /** Bytes of the input files that the scan has passed, and their total. */
    done: number;
    total: number;
    /** The file that was opened last. */
    path: string;
}
