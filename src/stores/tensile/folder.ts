import { folderPath, type Layout, type Place } from '../../analysis/layout.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { TENSILE_LIBRARIES } from '../../inventory/store-files.js';
import { isTagFolder, withoutTags } from '../../targets/tags.js';
import { targetInName } from '../../targets/target.js';
import { addTo, distinct, entryOf, groupBy } from '../../util/collections.js';

/** An entry of a Tensile folder: a file, or a symlink to one. */
export interface FolderFile {
  path: string;
  place: Place;
  /** The scanned file. It is absent if the entry is a link to an excluded path. */
  file?: FileRecord;
  /** The target in its name, if it is one of Tensile's own files. */
  target?: string;
}

/** A directory from which Tensile may load its files: the main folder, or a subfolder for one GPU. */
export interface Directory {
  /** The path of the main Tensile folder. It is the same for that folder's per-GPU subfolders. */
  tree: string;
  /** The directory's name, if it is the subfolder for one GPU. */
  subfolder?: string;
  /** The files by name. Several packages may each have a file of one name. */
  entries: Map<string, FolderFile[]>;
}

/** A Tensile folder with its subfolders, and its parts in other packages. */
export interface Folder {
  path: string;
  /** The folder's path in each package or directory tree that holds GPU-specific files of it. */
  places: string[];
  library: (typeof TENSILE_LIBRARIES)[number];
  /** How Tensile's indexes are split, judged by the file names. It is used to name an index that is missing. */
  layout: 'lazy' | 'separate' | 'merged';
  indexEnding: string;
  directories: Directory[];
  entries: FolderFile[];
  /** Whether all the files are in per-GPU packages, so that the files that GPUs share may be in another package. */
  isPartial: boolean;
}

const INDEX = /^(Tensile|hipblaslt|hipsparselt)\w*Library.*\.(dat|yaml)(\.\w+)?$/;
const CODE = /^(TensileLibrary|Kernels\.so-|extop_|hipblasltTransform).*\.(co|hsaco)$/;

/** Finds the folders that hold a Tensile index, or that hold Tensile's code objects in or just below `library`. */
export function findFolders(files: FileRecord[], layout: Layout): Folder[] {
  const links = layout.links.flatMap(({ path, to }) => {
    const file = to === undefined ? undefined : (layout.fileAt(to) ?? unreadMember(to, layout));
    return file || (to !== undefined && layout.isExcluded(to)) ? [{ path, file }] : [];
  });
  const entries = [...files.map((file) => ({ path: file.path, file })), ...links]
    .filter(({ path }) => /\.(co|hsaco|dat|yaml)(\.\w+)?$/.test(path))
    .filter(({ file }) => file?.kind !== 'package')
    .map(({ path, file }): FolderFile => {
      const place = layout.placeOf(path);
      const isOwn = INDEX.test(place.name) || CODE.test(place.name);
      return { path, place, file, target: isOwn ? targetInName(place.name) : undefined };
    });
  const isTensileFile = ({ place: { name, folders } }: FolderFile): boolean =>
    INDEX.test(name) || (CODE.test(name) && folders.slice(-2).includes('library'));
  // Folders whose paths differ only by a GPU's name, such as one build for each GPU family, count as one.
  const groups = groupBy(entries, ({ place }) => `${place.root}/${withoutTags(`${treeOf(place).join('/')}/`)}`);
  return lendSharedFiles(withoutLinkTargets([...groups.values()].filter((group) => group.some(isTensileFile))), layout)
    .filter((group) => !group.every(isStrayYaml))
    .map((group) => folderOf(group, layout));
}

/** Whether a file is a YAML index with no target. A folder of only these is a build's leftover, and never loaded. */
function isStrayYaml({ place, target }: FolderFile): boolean {
  return !target && /\.yaml(\.\w+)?$/.test(place.name);
}

/** Makes a record for an unread file that is the target of a link named like an index. The scan goes by file name. */
function unreadMember(path: string, layout: Layout): FileRecord | undefined {
  const size = layout.sizeOfOtherMember(path);
  const tensile = size === 0 ? { damage: 'it is empty' } : { unfollowed: 'it is a link to a file of another name' };
  return size === undefined ? undefined : { path, size, kind: 'index', bundles: [], tensile };
}

