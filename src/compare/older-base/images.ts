// 1.0.0 judged each layer of a container image by itself, under paths such as `image.tar!/blobs/sha256/…!/opt/a.so`.
import type { FileRecord } from '../../inventory/inventory.js';
import { groupBy } from '../../util/collections.js';
import { containersOf } from '../../util/paths.js';
import { pairByPath } from '../pair-paths.js';

const LAYER = /^(?:.*?\/)?(?:blobs\/\w+\/[\da-f]+|[\da-f]{64}\/layer\.tar|[\da-f]{64}\.tar)(?:!\/|$)/;

/** Makes of those layers the file system that the head's image can be compared with. Their order is not known. */
export function withImagesFlattened(base: FileRecord[], head: FileRecord[]): FileRecord[] {
  const images = head.filter(({ form }) => form === 'image');
  const layered = base.filter(({ path }) => LAYER.test(path));
  if (images.length === 0 || layered.length === 0) return base;

  const imageOf = ({ path }: FileRecord): FileRecord | undefined =>
    images.find((image) => path.startsWith(`${image.path}!/`));
  const current = head
    .filter(imageOf)
    .map((file) => ({ path: file.path.slice(`${imageOf(file)!.path}!/`.length), file }));
  const versions = groupBy(layered, ({ path }) => path.replace(LAYER, ''));
  const layers = versions.get('') ?? [];
  versions.delete('');
  const old = [...versions].map(([path, [file]]) => ({ path, file: file! }));

  const successors = pairByPath(current, old);
  const kept = [...successors].map(([{ file }, { path }]) => {
    // Of several versions, the last is taken to be the one that the head has.
    const all = versions.get(path)!;
    const last = all.length === 1 ? all[0]! : (all.find(({ size }) => size === file.size) ?? file);
    return { ...last, path: file.path, faults: file.unread ? undefined : last.faults };
  });
  const matched = new Set(successors.values());
  const whiteouts = [...versions.keys()].filter((path) => /(^|\/)\.wh\./.test(path));
  const mayBeDeleted = deletionsBy([
    ...whiteouts,
    ...layers.flatMap(({ otherMembers = [] }) => otherMembers.map(([name]) => name)),
  ]);
  const gone = old.filter(
    (each) => images.length === 1 && !matched.has(each) && !whiteouts.includes(each.path) && !mayBeDeleted(each.path),
  );

  const wrappers = new Set(layered.flatMap(({ path }) => containersOf(path)));
  const wrapper = images.length === 1 ? base.find(({ path }) => wrappers.has(path) && !LAYER.test(path)) : undefined;
  return [
    ...base.filter(({ path }) => !LAYER.test(path) && !wrappers.has(path)),
    ...images.map((image) => ({ ...image, size: wrapper?.size ?? image.size })),
    ...kept,
    ...gone.map(({ path, file }) => ({ ...file, path: `${images[0]!.path}!/${path}` })),
  ];
}

/** Whether one of these members is a whiteout for a path or a folder above it, or stands in its place. */
function deletionsBy(names: string[]): (path: string) => boolean {
  const covered = new Set(
    names.map((name) => name.replace(/\/?\.wh\.\.wh\.\.opq$/, '').replace(/(?<=^|\/)\.wh\.(?=[^/]*$)/, '')),
  );
  return (path) => {
    const parts = path.split('!/')[0]!.split('/');
    return covered.has('') || parts.some((_, depth) => covered.has(parts.slice(0, depth + 1).join('/')));
  };
}
