import { readFileSync } from 'node:fs';
import { causeOf, UserError } from '../model/errors.js';

/** Reads UTF-8, or the UTF-16 that PowerShell's `>` writes. `name` is for the error. */
export function readTextFile(path: string, name: string): string {
  try {
    const bytes = readFileSync(path);
    return new TextDecoder(encodingOf(bytes)).decode(bytes);
  } catch (error) {
    throw new UserError(`Cannot read ${name}: ${causeOf(error)}.`);
  }
}

export function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}
