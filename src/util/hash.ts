import type crypto from 'node:crypto';
import { createRequire } from 'node:module';

const load = createRequire(import.meta.url);

/** Loads node:crypto on first use: that is a tenth of the start-up, and a plain library has nothing to hash. */
export function createHash(algorithm: string): crypto.Hash {
  return (load('node:crypto') as typeof crypto).createHash(algorithm);
}
