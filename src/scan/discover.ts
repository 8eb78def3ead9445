import { type BigIntStats, lstatSync, readdirSync, statSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { causeOf, codeOf, UserError } from '../util/errors.js';
import { UniqueNames } from './unique-names.js';

/** A file or folder to scan. `name` is the path to report it under. */
export type Input = string | { path: string; name: string };

export interface Found {
  /** Bytes, because a file name need not be valid UTF-8. */
  location: Buffer;
  path: string;
  size: number;
  inFolder: boolean;
  /** A FIFO, socket or device. */
  special: boolean;
}

type Candidate = Omit<Found, 'size' | 'special'>;

/** Lists the files under the inputs. A file that several links reach is listed once, by its real name if possible. */
export function discover(inputs: readonly Input[], root: string, isExcluded: (path: string) => boolean): Found[] {
  const found: Found[] = [];
  const seen = new Set<string>();
  const names = new UniqueNames();
  const links: Candidate[] = [];

  const visit = (candidate: Candidate, stats: BigIntStats): void => {
    const { location, path, inFolder } = candidate;
    if (stats.isSymbolicLink()) {
      if (!isExcluded(path)) links.push(candidate);
      return;
    }
    const identity = stats.ino === 0n ? location.toString('latin1') : `${stats.dev}:${stats.ino}`;
    if (seen.has(identity)) return;
    // Symbolic links to an excluded file are excluded with it. Another hard link is a file of its own.
    const isLeftOut = path !== '' && isExcluded(path);
    if (!isLeftOut || stats.nlink === 1n || stats.isDirectory()) seen.add(identity);
    if (isLeftOut) return;

    if (!stats.isDirectory()) {
      if (!stats.isFile() && !inFolder)
        throw new UserError(`${path} is a pipe or device. Save it to a file and scan that.`);
      found.push({ location, path: names.claim(path), size: Number(stats.size), inFolder, special: !stats.isFile() });
      return;
    }
    const entries = attempt(path || '.', () => readdirSync(location, { encoding: 'buffer' }));
    for (const name of entries.sort((a, b) => a.compare(b))) {
      const child = {
        location: Buffer.concat([location, Buffer.from(sep), name]),
        path: path === '' ? name.toString() : `${path}/${name.toString()}`,
        inFolder: true,
      };
      visit(
        child,
        attempt(child.path, () => lstatSync(child.location, { bigint: true })),
      );
    }
  };

  for (const input of inputs) {
    const given = typeof input === 'string' ? input : input.path;
    if (given === '') throw new UserError('A path is empty, which usually means an unset variable.');
    const location = resolve(root, given);
    const path = typeof input === 'string' ? reportPath(location, root) : input.name;
    attempt(given, () => statSync(location));
    visit({ location: Buffer.from(location), path, inFolder: false }, lstatSync(location, { bigint: true }));
  }
  for (const link of links) {
    const stats = attempt(link.path, () => statOfTarget(link.location));
    if (stats) visit(link, stats);
  }
  return found;
}

/** Relative to the root; outside it, the argument's own name. */
function reportPath(location: string, root: string): string {
  const inside = relative(root, location);
  const isOutside = inside === '..' || inside.startsWith(`..${sep}`) || isAbsolute(inside);
  return isOutside ? basename(location) : inside.split(sep).join('/');
}

/** Undefined for a link that leads nowhere. */
function statOfTarget(link: Buffer): BigIntStats | undefined {
  try {
    return statSync(link, { bigint: true });
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}

export function attempt<T>(path: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    const advice =
      codeOf(error) === 'ENOENT' ? 'Check the path, and that the build has run' : 'Make it readable, or exclude it';
    throw new UserError(`Cannot read ${path}: ${causeOf(error)}. ${advice}.`);
  }
}
