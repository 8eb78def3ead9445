import { checkLimit, corrupt, unsupported } from '../bytes/format-error.js';
import { faultOf } from '../formats/format.js';
import { isImageIndexName, mayBeLayer } from '../formats/packages/image-parts.js';
import type { Fault, FileRecord } from '../inventory/inventory.js';
import { sum } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import { quote } from '../util/words.js';
import type { Entry, FileEntry } from './entries.js';
import { finalFileSystem } from './layers.js';
import { type ImageManifest, imagesIn, type Layout, verifyBlob } from './manifests.js';
import { UniqueNames } from './unique-names.js';

/** What lies beside the layers and is known to belong to the image. */
const BOOKKEEPING = /^(repositories|blobs\/.*|(sha256:)?[\da-f]{64}(\.json|\/.*)?)$/;

interface Image {
  members: Entry[];
  faults: Fault[];
  unread?: string;
}

/**
 * Replaces the parts of each container image among `entries` by one package, which holds its final file system.
 * An image at the root of a package becomes that package, whose record is `holder`.
 */
export function foldImages(entries: Entry[], holder?: FileRecord, isExcluded?: (name: string) => boolean): Entry[] {
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const layouts = new Map<string, { image: Image; parts: Entry[] }>();
  const listed = new Set<Entry>();

  for (const prefix of new Set(entries.filter(isImageIndex).map(({ name }) => name.slice(0, -baseName(name).length)))) {
    const used = new Set<Entry>();
    const layout: Layout = (path) => {
      let entry = byName.get(prefix + path);
      if (entry) used.add(entry);
      if (entry?.type === 'link') entry = entry.to === undefined ? undefined : byName.get(entry.to);
      return entry?.type === 'file' ? entry : undefined;
    };
    const image = readImage(layout, (path) => isExcluded?.(prefix + path) ?? false);
    if (!image) continue;
    layouts.set(prefix, { image, parts: [...used] });
    for (const entry of used) listed.add(entry);
  }
  if (layouts.size === 0) return entries;

  const rest: Entry[] = [];
  for (const entry of entries) {
    const prefix = prefixesOf(entry.name).find((each) => layouts.has(each) && isPart(entry.name.slice(each.length)));
    if (listed.has(entry)) continue;
    if (prefix === undefined) rest.push(entry);
    else layouts.get(prefix)!.parts.push(entry);
  }

  return [...layouts]
    .flatMap(([prefix, { image, parts }]): Entry[] => {
      const name = prefix.slice(0, -1) || '.';
      const size = sum(parts, (part) => (part.type === 'file' ? part.size : 0));
      const record: FileRecord = prefix === '' && holder ? holder : { path: name, size, kind: 'package', bundles: [] };
      record.form = 'image';
      if (image.unread) record.unread = image.unread;
      // Damage to the tar around the image explains whatever is amiss in it.
      if (image.faults.length > 0) record.faults ??= image.faults;
      return record === holder ? image.members : [{ type: 'file', name, size, record, members: image.members }];
    })
    .concat(rest);
}

function isImageIndex(entry: Entry): boolean {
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
function readImage(layout: Layout, isExcluded: (path: string) => boolean): Image | undefined {
  const image: Image = { members: [], faults: [] };
  const membersOf = ({ path, isForeign }: ImageManifest['layers'][number]): Entry[] => {
    const layer = layout(path);
    if (layer) return layerMembers(layer, path);
    if (isForeign) image.unread = 'a container image with a layer that is kept elsewhere';
    else if (!isExcluded(path)) throw corrupt(`its layer ${quote(path)} is missing`);
    return [];
  };
  try {
    const manifests = imagesIn(layout);
    if (manifests.length === 0) return undefined;
    const folders = folderNames(manifests);
    let applied = 0;
    for (const [index, { layers }] of manifests.entries()) {
      const members = layers.map(membersOf);
      checkLimit('members', (applied += sum(members, ({ length }) => length)));
      for (const entry of finalFileSystem(members)) image.members.push(inFolder(entry, folders[index]!));
    }
  } catch (error) {
    // Without one of its layers, nothing is known of what an image holds.
    image.faults.push(
      error instanceof LayerError ? error.fault : faultOf(error, 'corrupt-file', 'The container image'),
    );
  }
  return image;
}

class LayerError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

function layerMembers(layer: FileEntry, path: string): Entry[] {
  verifyBlob(layer);
  const [fault] = layer.record?.faults ?? [];
  if (fault)
    throw new LayerError({ ...fault, message: fault.message.replace('The file', () => `Its layer ${quote(path)}`) });
  if (layer.record?.kind !== 'package' || !layer.members)
    throw layer.digest
      ? unsupported(`a layer that is no tar archive, ${quote(path)}`)
      : corrupt(`its layer ${quote(path)} is no tar archive`);
  return layer.members;
}

/** Several images are told apart by their tags, or else by their platforms. A lone image needs no folder. */
function folderNames(images: ImageManifest[]): string[] {
  if (images.length === 1) return [''];
  const tags = images.map(({ tag }) => tag);
  const platforms = images.map(({ platform }) => platform);
  const labels =
    [tags, platforms].find((each) => new Set(each.filter(Boolean)).size === images.length) ??
    images.map(({ tag, platform }) => [tag, platform].filter(Boolean).join('-'));
  const names = new UniqueNames();
  return labels.map((label) => `${names.claim(label?.slice(-255).replace(/[^\w.:@+-]|^\./g, '_') || 'image')}/`);
}

function inFolder(entry: Entry, folder: string): Entry {
  const name = folder + entry.name;
  if (entry.type !== 'link' || entry.to === undefined) return { ...entry, name };
  return { ...entry, name, to: (folder + entry.to).replace(/\/$/, '') };
}
