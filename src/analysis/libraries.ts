// The linked files of a build as the dynamic loader sees them (ld.so(8)).
import { posix } from 'node:path';
import { hasGpuCode } from '../inventory/gpu-code.js';
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { hashesIn, hashOfName } from '../inventory/name-set.js';
import { entryOf, groupBy } from '../util/collections.js';
import { baseName, containerOf, containersOf, innerPath } from '../util/paths.js';
import { stemOf } from '../util/versions.js';
import type { Build } from './build.js';

/** Where the loader looks by itself, in a file system of its own. */
const SYSTEM_FOLDER = /^(usr\/)?(local\/)?lib(64)?(\/[^/]+-linux-gnu)?$/;

const known = new WeakMap<Build, Libraries>();

export function librariesOf(build: Build): Libraries {
  return entryOf(known, build, () => new Libraries(build.inventory));
}

export class Libraries {
  /** The files that have GPU code and are linked. */
  readonly withGpuCode: FileRecord[];
  private readonly files: Map<string, FileRecord>;
  /** The paths of the libraries and of the links to them, by their names. */
  private readonly byName: Map<string, string[]>;
  private readonly links: Map<string, string | undefined>;
  private readonly gpuFilesIn: Map<string | undefined, Set<string>>;

  constructor({ files, links = [] }: Inventory) {
    this.files = new Map(files.map((file) => [file.path, file]));
    this.links = new Map(links.map(({ path, to }) => [path, to]));
    this.withGpuCode = files.filter((file) => file.linking && hasGpuCode(file));
    const libraries = new Set(files.flatMap(({ kind, faults, path }) => (kind === 'linked' || faults ? path : [])));
    // A link may lead into a package that is installed with its own.
    const installed = new Set([...libraries].map(insideOf));
    const linked = links.filter(({ to }) => to !== undefined && (libraries.has(to) || installed.has(insideOf(to))));
    this.byName = groupBy([...libraries, ...linked.map(({ path }) => path)], (path) => keyOf(baseName(path)));
    const byContainer = groupBy(this.withGpuCode, ({ path }) => containerOf(path));
    this.gpuFilesIn = new Map(
      [...byContainer].map(([container, own]) => [container, new Set(own.map(({ path }) => stemOf(path)))]),
    );
  }

  /** The paths under which the build ships a library that the file at `user` may load. */
  named(name: string, user: string): string[] {
    return (this.byName.get(keyOf(name)) ?? []).filter((path) => this.isInstalledWith(path, user));
  }

  /** A package that has its own copy of the user, such as the wheel for another Python, is installed in its place. */
  isInstalledWith(path: string, user: string): boolean {
    const container = containerOf(path);
    return container === containerOf(user) || !this.gpuFilesIn.get(container)?.has(stemOf(user));
  }

  /** Whether the loader finds that library by the file's run path, or in a folder where it looks by itself. */
  reaches({ path, linking }: FileRecord, name: string): 'run-path' | 'system' | undefined {
    const container = containerOf(path);
    const isRooted = containersOf(path).some(
      (each) => /\.(deb|rpm)$/.test(each) || this.files.get(each)?.form === 'image',
    );
    const places = this.named(name, path).map((each) => posix.dirname(insideOf(each)));
    const folders = (linking?.runPath ?? []).flatMap((entry) => {
      const [, rest] = /^\$(?:ORIGIN\b|\{ORIGIN\})(.*)/s.exec(entry) ?? [];
      const folder =
        rest === undefined ? isRooted && entry.startsWith('/') && `.${entry}` : posix.dirname(insideOf(path)) + rest;
      return folder ? this.followed(posix.join(folder, '.'), container) : [];
    });
    if (places.some((place) => folders.includes(place))) return 'run-path';
    return isRooted && places.some((place) => SYSTEM_FOLDER.test(place)) ? 'system' : undefined;
  }

  /** For each of these symbols that some file defines, those files. */
  definersOf(symbols: Iterable<string>, counted: 'all' | 'strong'): (symbol: string) => FileRecord[] {
    const found = new Map([...symbols].map((symbol): [number, FileRecord[]] => [hashOfName(symbol), []]));
    for (const file of found.size > 0 ? this.files.values() : []) {
      const { exports, weakExports } = file.linking ?? {};
      for (const set of counted === 'all' ? [exports, weakExports] : [exports])
        for (const hash of hashesIn(set)) found.get(hash)?.push(file);
    }
    return (symbol) => found.get(hashOfName(symbol)) ?? [];
  }

  /** A folder, with the links on the way to it followed. */
  private followed(folder: string, container: string | undefined): string {
    const prefix = container === undefined ? '' : `${container}!/`;
    return folder.split('/').reduce((outer, name) => {
      const path = posix.join(outer, name);
      const to = this.links.get(prefix + path);
      return to === undefined ? path : insideOf(to) || '.';
    }, '.');
  }
}

/** Its path in its package, or on disk. */
function insideOf(path: string): string {
  return path.endsWith('!') ? '' : innerPath(path);
}

/** Windows finds a DLL in any case. */
function keyOf(name: string): string {
  return /\.(dll|pyd)$/i.test(name) ? name.toLowerCase() : name;
}
