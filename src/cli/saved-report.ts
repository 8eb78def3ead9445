import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { encodingOf, readTextFile } from '../config/text-file.js';
import { UserError } from '../model/errors.js';
import type { Report } from '../model/report.js';

export async function loadReport(path: string): Promise<Report> {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${path} is a folder, not a JSON report. To compare two builds, use "fatcheck diff".`);
  }
  const text = readTextFile(path, path);
  return (await import('../model/parse-report.js')).parseReport(text, path);
}

/** By content, or by name for one that is empty or damaged. What cannot be opened is left to the scan to explain. */
export function isReport(path: string): boolean {
  try {
    if (!statSync(path).isFile()) return false;
    const head = Buffer.alloc(64);
    const fd = openSync(path, 'r');
    readSync(fd, head);
    closeSync(fd);
    return path.endsWith('.json') || /^\s*\{\s*["}]/.test(new TextDecoder(encodingOf(head)).decode(head));
  } catch {
    return false;
  }
}
