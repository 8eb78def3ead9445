import type { Inventory } from '../inventory/inventory.js';
import type { InspectOptions } from './options.js';
/**
 * Reads files, folders and packages. `{ path, name }` reports a path under another name.
 * Damage is part of the result; the promise is rejected only if the job cannot be done.
 */
export declare function inspect(inputs: readonly (string | {
    path: string;
    name: string;
})[], options?: InspectOptions): Promise<Inventory>;
