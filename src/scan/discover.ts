import { type BigIntStats, existsSync, lstatSync, readdirSync, statSync } from 'node:fs';
import { basename, resolve, sep } from 'node:path';
import { isImageIndexName } from '../formats/packages/image-parts.js';
import { pathBelow } from '../util/below.js';
import { memoised } from '../util/collections.js';
import { causeOf, codeOf, isOutOfDescriptors, UserError } from '../util/errors.js';
import { baseName } from '../util/paths.js';
import { uniqueNamer } from '../util/unique-names.js';
import type { LinkEntry } from './entries.js';

/** A file or folder to scan. `name` is the path to report it under. */
export type Input = string | { path: string; name: string };

export interface Found {
  /** Bytes, because a file name need not be valid UTF-8. */
  location: Buffer;
  path: string;
  stats: BigIntStats;
  inFolder: boolean;
  /** The report path of the input that led to it. */
  input: string;
  /** It lies in a folder such as .git, below the input that led to it. */
  hidden: boolean;
}

export interface Discovery {
  files: Found[];
  /** Further names, each with the report path that it leads to. */
  links: LinkEntry[];
}

type DiskPath = Omit<Found, 'stats'>;

/** Lists the files under the inputs. A file that several links reach is listed once, by its real name if possible. */
export function discover(inputs: readonly Input[], root: string, isExcluded: (path: string) => boolean): Discovery {
  const found: Discovery = { files: [], links: [] };
  const pathOf = new Map<string, string>();
  const claim = uniqueNamer();
  const symbolicLinks: DiskPath[] = [];

  const visit = (candidate: DiskPath, stats: BigIntStats): void => {
    const { location, path, inFolder } = candidate;
    // An image's index is needed to read the image. The report leaves it out if it is excluded.
    const isLeftOut = path !== '' && isExcluded(path) && !(inFolder && isImageIndexName(path));
    if (stats.isSymbolicLink()) {
      if (!isLeftOut) symbolicLinks.push(candidate);
      return;
    }
    const identity = stats.ino === 0n ? location.toString('latin1') : `${stats.dev}:${stats.ino}`;
    const first = pathOf.get(identity);
    if (first !== undefined) {
      if (first !== path && !isLeftOut) found.links.push({ type: 'link', name: path, to: first });
    } else if (isLeftOut) {
      // Symbolic links to an excluded file are excluded with it. Another hard link is a file of its own.
      if (stats.nlink === 1n || stats.isDirectory()) pathOf.set(identity, path);
    } else if (stats.isDirectory()) {
      pathOf.set(identity, path);
      visitFolder(candidate);
    } else {
      if (!stats.isFile() && !inFolder)
        throw new UserError(`${path} is a pipe or device. Save it to a file and scan that.`);
      const file = { ...candidate, path: claim(path), stats };
      pathOf.set(identity, file.path);
      found.files.push(file);
    }
  };

  const visitFolder = ({ location, path, inFolder, hidden, input }: DiskPath): void => {
    const entries = attempt(path || '.', () => readdirSync(location, { encoding: 'buffer' }), inFolder) ?? [];
    for (const name of entries.sort((a, b) => a.compare(b))) {
      const child = {
        location: Buffer.concat([location, Buffer.from(sep), name]),
        path: path === '' ? name.toString() : `${path}/${name.toString()}`,
        inFolder: true,
        input,
        hidden: hidden || (inFolder && baseName(path).startsWith('.')),
      };
      const stats = attempt(child.path, () => lstatSync(child.location, { bigint: true }), true);
      if (stats) visit(child, stats);
    }
  };

  const pathOfInput = inputNamer(inputs, root);
  for (const input of inputs) {
    const given = typeof input === 'string' ? input : input.path;
    if (given === '') throw new UserError('A path is empty, which usually means an unset variable.');
    const location = resolve(root, given);
    const path = typeof input === 'string' ? pathOfInput(location) : input.name;
    attempt(given, () => statSync(location));
    const stats = attempt(given, () => lstatSync(location, { bigint: true }))!;
    visit({ location: Buffer.from(location), path, input: path, inFolder: false, hidden: false }, stats);
  }
  for (const link of symbolicLinks) {
    const stats = attempt(link.path, () => statSync(link.location, { bigint: true }), true);
    if (stats) visit(link, stats);
    else found.links.push({ type: 'link', name: link.path });
  }
  // Inputs that overlap reach a link twice.
  return { ...found, links: [...new Map(found.links.map((link) => [link.name, link])).values()] };
}

/** Names an input by its path from the root, or outside it by its own name. Two folders of one name stay apart. */
function inputNamer(inputs: readonly Input[], root: string): (location: string) => string {
  const inside = (location: string): string | undefined => pathBelow(root, location);
  const tops = inputs.flatMap(
    (input) => (typeof input === 'string' ? inside(resolve(root, input)) : input.name)?.split('/')[0] ?? [],
  );
  const claim = uniqueNamer();
  for (const name of new Set(tops)) claim(name);
  return memoised((location) => {
    const name = basename(location);
    if (inside(location) === undefined && tops.includes('') && existsSync(resolve(root, name))) claim(name);
    return inside(location) ?? claim(name);
  });
}

/** With `mayBeGone`, gives undefined for a link that leads nowhere, and for what a running build has since deleted. */
export function attempt<T>(path: string, operation: () => T, mayBeGone = false): T | undefined {
  try {
    return operation();
  } catch (error) {
    const code = codeOf(error) ?? '';
    if (mayBeGone && ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(code)) return undefined;
    const advice =
      code === 'ENOENT' ? ' Check the path, and that the build has run.' : ' Make it readable, or exclude it.';
    throw new UserError(`Cannot read ${path}: ${causeOf(error)}.${isOutOfDescriptors(error) ? '' : advice}`);
  }
}
