import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readTextFile } from '../util/text-file.js';
import { UserError } from '../util/errors.js';
import type { Report } from './report.js';

export async function loadReport(path: string): Promise<Report> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${path} is a folder, not a JSON report. To compare two builds, use "fatcheck diff".`);
  }
  const text = readTextFile(path, path);
  return (await import('./parse.js')).parseReport(text, path);
}

/** By content, or by name for one that is empty or damaged. What cannot be opened is left to the scan to explain. */
export function isReport(path: string): boolean {
  try {
    if (!statSync(path).isFile()) return false;
    const head = Buffer.alloc(64);
    const fd = openSync(path, 'r');
    readSync(fd, head);
    closeSync(fd);
    return path.endsWith('.json') || /^\s*\{\s*["}]/.test(legacyHookDecode(head));
  } catch {
    return false;
  }
}
