// A model of the dynamic loader (ld.so(8)) over the files of one build. It answers three questions: which shipped files
// have a library's name, which define a symbol, and what a file loads by its run paths. For example:
//
//   bin/demo           needs libcore.so.1 and has the RUNPATH $ORIGIN/../lib
//   lib/libcore.so.1   needs libpool.so.1, imports pool_get, and has no run path
//   lib/libpool.so.1   defines pool_get
//
// bin/demo is the only top-level file. It loads libcore.so.1. A RUNPATH is not inherited, so libpool.so.1 is not found
// and pool_get stays unresolved, although both are shipped.
import { posix } from 'node:path';
import type { Linking } from '../inventory/code.js';
import { type FileRecord, hasGpuCode, type Inventory } from '../inventory/inventory.js';
import { hashesIn, hashOfName } from '../inventory/name-set.js';
import { addTo, entryOf, groupBy, memoised, once, perObject } from '../util/collections.js';
import { baseName, containerOf, containersOf, innerPath } from '../util/paths.js';
import { stemOf, withoutVersions } from '../util/versions.js';
import type { Build } from './build.js';

/** The folders that the loader searches by itself, below the root of a deb, rpm or container image. */
const SYSTEM_FOLDER = /^(usr\/)?(local\/)?lib(64)?(\/[^/]+-linux-gnu)?$/;

export type LinkedFile = FileRecord & { linking: Linking };

/** A name under which the build ships a library: that of a file or a link, or a SONAME. */
export interface Library {
  name: string;
  /** The path of the file or link. */
  path: string;
  isSoname?: boolean;
  /** The library's file. Absent for a link that leaves its package. */
  file?: FileRecord;
}

/** The result of loading one program or library, with everything that it needs. */
export interface Load {
  files: Set<FileRecord>;
  /** The names of the needed libraries that the loader found. `unfound` has the others. */
  found: string[];
  unfound: { file: LinkedFile; name: string }[];
  /** The imported symbols that some shipped file defines, but that none of the loaded files does. */
  unresolved: { file: LinkedFile; symbol: string; definer: FileRecord }[];
}

/** Returns the shipped files that define a symbol which the file `user` imports. It may end in `@version`. */
export type Definers = (symbol: string, user: FileRecord) => FileRecord[];

export const loaderOf = perObject(({ inventory }: Build) => new Loader(inventory));

export function isLinked(file: FileRecord | undefined): file is LinkedFile {
  return file?.linking !== undefined;
}

/** A library's name without its version and auditwheel's hash. */
export const stemOfLibrary = memoised((name: string) => withoutVersions(exactName(name)), 10_000);

export function withoutVersion(symbol: string): string {
  return symbol.split('@')[0]!;
}

export class Loader {
  readonly linked: LinkedFile[];
  /** Whether the scan recorded SONAMEs, symbol versions, copy relocations and stack flags. Older reports lack them. */
  readonly isComplete: boolean;
  private readonly files: Map<string, FileRecord>;
  private readonly links: Map<string, string | undefined>;
  private readonly packagesWithGpuCode = new Set<string | undefined>();
  private readonly contents: Map<string | undefined, Set<string>>;
  private readonly byStem: Index<Library>;
  private readonly byInnerPath: Index<FileRecord>;

  constructor({ files, links = [] }: Inventory) {
    this.files = new Map(files.map((file) => [file.path, file]));
    this.links = new Map(links.map(({ path, to }) => [path, to]));
    this.linked = files.filter(isLinked);
    this.isComplete = this.linked.every(({ linking }) => linking.versionsNeeded);
    const byPackage = groupBy(this.linked, ({ path }) => containerOf(path));
    this.contents = new Map([...byPackage].map(([container, own]) => [container, new Set(own.map(identityOf))]));
    for (const { path } of files.filter(hasGpuCode))
      this.packagesWithGpuCode.add(containersOf(path).find((each) => this.files.get(each)?.kind !== 'archive'));

    this.byStem = new Index(this.contents);
    this.byInnerPath = new Index(this.contents);
    const add = (library: Library): void => this.byStem.add(stemOfLibrary(library.name), library);
    // A damaged file may be a library too.
    for (const file of files.filter(({ kind, faults }) => kind === 'linked' || faults)) {
      const { path, linking } = file;
      this.byInnerPath.add(innerPath(path), file);
      add({ name: baseName(path), path, file });
      if (linking?.soname) add({ name: linking.soname, path, file, isSoname: true });
    }
    for (const { path } of links) add({ name: baseName(path), path });
  }

  /** Whether the file's package has GPU code. The files that lie loose on disk count as one package. */
  isInGpuPackage({ path }: FileRecord): boolean {
    return this.packagesWithGpuCode.has(containerOf(path));
  }

