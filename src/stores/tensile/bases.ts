// Chooses the GPUs and modes for which a Tensile folder is checked, and the directory that the loader uses for each.
import { serves } from '../../targets/serves.js';
import { formatTarget, parseTarget, processorOf } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import type { Directory, FolderFile, Folder } from './folder.js';

/**
 * Returns the GPUs to check: the listed ones, or else all that have files. `xnack+` is added where some files have it.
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
 * Returns the directories that the loader would use for a GPU, each with one of that GPU's files placed in it.
 * A subfolder for the GPU replaces the flat folder. A subfolder for an early revision, such as `gfx1250v0`, is checked too.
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
