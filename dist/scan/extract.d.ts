import type { Inventory } from '../inventory/inventory.js';
import type { InspectOptions } from './options.js';
export interface ExtractOptions extends Pick<InspectOptions, 'root' | 'exclude' | 'onProgress'> {
    /** The folder to write to. It is made if need be. */
    out: string;
    /** One target or a list. Default: every image. */
    target?: string;
}
export interface Extraction extends Inventory {
    /** The names of the files in `out`. */
    written: string[];
}
/** Writes each image, unpacked, to a file of its own: `<path>.<number>.<target>.<type>`. */
export declare function extract(paths: readonly string[], options: ExtractOptions): Promise<Extraction>;
