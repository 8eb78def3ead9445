import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { causeOf, UserError } from './errors.js';

/** Reads UTF-8, or what a byte order mark announces, as PowerShell's `>` writes one. `name` is for the error. */
export function readTextFile(path: string, name: string): string {
  try {
    return legacyHookDecode(readFileSync(path));
  } catch (error) {
    throw new UserError(`Cannot read ${name}: ${causeOf(error)}.`);
  }
}
