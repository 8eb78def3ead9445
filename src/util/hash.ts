import type { Hash } from 'node:crypto';

/** Loads node:crypto on first use: that takes a tenth of the start-up, and a plain library has nothing to hash. */
export function createHash(algorithm: string): Hash {
  return process.getBuiltinModule('node:crypto').createHash(algorithm);
}
