// The kernel folders of rocBLAS, hipBLASLt and hipSPARSELt, which their loaders read through indexes.
import { isSingleTarget } from '../../analysis/damage.js';
import type { Layout } from '../../analysis/layout.js';
import type { Claim, StorePiece, Store, Traits } from '../../analysis/store.js';
import { loadableImages, loadsAs, type Unit } from '../../analysis/unit.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { serves } from '../../targets/serves.js';
import { processorOf, vendorOf } from '../../targets/target.js';
import { groupBy, memoised } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import { quote } from '../../util/words.js';
import { defectsOf, effectOf } from './defects.js';
import { type FolderFile, findFolders, type Folder } from './folder.js';
import { Trace } from './loader.js';
import { basesOf, gpusToFollow, GpuView } from './view.js';

export const tensile: Store = (files, layout) => {
  const free = new Set(files);
  const folders = findFolders(files, layout);
  // Files go first to the folders that they lie in, and only then to folders that link to them.
  const lying = folders.map((folder) =>
    take(
      folder.entries.filter(({ path, file }) => path === file?.path),
      free,
    ),
  );
  return folders.map((folder, index) => claimOf(folder, [...lying[index]!, ...take(folder.entries, free)], layout));
};

/** Removes a folder's files from `free` and returns them. A multi-target file that is not Tensile's is left there. */
function take(entries: FolderFile[], free: Set<FileRecord>): FileRecord[] {
  return entries.flatMap(({ file, place }) => {
    const isForeign =
      file?.bundles.length && !isSingleTarget(file) && !/^(Tensile|Kernels|extop|hipblaslt)/.test(place.name);
    return file && !isForeign && free.delete(file) ? [file] : [];
  });
}

function claimOf(folder: Folder, files: FileRecord[], layout: Layout): Claim {
  const own = groupBy(
    folder.entries.filter(({ target }) => target),
    ({ target }) => processorOf(target!),
  );
  const unit = unitOf(own, files, layout);
  const tracesOf = memoised((gpu: string): Trace[] =>
    basesOf(folder, own.get(processorOf(gpu)) ?? [], gpu).map(
      ([directory, home]) => new Trace(folder, new GpuView(directory, home, gpu, folder.library !== 'rocBLAS')),
    ),
  );
  const follow = (listed?: readonly string[]): Trace[] => gpusToFollow(unit.targets, own, listed).flatMap(tracesOf);
  const targetOf = new Map(folder.entries.map(({ file, target }) => [file, target]));
  return {
    path: folder.path,
    loadedBy: folder.library,
    places: folder.places,
    traits: traitsOf(folder),
    files,
    units: [unit],
    vendors: ['amd'],
    pieces: gpusToFollow(unit.targets, own).flatMap((gpu) => piecesOf(tracesOf(gpu), gpu, folder)),
    follow: (listed) =>
      defectsOf(
        follow(listed).flatMap(({ troubles }) => troubles),
        folder,
        layout,
        listed !== undefined,
      ),
    through: (gpu) =>
      tracesOf(gpu).some(({ isFallbackOnly }) => isFallbackOnly) ? 'fallback kernels only' : undefined,
    sort: (file) => ({ target: targetOf.get(file), group: groupOf(baseName(file.path)) }),
    unreached() {
      const traces = follow();
      if (traces.some(({ troubles }) => troubles.some(({ role }) => role === 'master' || role === 'shard'))) return [];
      const opened = new Set(traces.flatMap((each) => [...each.opened].map(({ file }) => file)));
      return files.filter((file) => !opened.has(file) && baseName(file.path).startsWith('TensileLibrary'));
    },
  };
}

function traitsOf({ library, layout }: Folder): Traits {
  return {
    isFolder: true,
    demand: 'listed',
    isCompiled: false,
    codeName: 'Tensile kernels',
    howToBuild: ({ first, brief }) =>
      `Build ${library} for ${brief}, and package its master index, ${quote(`Kernels.so-000-${processorOf(first)}.hsaco`)} and the rest of its files`,
    effect: (gpu) => `${layout === 'merged' ? 'Matrix multiplications fail' : effectOf('master', library)} on ${gpu}.`,
  };
}

/** Makes a Tensile folder's single unit. It serves each GPU that a file is named after, even if others are missing. */
function unitOf(own: Map<string, FolderFile[]>, files: FileRecord[], layout: Layout): Unit {
  const targets = [...own].flatMap(([processor, entries]) => {
    // The `Kernels.so` files decide which xnack modes are served. Assembly kernels have no suffix, and run in any.
    const helpers = entries
      .filter(({ place }) => place.name.startsWith('Kernels.so'))
      .flatMap(({ file }) => file?.bundles.flatMap(loadableImages).map(loadsAs) ?? []);
    const modes = [...helpers, ...entries.map(({ target }) => target!).filter((target) => target.includes(':'))];
    const served = modes.filter((target) => processorOf(target) === processor);
    return served.length > 0 ? served : [processor];
  });
  const bundles = files.flatMap((file) => file.bundles);
  const unit = layout.units.of(bundles, [], targets);
  return {
    ...unit,
    images: bundles.flatMap(loadableImages),
    serves: (gpu) => own.has(processorOf(gpu)) && serves(unit.targets, gpu),
    needs: (gpu) => vendorOf(gpu) === 'amd',
    unreadable: files.some(({ path }) => layout.isInDamagedPackage(path)),
    isUniform: false,
    isFolder: true,
  };
}

function piecesOf(traces: Trace[], target: string, { library }: Folder): StorePiece[] {
  return traces
    .flatMap(({ optionalFiles }) => optionalFiles)
    .flatMap(({ role, entry: { file } }) =>
      file ? [{ role, target, file, effect: `${effectOf(role, library)}.` }] : [],
    );
}

/** Returns the group of a Tensile file for the size map: `Experimental`, or a problem type such as `Type_HH`. */
function groupOf(name: string): string | undefined {
  return name.includes('Experimental') ? 'Experimental' : /Type_[A-Z\d]+(_HPA)?/.exec(name)?.[0];
}
