import type { Inventory } from '../inventory/inventory.js';
import { shippedSize, targetSizes } from './sizes.js';

export interface Build {
  inventory: Inventory;
  /** The outermost files with device code, as shipped. */
  shipped: number;
  /** Unpacked bytes by target, sorted by name. */
  targets: Map<string, number>;
}

export function analyse(inventory: Inventory): Build {
  return { inventory, shipped: shippedSize(inventory.files), targets: targetSizes(inventory.files) };
}