  /** Returns the libraries installed with the file `user` that have this name, ignoring versions and hashes. */
  alike(name: string, user: FileRecord): Library[] {
    return this.byStem.find(stemOfLibrary(name), user).flatMap((each) => this.followed(each, user) ?? []);
  }

  /** Returns the libraries installed with the file `user` that have exactly this name. */
  named(name: string, user: FileRecord): Library[] {
    return this.alike(name, user).filter((each) => exactName(each.name) === exactName(name));
  }

  /** Whether the folder of the given library has a broken symbolic link with this name. */
  isDangling(name: string, beside: Library, user: FileRecord): boolean {
    const path = beside.path.slice(0, -baseName(beside.path).length) + name;
    return this.links.has(path) && !this.followed({ name, path }, user);
  }

  /** Whether a shipped library of that name has symbol versions, and none has this version. */
  lacksVersion(name: string, version: string, user: FileRecord): boolean {
    const libraries = this.named(name, user);
    const lacks = ({ file }: Library): unknown => file?.linking?.versions?.every((each) => each.name !== version);
    return libraries.length > 0 && libraries.every(lacks);
  }

  /** Returns a file and all the libraries that it needs, ignoring run paths. `outside` names those not shipped. */
  readonly dependenciesOf = memoised((user: FileRecord) => {
    const files = new Set<FileRecord | undefined>([user]);
    const outside = new Set<string>();
    for (const file of files) {
      for (const name of file?.linking?.needed ?? []) {
        const libraries = this.named(name, user);
        if (libraries.length === 0) outside.add(name);
        for (const library of libraries) files.add(library.file);
      }
    }
    return { files, outside: [...outside], isAllRead: [...files].every(isLinked) };
  });

  /** Returns the imports that the build may have to define: unversioned ones, and those of a shipped version. */
  readonly importsOf = memoised((file: LinkedFile): string[] => {
    const { imports = [], versionsNeeded = [] } = file.linking;
    const shipped = versionsNeeded.filter(({ library }) => this.named(library, file).length > 0);
    const versions = new Set(
      shipped.flatMap(({ library, versions }) => versions.filter((each) => !this.lacksVersion(library, each, file))),
    );
    return imports.filter((symbol) => !symbol.includes('@') || versions.has(symbol.split('@')[1]!));
  });

  /** Finds the shipped files that define any symbol which `importsOf` returns. */
  readonly definers = once(() => this.definersOf(this.linked.flatMap(this.importsOf)));

  /** Returns a lookup of the shipped files that define these symbols. An unversioned definition suits any version. */
  definersOf(symbols: Iterable<string>, sets: ('exports' | 'weakExports')[] = ['exports', 'weakExports']): Definers {
    const wanted = groupBy(new Set(symbols), (symbol) => hashOfName(withoutVersion(symbol)));
    const index = new Index<FileRecord>(this.contents);
    // With an older report only `.so` files count, since it lists a program's copy of a variable as a definition.
    const candidates = this.linked.filter(({ path }) => this.isComplete || /\.so\b/.test(baseName(path)));
    for (const file of wanted.size > 0 ? candidates : []) {
      const suffixes = new Map<number, string[]>();
      for (const { name, exports } of file.linking.versions ?? [])
        for (const hash of hashesIn(exports)) if (wanted.has(hash)) addTo(suffixes, hash, `@${name}`);
      for (const hash of sets.flatMap((set) => hashesIn(file.linking[set]))) {
        for (const symbol of wanted.get(hash) ?? []) {
          const suffix = symbol.slice(withoutVersion(symbol).length);
          if (suffix === '' || (suffixes.get(hash)?.includes(suffix) ?? true)) index.add(symbol, file);
        }
      }
    }
    return (symbol, user) => index.find(symbol, user);
  }

  /** The linked files that no shipped file needs: programs, bindings, plug-ins and the outermost libraries. */
  topLevel(): LinkedFile[] {
    const needed = this.linked.flatMap((file) => file.linking.needed.flatMap((name) => this.named(name, file)));
    const inner = new Set(needed.map(({ file }) => file));
    return this.linked.filter((file) => !inner.has(file));
  }

