// Expands globs as actions/upload-artifact does. @actions/glob is not used because it gives up at the first symlink
// loop, and other libraries silently skip a folder that they may not read.
import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, parse, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { codeOf } from '../util/errors.js';

const SYNTAX = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true, nocase: sep === '\\' };

/** Returns the files and folders that match. A pipe, a device or a link that leads nowhere is no match. */
export function glob(pattern: string): string[] {
  const expanded = withHome(pattern);
  const { root } = parse(expanded);
  const segments = expanded.slice(root.length).split(sep === '/' ? '/' : /[\\/]/);
  return [...matchesUnder(resolve(root), segments)];
}

export function withHome(pattern: string): string {
  return pattern.replace(/^~(?=$|[\\/])/, homedir);
}

/** Returns a test of whether a file or folder name matches one segment of a glob, such as `*.so`. */
export function segmentMatcher(segment: string): (name: string) => boolean {
  // Parentheses and bars are escaped, since picomatch would read them as a regular expression.
  return picomatch(segment.replace(/(?<!\\)[()|]/g, '\\$&'), SYNTAX);
}

function* matchesUnder(path: string, segments: string[], entered = new Set<string>()): Generator<string> {
  const stats = statOf(path);
  const [segment, ...rest] = segments;
  if (segment === undefined && (stats?.isFile() || stats?.isDirectory())) yield path;
  if (segment === undefined || !stats?.isDirectory()) return;

  if (segment === '**') {
    const real = realpathSync(path);
    if (entered.has(real)) return;
    entered.add(real);
    yield* matchesUnder(path, rest);
    // A final `**` matches the folder itself. Its contents need not be listed, because a folder is scanned whole.
    if (rest.every((each) => each === '')) return;
    for (const name of readdirSync(path).sort()) yield* matchesUnder(join(path, name), segments, entered);
  } else if (/[*?[\\]/.test(segment)) {
    const matches = segmentMatcher(segment);
    for (const name of readdirSync(path).sort()) if (matches(name)) yield* matchesUnder(join(path, name), rest);
  } else {
    yield* matchesUnder(join(path, segment), rest);
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}
