// For which GPUs and modes a Tensile folder is followed, and from which directory.
import { serves } from '../../targets/serves.js';
import { formatTarget, parseTarget, processorOf } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import type { Directory, FolderFile, Folder } from './folder.js';

/**
 * A bare processor stands for its usual mode, and for `xnack+` too where some of its files have that.
 * `own` has the files of each processor, and `served` the targets that the folder offers.
 */
export function gpusToFollow(served: string[], own: Map<string, FolderFile[]>, listed?: readonly string[]): string[] {
  const present = [...own.keys()].flatMap((processor) =>
    serves(served, processor) ? processor : served.filter((target) => processorOf(target) === processor),
  );
  return distinct(
    (listed ?? present).flatMap((gpu) => {
      const target = parseTarget(gpu);
      if (target?.vendor !== 'amd' || !own.has(target.processor)) return [];
      const hasOtherMode = own.get(target.processor)!.some((entry) => entry.target!.includes('xnack+'));
      return hasOtherMode && !target.xnack ? [gpu, formatTarget({ ...target, xnack: '+' })] : [gpu];
    }),
  );
}

/**
 * The directories that a loader would take for a GPU, each with a file of that GPU's as if it lay there.
 * A subfolder for the GPU replaces the flat folder altogether. One for an early revision is a base of its own.
 */
export function basesOf({ directories }: Folder, own: FolderFile[], gpu: string): [Directory, FolderFile][] {
  const processor = processorOf(gpu);
  const preferred = [`${processor}-xnack${gpu.includes('xnack+') ? '+' : '-'}`, processor, undefined];
  const homeIn = ({ entries }: Directory): FolderFile | undefined =>
    own.find((entry) => entries.get(entry.place.name)?.includes(entry));

  return [...groupBy(directories, ({ tree }) => tree).values()].flatMap((tree) => {
    const home = tree.map(homeIn).find(Boolean);
    if (!home) return [];
    const flat: Directory = { tree: tree[0]!.tree, entries: new Map() };
    const chosen = preferred.map((name) => tree.find(({ subfolder }) => subfolder === name)).find(Boolean) ?? flat;
    const revisions = tree.filter(({ subfolder }) => subfolder?.startsWith(`${processor}v`));
    const bases = homeIn(chosen) || revisions.length === 0 ? [chosen, ...revisions] : revisions;
    return bases.map((base): [Directory, FolderFile] => [base, homeIn(base) ?? movedTo(base, home)]);
  });
}

function movedTo({ tree, subfolder = '' }: Directory, entry: FolderFile): FolderFile {
  return { ...entry, place: { ...entry.place, folders: [...tree.split('/'), subfolder].filter(Boolean) } };
}
