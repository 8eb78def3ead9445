import { checkLimit } from '../bytes/format-error.js';
import { addTo } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import type { FileEntry, LinkEntry, TreeEntry } from './entries.js';

export type TreeFolder = Map<string, Node>;
export type Node = TreeFolder | FileEntry | LinkEntry;

/** Where a path leads. There may be nothing there. */
export interface Destination {
  parts: string[];
  node: Node | undefined;
}

/** The parts of link targets that one path may lead through. More is taken for a loop. */
const MAX_DETOUR = 512;

/** Members as they would lie if they were unpacked. It is only in memory. */
export class FileTree {
  readonly root: TreeFolder = new Map();
  private folderCount = 0;

  /** A whole file system has nothing above its root, and a package has. */
  constructor(private readonly isWhole: boolean) {}

  /** Follows every link on the way. Undefined for a path that loops or leaves the tree. */
  find(path: string): Destination | undefined {
    const ahead = path.split('/').reverse();
    const parts: string[] = [];
    const nodes: (Node | undefined)[] = [this.root];
    for (let part, detour = 0; (part = ahead.pop()) !== undefined;) {
      if (part === '' || part === '.') continue;
      if (part === '..') {
        if (parts.pop() !== undefined) nodes.pop();
        else if (!this.isWhole) return undefined;
        continue;
      }
      const folder = nodes.at(-1);
      const node = folder instanceof Map ? folder.get(part) : undefined;
      if (!node || node instanceof Map || node.type === 'file') {
        parts.push(part);
        nodes.push(node);
        continue;
      }
      const target = node.target?.split('/');
      if (!node.target || !target || (detour += target.length) > MAX_DETOUR) return undefined;
      if (node.hard || target[0] === '') [parts.length, nodes.length] = [0, 1];
      ahead.push(...target.reverse());
    }
    return { parts, node: nodes.at(-1) };
  }

  /** Puts an entry in the place of what has its name, but two folders merge. */
  put(path: string, entry: TreeEntry): void {
    const parts = path.split('/').filter((part) => part !== '' && part !== '.');
    const name = parts.pop();
    if (name === undefined || name === '..') return;
    const folder = this.makeFolders(this.find(parts.join('/'))?.parts ?? parts);
    if (entry.type === 'folder') this.makeFolders([name], folder);
    else folder.set(name, entry);
  }

  /** Every file and link, with its path. */
  *leaves(): Generator<[path: string, node: FileEntry | LinkEntry]> {
    const folders: [string, TreeFolder][] = [['', this.root]];
    for (let next; (next = folders.pop());) {
      const [prefix, folder] = next;
      for (const [name, node] of folder) {
        if (node instanceof Map) folders.push([`${prefix}${name}/`, node]);
        else yield [prefix + name, node];
      }
    }
  }

  private makeFolders(parts: string[], folder = this.root): TreeFolder {
    for (const part of parts) {
      let next = folder.get(part);
      if (!(next instanceof Map)) {
        checkLimit('members', ++this.folderCount);
        folder.set(part, (next = new Map()));
      }
      folder = next;
    }
    return folder;
  }
}

/** Fills in where a package's links lead. What is not in the package may come from another, so it keeps its path. */
export function resolveLinks(entries: readonly TreeEntry[]): void {
  const links = entries.filter((entry) => entry.type === 'link');
  if (links.length === 0) return;
  // Only the links are put in a tree, which costs far more for each folder than the folder's name does.
  const tree = new FileTree(false);
  const files = entries.filter(({ type }) => type === 'file');
  const names = new Set(files.map(({ name }) => name));
  for (const link of links) if (!names.has(link.name)) tree.put(link.name, link);
  const placeOf = (name: string): string | undefined => tree.find(name)?.parts.join('/');
  const placed = new Map(files.map(({ name }) => [placeOf(name), name]));
  for (const link of links) {
    const place = placeOf(link.name);
    link.to = place && (placed.get(place) ?? place);
  }
}

/** Of two members with one path the last is installed. A hard link to the first keeps its content. */
export function withoutOverwritten(entries: TreeEntry[]): TreeEntry[] {
  const installed = new Map<string, TreeEntry>();
  const hardLinks = new Map<TreeEntry | undefined, LinkEntry[]>();
  for (const entry of entries) {
    const old = installed.get(entry.name);
    if (entry.type === 'link' && entry.hard) {
      const shared = installed.get(entry.target?.replace(/^(\.?\/)+/, '') ?? '');
      // Some archives name a file and then a hard link to itself.
      if (shared && shared === old) continue;
      addTo(hardLinks, shared, entry);
    }
    for (const link of old ? (hardLinks.get(old) ?? []) : [])
      if (installed.get(link.name) === link) installed.set(link.name, { ...old!, name: link.name });
    installed.set(entry.name, entry);
  }
  return [...installed.values()];
}

// A layer's members replace what the layers below have at their paths (OCI image-spec, layer.md).
// The member `.wh.NAME` deletes NAME from the layers below, and `.wh..wh..opq` all that they have in its folder.

const WHITEOUT = '.wh.';
const OPAQUE = '.wh..wh..opq';

/** The files and links that a container sees, given each layer's members with the lowest first. */
export function finalFileSystem(layers: readonly (readonly TreeEntry[])[]): TreeEntry[] {
  const tree = new FileTree(true);
  for (const layer of layers) apply(layer, tree);

  const leaves = [...tree.leaves()];
  // A file with hard links is listed under its own name, or if that is gone under the first of theirs.
  const homes = new Map<FileEntry, string>();
  for (const [path, node] of leaves)
    if (node.type === 'file' && (!homes.has(node) || path === node.name)) homes.set(node, path);

  return leaves.map(([name, node]): TreeEntry => {
    if (node.type === 'file' && homes.get(node) === name) return { ...node, name };
    const { parts, node: end } = tree.find(name) ?? {};
    return { type: 'link', name, to: end instanceof Map ? parts!.join('/') : homes.get(end as FileEntry) };
  });
}

function apply(layer: readonly TreeEntry[], tree: FileTree): void {
  const members = layer.filter(({ name }) => !`/${name}`.includes(`/${WHITEOUT}`));
  // A folder that replaces a link comes first, or a marker in it would act on what the link led to.
  for (const member of members) if (member.type === 'folder') tree.put(member.name, member);

  for (const { name } of layer) {
    const marker = baseName(name);
    const folder = marker.startsWith(WHITEOUT) ? tree.find(name.slice(0, -marker.length))?.node : undefined;
    if (!(folder instanceof Map)) continue;
    if (marker === OPAQUE) folder.clear();
    else folder.delete(marker.slice(WHITEOUT.length));
  }

  for (const member of members) {
    // A hard link keeps the content that its target has now, whatever becomes of that name.
    const shared = member.type === 'link' && member.hard ? tree.find(member.target ?? '')?.node : undefined;
    tree.put(member.name, shared && !(shared instanceof Map) ? shared : member);
  }
}