  /** Simulates loading a file and its libraries, breadth first. A name or SONAME that is loaded is not sought again. */
  load(top: LinkedFile): Load {
    const queue = [{ file: top, path: top.path, inherited: [] as string[] }];
    const files = new Set<FileRecord>([top]);
    const names = new Set([top.linking.soname]);
    const found: string[] = [];
    const unfound: Load['unfound'] = [];
    for (const { file, path, inherited } of queue) {
      const { needed, runPath, isRpath } = file.linking;
      const own = (runPath ?? []).flatMap((entry) => this.folderOf(entry, path) ?? []);
      const rpath = isRpath ? [...own, ...inherited] : inherited;
      for (const name of needed.filter((each) => !names.has(each))) {
        const library = this.search(name, runPath && !isRpath ? own : rpath, top);
        if (!library) {
          unfound.push({ file, name });
          continue;
        }
        found.push(name);
        names.add(name).add(library.file?.linking?.soname);
        if (!isLinked(library.file) || files.has(library.file)) continue;
        files.add(library.file);
        queue.push({ file: library.file, path: library.path, inherited: rpath });
      }
    }
    const unresolvedIn = ({ file }: { file: LinkedFile }): Load['unresolved'] =>
      this.importsOf(file).flatMap((symbol) => {
        const definers = this.definers()(symbol, top);
        return definers[0] && !definers.some((each) => files.has(each)) ? { file, symbol, definer: definers[0] } : [];
      });
    return { files, found, unfound, unresolved: queue.flatMap(unresolvedIn) };
  }

  /** Whether the file's package is installed at the root of a file system, so that absolute paths can be followed. */
  isRooted(path: string): boolean {
    return containersOf(path).some((each) => /\.(deb|rpm)$/.test(each) || this.files.get(each)?.form === 'image');
  }

  private search(name: string, folders: string[], user: FileRecord): Library | undefined {
    const libraries = this.named(name, user).filter(({ isSoname }) => !isSoname);
    const byFolder = groupBy(libraries, ({ path }) => posix.dirname(innerPath(path)));
    const system = this.isRooted(user.path) ? [...byFolder.keys()].filter((each) => SYSTEM_FOLDER.test(each)) : [];
    return [...folders, ...system].flatMap((folder) => byFolder.get(folder) ?? [])[0];
  }

  /** Resolves a run path entry of the file at `path`, such as `$ORIGIN/../lib`, to a folder, following links. */
  private folderOf(entry: string, path: string): string | undefined {
    const fromOrigin = /^\$(?:ORIGIN\b|\{ORIGIN\})(.*)/s.exec(entry)?.[1];
    if (fromOrigin === undefined && !(entry.startsWith('/') && this.isRooted(path))) return undefined;
    const folder = fromOrigin === undefined ? `.${entry}` : posix.dirname(innerPath(path)) + fromOrigin;
    const prefix = path.slice(0, -innerPath(path).length);
    return folder.split('/').reduce((outer, name) => {
      const next = posix.join(outer, name);
      const to = this.links.get(prefix + next);
      return to === undefined ? next : innerPath(`${to}/`).slice(0, -1) || '.';
    }, '.');
  }

  /** Fills in the file that a link leads to, which may be in another package. Undefined for a link to nothing. */
  private followed(library: Library, user: FileRecord): Library | undefined {
    if (library.file) return library;
    const to = this.links.get(library.path);
    if (to === undefined) return containerOf(library.path) === undefined ? undefined : library;
    const file = this.files.get(to) ?? this.byInnerPath.find(innerPath(to), user)[0];
    return file && { ...library, file };
  }
}

/**
 * Looks up the files or libraries that a given file can see: those in its package, and in one other package that has a
 * match. A package with its own copy of that file, such as the wheel for another Python, is passed over.
 */
class Index<T extends { path: string }> {
  private readonly byKey = new Map<string, Map<string | undefined, T[]>>();
  /** Cached matches from other packages. Copies of a file share them, which keeps a scan of many wheels linear. */
  private readonly elsewhere = new Map<string, T[]>();

  constructor(private readonly contents: Map<string | undefined, Set<string>>) {}

  add(key: string, item: T): void {
    const byPackage = entryOf(this.byKey, key, () => new Map<string | undefined, T[]>());
    addTo(byPackage, containerOf(item.path), item);
  }

  find(key: string, user: FileRecord): T[] {
    const byPackage = this.byKey.get(key);
    const own = byPackage?.get(containerOf(user.path));
    if (!byPackage || (own && byPackage.size === 1)) return own ?? [];
    const identity = identityOf(user);
    const others = entryOf(this.elsewhere, `${identity} ${key}`, () => {
      for (const [container, items] of byPackage) if (!this.contents.get(container)?.has(identity)) return items;
      return [];
    });
    return [...(own ?? []), ...others];
  }
}

/** Returns a key that is the same for the copies of a file in several packages. */
const identityOf = perObject((file: FileRecord) => `${stemOf(file.path)} ${hasGpuCode(file)}`);

/** Puts a DLL's name in lower case, since Windows ignores case. */
function exactName(name: string): string {
  return /\.(dll|pyd)$/i.test(name) ? name.toLowerCase() : name;
}
