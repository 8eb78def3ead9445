import { closeSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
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

/** Reads at most `length` bytes from the start of a file. */
export function readStart(path: string, length: number): Buffer {
  const fd = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(fd, bytes));
  } finally {
    closeSync(fd);
  }
}

export function writeChunks(path: string, chunks: Iterable<string | Buffer>, flags = 'w'): void {
  const fd = openSync(path, flags);
  try {
    for (const chunk of chunks) writeFileSync(fd, chunk);
  } finally {
    closeSync(fd);
  }
}

/** Runs an operation on a file, and turns its failure into a UserError that names the file. */
export function writing(path: string, operation: () => void): void {
  try {
    operation();
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${causeOf(error)}.`);
  }
}
