// Facts that only explain a finding, such as the name of a source file. Nothing loads them, so damage there is no fault.
import { FormatError } from '../bytes/format-error.js';
import { byText, distinct } from '../util/collections.js';

const MAX_NAME_LENGTH = 255;

export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof FormatError) return undefined;
    throw error;
  }
}

/** The sorted base names, which keep a build machine's folders out of a report. Undefined if none is left. */
export function sourceNames(paths: readonly string[]): string[] | undefined {
  const names = paths.map((path) => path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1));
  const sources = distinct(names.filter(isSourceName)).sort(byText);
  return sources.length > 0 ? sources : undefined;
}

/** A linker puts an object's name where it knows no source, and a compiler `<stdin>` or `-`. */
function isSourceName(name: string): boolean {
  return name.length <= MAX_NAME_LENGTH && /\.\w+$/.test(name) && !/[\p{C}\ufffd]|\.(o|obj)$/u.test(name);
}
