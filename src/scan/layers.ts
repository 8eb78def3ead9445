// A layer's members replace what the layers below have at their paths (OCI image-spec, layer.md).
// The member `.wh.NAME` deletes NAME from the layers below, and `.wh..wh..opq` all that they have in its folder.
import { baseName } from '../util/paths.js';
import type { TreeEntry, FileEntry } from './entries.js';
import { FileTree } from './file-tree.js';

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
