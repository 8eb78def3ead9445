import { checkLimit } from '../bytes/format-error.js';
import type { Entry, FileEntry, LinkEntry } from './entries.js';

export type Folder = Map<string, Node>;
export type Node = Folder | FileEntry | LinkEntry;

/** Where a path leads. There may be nothing there. */
export interface Place {
  parts: string[];
  node: Node | undefined;
}

/** The parts of link targets that one path may lead through. More is taken for a loop. */
const MAX_DETOUR = 512;

/** Members as they would lie if they were unpacked. It is only in memory. */
export class FileTree {
  readonly root: Folder = new Map();
  private folderCount = 0;

  /** A whole file system has nothing above its root, and a package has. */
  constructor(private readonly isWhole: boolean) {}

  /** Follows every link on the way. Undefined for a path that loops or leaves the tree. */
  find(path: string): Place | undefined {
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
  put(path: string, entry: Entry): void {
    const parts = path.split('/').filter((part) => part !== '' && part !== '.');
    const name = parts.pop();
    if (name === undefined || name === '..') return;
    const folder = this.makeFolders(this.find(parts.join('/'))?.parts ?? parts);
    if (entry.type === 'folder') this.makeFolders([name], folder);
    else folder.set(name, entry);
  }

  /** Every file and link, with its path. */
  *leaves(): Generator<[path: string, node: FileEntry | LinkEntry]> {
    const folders: [string, Folder][] = [['', this.root]];
    for (let next; (next = folders.pop());) {
      const [prefix, folder] = next;
      for (const [name, node] of folder) {
        if (node instanceof Map) folders.push([`${prefix}${name}/`, node]);
        else yield [prefix + name, node];
      }
    }
  }

  private makeFolders(parts: string[], folder = this.root): Folder {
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
export function resolveLinks(entries: readonly Entry[]): void {
  const links = entries.filter((entry) => entry.type === 'link');
  if (links.length === 0) return;
  const tree = new FileTree(false);
  // Some archives name a file and then a hard link to itself.
  for (const entry of [...links, ...entries.filter(({ type }) => type === 'file')]) tree.put(entry.name, entry);
  for (const link of links) {
    const { parts, node } = tree.find(link.name) ?? {};
    link.to = node && !(node instanceof Map) ? node.name : parts?.join('/');
  }
}