/** Drops each folder that only holds the files behind another folder's symlinks, as no loader opens it directly. */
function withoutLinkTargets(groups: FolderFile[][]): FolderFile[][] {
  const linkers = new Map(
    groups.flatMap((group) => group.filter(({ path, file }) => path !== file?.path).map(({ file }) => [file, group])),
  );
  const isLinkedTo = (group: FolderFile[]): boolean =>
    group.every(({ path, file }) => path === file?.path && (linkers.get(file) ?? group) !== group);
  return groups.filter((group) => treeOf(group[0]!.place).at(-1) === 'library' || !isLinkedTo(group));
}

/** Merges a package's GPU-independent Tensile files into the matching folder of each per-GPU package. */
function lendSharedFiles(groups: FolderFile[][], layout: Layout): FolderFile[][] {
  const inside = ([first]: FolderFile[]): string => treeOf(first!.place).join('/');
  const isShared = (group: FolderFile[]): boolean =>
    group.every(({ target, place }) => !target && place.container !== undefined);
  const lent = new Set<FolderFile[]>();
  const joined = groups.map((group) => {
    const lenders =
      isShared(group) || !isInPerGpuPackages(group, layout)
        ? []
        : groups.filter((other) => isShared(other) && inside(other) === inside(group));
    for (const lender of lenders) lent.add(lender);
    const { root } = group[0]!.place;
    return [...group, ...lenders.flat().map((entry) => ({ ...entry, place: { ...entry.place, root } }))];
  });
  return joined.filter((_, index) => !lent.has(groups[index]!));
}

function folderOf(entries: FolderFile[], layout: Layout): Folder {
  const directories = new Map<string, Directory>();
  for (const entry of entries) {
    const { folders, name } = entry.place;
    const tree = treeOf(entry.place);
    const make = (): Directory => ({ tree: tree.join('/'), subfolder: folders[tree.length], entries: new Map() });
    addTo(entryOf(directories, folders.join('/'), make).entries, name, entry);
  }
  const { place } = entries.find(({ target }) => target) ?? entries[0]!;
  const names = entries.map((entry) => entry.place.name);
  const library = libraryOf(treeOf(place), names);
  const endings = library === 'rocBLAS' ? /^Tensile.*(\.dat|\.yaml)$/ : /^Tensile.*?(\.dat(\.zlib)?|\.yaml)$/;
  return {
    path: pathOfTree(place),
    places: distinct(entries.filter(({ target }) => target).map((entry) => pathOfTree(entry.place))),
    library,
    layout: layoutOf(names),
    indexEnding: names.map((name) => endings.exec(name)?.[1]).find(Boolean) ?? '.dat',
    directories: [...directories.values()],
    entries,
    isPartial: isInPerGpuPackages(entries, layout),
  };
}

/** Returns a file's folders without a last one such as `gfx942`. A GPU family's is dropped only under `library`. */
function treeOf({ folders }: Place): string[] {
  const name = folders.at(-1) ?? '';
  const isSubfolder =
    isTagFolder(name) && (folders.at(-2) === 'library' || /^gfx[\da-f]{3,4}(v\d|-strict|-xnack[+-])?$/.test(name));
  return isSubfolder ? folders.slice(0, -1) : folders;
}

function isInPerGpuPackages(entries: FolderFile[], layout: Layout): boolean {
  return distinct(entries.map(({ place }) => place.container)).every((container) => layout.isDevicePackage(container));
}

function pathOfTree(place: Place): string {
  return folderPath({ container: place.container, folders: treeOf(place) });
}

function layoutOf(names: string[]): Folder['layout'] {
  const has = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  if (has(/_lazy_|_Type_/)) return 'lazy';
  if (has(/^TensileLibrary_gfx\w+\.(dat|yaml)/)) return 'separate';
  return has(/^TensileLibrary_gfx\w+\.co$/) ? 'merged' : 'lazy';
}

/** Returns which library loads a folder, by its path or else by file names that rocBLAS's Tensile never writes. */
function libraryOf(folders: string[], names: string[]): Folder['library'] {
  for (const folder of folders.slice(-3).reverse()) {
    const library = TENSILE_LIBRARIES.find((name) => name.toLowerCase() === folder.toLowerCase());
    if (library) return library;
  }
  return names.some((name) => /^(TensileLite|hipblaslt|extop_)|\.zlib$/.test(name)) ? 'hipBLASLt' : 'rocBLAS';
}
