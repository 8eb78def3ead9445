// Expands globs as actions/upload-artifact does. @actions/glob is not used because it gives up at the first symlink
// loop, and other libraries silently skip a folder that they may not read.
import { existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, parse, posix, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { pathBelow } from '../util/below.js';
import { distinct } from '../util/collections.js';
import { causeOf, codeOf, UserError } from '../util/errors.js';
import { quote } from '../util/words.js';
import { warn } from './log.js';

const ABSOLUTE_ADVICE = 'Give it relative to the workspace, which is at another path in a container job.';
const SYNTAX = { dot: true, nobrace: true, noextglob: true, nonegate: true, posix: true, nocase: sep === '\\' };

/** Returns the files and folders that the lines of an input name. A line that matches nothing throws `NoMatch`. */
export function expandPaths(lines: string[], input: string, NoMatch = UserError): string[] {
  const paths = lines.flatMap((line) => {
    const subject = `${quote(line)} in \`${input}\``;
    const matches = existsSync(line) ? [resolve(line)] : expand(line, subject);
    if (matches.length > 0) return matches;
    const advice = isAbsolute(line)
      ? ABSOLUTE_ADVICE
      : 'Check that an earlier step made it, and that the line is relative to the workspace.';
    throw new NoMatch(`${subject} matches nothing. ${advice}`);
  });
  return distinct(paths);
}

function expand(pattern: string, subject: string): string[] {
  try {
    const matches = new Set(glob(pattern));
    // A match inside a matched folder is dropped. Otherwise an object file there would have its code counted twice.
    return [...matches].filter((path) => !matches.has(dirname(path)));
  } catch (error) {
    throw new UserError(`${subject} cannot be expanded: ${causeOf(error)}`);
  }
}

/** Turns the `!` lines of `path`, which name places on disk, into globs of the paths in a report. */
export function exclusionsOf(lines: string[], scanned: string[]): string[] {
  const roots = distinct([process.cwd(), ...scanned.filter(isOutside).map((path) => dirname(path))]).map(withSlashes);
  return lines.flatMap((line) => {
    // Backslashes become slashes, except where one escapes a glob character such as `[` outside Windows.
    const pattern = withHome(line).replace(sep === '/' ? /\\(?![[\](){}?!])/g : /\\/g, '/');
    if (!isAbsolute(pattern) && !pattern.startsWith('../')) return [pattern];
    const absolute = withSlashes(resolve(pattern));
    const globs = roots.flatMap((root) => partBelow(root, absolute) ?? []);
    if (globs.length === 0)
      warn(`${quote(`!${line}`)} in \`path\` is outside everything that is scanned. ${ABSOLUTE_ADVICE}`);
    return globs;
  });
}

/** Returns the part of an absolute glob that lies below a folder, if its start matches that folder. */
function partBelow(folder: string, pattern: string): string | undefined {
  const segments = pattern.split('/');
  for (const name of folder.replace(/\/$/, '').split('/')) {
    if (segments[0] === '**') break;
    const segment = segments.shift();
    if (segment !== name && !(segment && segmentMatcher(segment)(name))) return undefined;
  }
  return segments.length > 0 ? segments.join('/') : undefined;
}

/** Returns a path as the report has it: relative to the workspace, or just its last part if it lies outside. */
export function reportedName(path: string): string {
  return pathBelow('.', path) ?? basename(path);
}

export function isOutside(path: string): boolean {
  return pathBelow('.', path) === undefined;
}

function withSlashes(path: string): string {
  return path.replaceAll(sep, posix.sep);
}

/** Returns the files and folders that match. A pipe, a device or a link that leads nowhere is no match. */
function glob(pattern: string): string[] {
  const expanded = withHome(pattern);
  const { root } = parse(expanded);
  const segments = expanded.slice(root.length).split(sep === '/' ? '/' : /[\\/]/);
  return [...matchesUnder(resolve(root), segments)];
}

function withHome(pattern: string): string {
  return pattern.replace(/^~(?=$|[\\/])/, homedir);
}

/** Returns a test of whether a file or folder name matches one segment of a glob, such as `*.so`. */
function segmentMatcher(segment: string): (name: string) => boolean {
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
