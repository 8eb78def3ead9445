import type { ByteSource } from '../../bytes/source.js';
import type { Bundle, BundleFormat } from '../../inventory/code.js';
import type { FileContext } from '../format.js';
import type { Decoded } from './contents.js';

/** A kind of bundle that can lie back to back with others, in a section or in a loose file. */
export interface BundleReader {
  format: BundleFormat;
  magic: string;
  /** Its magic also starts the images inside other bundles, so it counts only where a wrapper record points. */
  needsPointer?: boolean;
  /** The total size in the header, if it has one. It is only a claim. */
  declaredSize?(head: Buffer): bigint | undefined;
  /** Finds the end from the structure. `source` starts at the bundle and reaches as far as the bundle could. */
  measure(source: ByteSource): Promise<Extent> | Extent;
}

export interface Extent extends Pick<Bundle, 'version' | 'compression'> {
  size: number;
  decode(file: FileContext): Promise<Decoded>;
}
