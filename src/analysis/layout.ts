import type { FileRecord, Inventory, Link } from '../inventory/inventory.js';
import { tagOf, withoutTags } from '../targets/tags.js';
import { distinct, groupBy, memoised, once } from '../util/collections.js';
import { baseName, containerOf, containersOf, innerPath, TOP_FOLDER } from '../util/paths.js';
import { hidesCode } from './damage.js';
import { Units } from './unit.js';

/** Where a file lies once it is installed. */
export interface Place {
  /** The package that holds the file. Absent for a loose file. */
  container?: string;
  /** Identifies the directory tree that the file is installed into. Packages that are installed together share it. */
  root: string;
  folders: string[];
  name: string;
}

/** Works out where each scanned file lies once its package is installed, so that related files can be grouped. */
export class Layout {
  readonly links: Link[];
  readonly units = new Units();
  private readonly files: Map<string, FileRecord>;
  private readonly roots: Map<string, string>;
  private readonly installed = once(
    () => new Map([...this.files.values()].map((file) => [keyOfPlace(this.placeOf(file.path)), file])),
  );

  private readonly otherMembers = memoised((container: string) => new Map(this.files.get(container)?.otherMembers));

  constructor(
    { files, links = [] }: Inventory,
    readonly isExcluded: (path: string) => boolean,
  ) {
    this.links = links;
    this.files = new Map(files.map((file) => [file.path, file]));
    const containers = distinct([...files, ...links].flatMap(({ path }) => containerOf(path) ?? []));
    this.roots = rootsOf(containers.filter((container) => !this.isImage(container)));
  }

  /** Returns where a file is installed. The content of `lib/a.co.gz` counts as `lib/a.co`. */
  placeOf(path: string): Place {
    const outer = containerOf(path);
    const name = baseName(path);
    const unpackedPath =
      outer && /\.(gz|xz|zstd?|bz2)$/.test(outer) && `${outer}!/${baseName(outer).replace(/\.\w+$/, '')}`;
    if (outer && path === unpackedPath) return { ...this.placeOf(outer), name };
    const folders = innerPath(path).split('/').slice(0, -1);
    return { container: outer, root: outer === undefined ? '' : (this.roots.get(outer) ?? outer), folders, name };
  }

  /** Returns the file at a path. If its package lacks it, the packages that are installed with that one are tried. */
  fileAt(path: string): FileRecord | undefined {
    return (
      this.files.get(path) ?? (path.includes('!/') ? this.installed().get(keyOfPlace(this.placeOf(path))) : undefined)
    );
  }

  /** Returns the size of a package's member that is no binary, and so has no record. */
  sizeOfOtherMember(path: string): number | undefined {
    const container = containerOf(path);
    return container === undefined ? undefined : this.otherMembers(container).get(path.slice(`${container}!/`.length));
  }

  /** Whether a package is named after a GPU or family, and so may be one of several that are installed together. */
  isDevicePackage(container: string | undefined): boolean {
    if (container === undefined || this.isImage(container)) return false;
    return container.split('!/').some((path) => (tagOf(baseName(path)) ?? 'generic').toLowerCase() !== 'generic');
  }

  /** Whether a package is a container image. An image is a whole file system, so no package is merged with it. */
  private isImage(container: string): boolean {
    return this.files.get(container)?.form === 'image';
  }

  /** Whether the file is in a package that was not read whole, so that the files beside it may be unknown. */
  isInDamagedPackage(path: string): boolean {
    return containersOf(path).some((container) => this.files.has(container) && hidesCode(this.files.get(container)!));
  }
}

export function folderPath({ container, folders }: Pick<Place, 'container' | 'folders'>): string {
  return container === undefined ? folders.join('/') || TOP_FOLDER : `${container}!/${folders.join('/')}`;
}

export function pathIn(folder: string, name: string): string {
  return folder === TOP_FOLDER ? name : `${folder.replace(/\/$/, '')}/${name}`;
}

export function keyOfPlace({ root, folders, name }: Place): string {
  return [root, ...folders, name].join('/');
}

/**
 * Maps each package to the directory tree that it is installed into. Packages whose names differ only by a GPU or
 * `generic` share a tree. If a name occurs twice, only packages in the same folder share one.
 */
function rootsOf(containers: string[]): Map<string, string> {
  const namesOf = (path: string): string => path.split('!/').map(baseName).join('!/');
  const areDistinct = (paths: string[]): boolean => new Set(paths.map(namesOf)).size === paths.length;
  const sets = [...groupBy(containers, (path) => withoutTags(namesOf(path))).values()]
    .flatMap((paths) => (areDistinct(paths) ? [paths] : [...groupBy(paths, withoutTags).values()]))
    .flatMap((paths) => (areDistinct(paths) ? [paths] : paths.map((path) => [path])));
  return new Map(sets.flatMap((paths) => paths.map((path) => [path, `${paths[0]}!`])));
}
