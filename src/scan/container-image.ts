import { checkLimit, corrupt } from '../bytes/format-error.js';
import { faultOf } from '../formats/format.js';
import { isImageIndexName, mayBeLayer } from '../formats/packages/image-parts.js';
import type { Fault, FileRecord } from '../inventory/inventory.js';
import { groupBy, sum } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import { uniqueNamer } from '../util/unique-names.js';
import { quote } from '../util/words.js';
import type { TreeEntry, FileEntry } from './entries.js';
import { finalFileSystem } from './file-tree.js';
import { type ImageManifest, imagesIn, type ImageLayout, verifyBlob } from './manifests.js';

/** What lies beside the layers and is known to belong to the image. */
const BOOKKEEPING = /^(repositories|blobs\/.*|(sha256:)?[\da-f]{64}(\.json|\/.*)?)$/;

interface ContainerImage {
  members: TreeEntry[];
  fault?: Fault;
  unread?: string;
}

/** Images may share layers and manifests, so each use counts against the limits again. */
type ImageUsage = Record<'members' | 'manifests', number>;

/**
 * Replaces the parts of each container image among `entries` by one package, which holds its final file system.
 * An image at the root of a package becomes that package, whose record is `holder`.
 */
export function foldImages(
  entries: TreeEntry[],
  holder?: FileRecord,
  isExcluded?: (name: string) => boolean,
): TreeEntry[] {
  if (!entries.some((entry) => entry.type === 'file' && entry.manifest)) return entries;
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const usage: ImageUsage = { members: 0, manifests: 0 };
  const images = new Map<string, ContainerImage>();
  /** For each part of an image, the folder that the image is in. */
  const prefixOf = new Map<TreeEntry, string>();

  for (const prefix of new Set(entries.filter(isImageIndex).map(({ name }) => name.slice(0, -baseName(name).length)))) {
    const used: TreeEntry[] = [];
    const layout: ImageLayout = (path) => {
      const entry = byName.get(prefix + path);
      if (entry) used.push(entry);
      const file = entry?.type === 'link' && entry.to !== undefined ? byName.get(entry.to) : entry;
      if (file?.type !== 'file') return undefined;
      checkLimit('manifests', (usage.manifests += file.manifest?.length ?? 0));
      return file;
    };
    const image = readImage(layout, usage, (path) => isExcluded?.(prefix + path) ?? false);
    if (!image) continue;
    images.set(prefix, image);
    for (const entry of used) prefixOf.set(entry, prefix);
  }
  if (images.size === 0) return entries;

  const byImage = groupBy(
    entries,
    (entry) =>
      prefixOf.get(entry) ??
      prefixesOf(entry.name).find((prefix) => images.has(prefix) && isPart(entry.name.slice(prefix.length))),
  );
  const folded = [...images].flatMap(([prefix, image]): TreeEntry[] => {
    if (prefix === '' && holder) return membersOf(image, holder);
    const name = prefix.slice(0, -1) || '.';
    const size = sum(byImage.get(prefix) ?? [], (part) => (part.type === 'file' ? part.size : 0));
    const record: FileRecord = { path: name, size, kind: 'package', bundles: [] };
    return [{ type: 'file', name, size, record, members: membersOf(image, record) }];
  });
  return folded.concat(byImage.get(undefined) ?? []);
}

/** Marks the record as this image's. */
function membersOf({ members, fault, unread }: ContainerImage, record: FileRecord): TreeEntry[] {
  record.form = 'image';
  if (unread) record.unread = unread;
  // Damage to the tar around the image explains whatever is amiss in it.
  if (fault) record.faults ??= [fault];
  // An image may hold the layout of another.
  return foldImages(members);
}

function isImageIndex(entry: TreeEntry): boolean {
  return entry.type !== 'folder' && isImageIndexName(entry.name);
}

function isPart(path: string): boolean {
  return BOOKKEEPING.test(path) || mayBeLayer(path) || (isImageIndexName(path) && !path.includes('/'));
}

/** The folders around a name, each with its slash. */
function prefixesOf(name: string): string[] {
  return ['', ...[...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index + 1))];
}

/** Undefined if the layout holds no image. */
function readImage(
  layout: ImageLayout,
  usage: ImageUsage,
  isExcluded: (path: string) => boolean,
): ContainerImage | undefined {
  const image: ContainerImage = { members: [] };
  try {
    const manifests = imagesIn(layout);
    if (manifests.length === 0) return undefined;
    const folders = folderNames(manifests);
    for (const [index, { layers }] of manifests.entries()) {
      const contents: TreeEntry[][] = [];
      for (const { path, isForeign } of layers) {
        const layer = layout(path);
        if (layer) verifyLayer(layer, path);
        else if (isForeign) image.unread = 'a container image with a layer that is kept elsewhere';
        else if (!isExcluded(path)) throw corrupt(`its layer ${quote(path)} is missing`);

        const [fault] = layer?.record?.faults ?? [];
        if (fault) return { members: [], fault: blameLayer(fault, path) };
        contents.push(layer?.members ?? []);
        checkLimit('members', (usage.members += countOf(contents.at(-1)!)));
      }
      for (const entry of finalFileSystem(contents)) image.members.push(inFolder(entry, folders[index]!));
    }
    return image;
  } catch (error) {
    // Without one of its layers, nothing is known of what an image holds.
    return { members: [], fault: faultOf(error, 'corrupt-file', 'The container image') };
  }
}

function verifyLayer(layer: FileEntry, path: string): void {
  verifyBlob(layer);
  if (!layer.members && !layer.record?.faults) throw corrupt(`its layer ${quote(path)} is no tar archive`);
}

function blameLayer(fault: Fault, path: string): Fault {
  return { ...fault, message: fault.message.replace('The file', () => `Its layer ${quote(path)}`) };
}

function countOf(entries: TreeEntry[]): number {
  return sum(entries, (entry) => 1 + (entry.type === 'file' && entry.members ? countOf(entry.members) : 0));
}

/** Several images are told apart by their tags, or else by their platforms. A lone image needs no folder. */
function folderNames(images: ImageManifest[]): string[] {
  if (images.length === 1) return [''];
  const tags = images.map(({ tag }) => tag);
  const platforms = images.map(({ platform }) => platform);
  const labels =
    [tags, platforms].find((each) => new Set(each.filter(Boolean)).size === images.length) ??
    images.map(({ tag, platform }) => [tag, platform].filter(Boolean).join('-'));
  const claim = uniqueNamer();
  return labels.map((label) => `${claim(label?.slice(-255).replace(/[^\w.:@+-]|^\./g, '_') || 'image')}/`);
}

function inFolder(entry: TreeEntry, folder: string): TreeEntry {
  const name = folder + entry.name;
  if (entry.type !== 'link' || entry.to === undefined) return { ...entry, name };
  return { ...entry, name, to: (folder + entry.to).replace(/\/$/, '') };
}
