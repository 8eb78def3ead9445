// Chooses the GPUs and modes for which a Tensile folder is checked, and the directory that the loader sees for each.
import { loadableImages, loadsAs } from '../../analysis/unit.js';
import type { Image } from '../../inventory/code.js';
import { serves } from '../../targets/serves.js';
import { formatTarget, parseTarget, processorOf } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import type { Directory, Folder, FolderFile } from './folder.js';

/** A Tensile directory as the loader sees it on one GPU in one mode. `home` is any file named after that GPU. */
export class GpuView {
  constructor(
    private readonly directory: Directory,
    readonly home: FolderFile,
    readonly gpu: string,
    readonly isLite: boolean,
  ) {}

  names(): string[] {
    return [...this.directory.entries.keys()];
  }

  /** Finds a file. If several packages have one of that name, the GPU's own package wins. */
  find(name: string): FolderFile | undefined {
    const entries = this.directory.entries.get(name);
    return entries?.find(({ place }) => place.container === this.home.place.container) ?? entries?.[0];
  }

  /** Finds an index by trying each extension in the loader's order. An undamaged `.dat` or `.dat.zlib` wins. */
  findIndex(stem: string): FolderFile | undefined {
    const endings = [...(this.isLite ? ['.dat.zlib'] : []), '.dat', '.yaml', '.dat.zst', '.dat.zstd', '.dat.gz'];
    const found = endings.flatMap((ending) => this.find(stem + ending) ?? []);
    return found.find(({ file, path }) => !file?.tensile?.damage && /\.dat(\.zlib)?$/.test(path)) ?? found[0];
  }

  /** Returns the images of a file that HIP would load on this GPU. */
  imagesFor({ file }: FolderFile): Image[] {
    return (file?.bundles ?? []).flatMap(loadableImages).filter((image) => serves([loadsAs(image)], this.gpu));
  }

  /** Returns the kernels that none of these code objects has, or undefined if the scan did not list kernels. */
  lacking(names: string[], holders: FolderFile[]): string[] | undefined {
    const held = new Set<string>();
    for (const entry of holders) {
      for (const image of this.imagesFor(entry)) {
        if (!image.kernels && image.kernelCount !== 0) return undefined;
        const { kernelNames } = entry.file!.bundles.find(({ images }) => images.includes(image))!;
        for (const name of image.kernels?.name ?? []) held.add(kernelNames![name]!);
      }
    }
    return names.filter((name) => !held.has(name));
  }
}

/**
 * Returns the GPUs to check: the listed ones, or else all that have files. `xnack+` is added where some files have it.
 * `own` maps each processor to the files named after it, and `served` lists the targets that the folder has code for.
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
 * Returns the directories that Tensile would load from on a GPU, each with a file named after that GPU. A subfolder for
 * the GPU replaces the main folder. One for an early revision, such as `gfx1250v0`, is checked too.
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
