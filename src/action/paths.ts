// Turns the lines of the `path` and `baseline` inputs into the files to scan, and names those files for the report.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, posix, resolve, sep } from 'node:path';
import { pathBelow } from '../util/below.js';
import { distinct } from '../util/collections.js';
import { causeOf, UserError } from '../util/errors.js';
import { quote } from '../util/words.js';
import { warn } from './log.js';
import { glob, segmentMatcher, withHome } from './glob.js';

const ABSOLUTE_ADVICE = 'Give it relative to the workspace, which is at another path in a container job.';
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
