// Finds folders of code objects and cubins, each file for one GPU, which a program loads by file name.
import { hidesCode, isAtFault, isLoose, namedTarget } from '../../analysis/damage.js';
import { folderPath, type Layout, type Place } from '../../analysis/layout.js';
import type { Claim, Store, Traits } from '../../analysis/store.js';
import { loadableImages, type Unit } from '../../analysis/unit.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { isTagFolder, withoutTags } from '../../targets/tags.js';
import { distinct, groupBy } from '../../util/collections.js';

const traits: Traits = {
  isFolder: true,
  demand: 'listed',
  isCompiled: false,
  howToBuild: ({ brief }) => `Generate and package this folder's files for ${brief}`,
  effect: (gpu) => `Kernels from this folder will not load on ${gpu}.`,
};

/** Matches the hash that names a folder in Triton's cache: base 32 today, and earlier hexadecimal or base 64. */
const CACHE_KEY = /^([A-Z2-7]{52}|[\da-f]{32}|[\da-f]{64}|(?=.*[A-Z].*[A-Z])(?=.*[a-z])[\w-]{42}[AEIMQUYcgkosw048])$/;

export const folder: Store = (files, layout) => {
  const placed = files
    .filter((file) => isLoose(file) || (file.bundles.length === 0 && hidesCode(file) && namedTarget(file)))
    .map((file) => ({ file, place: layout.placeOf(file.path) }));
  return [...groupBy(placed, ({ place }) => [place.root, ...folded(place)].join('/')).values()]
    .filter((members) => members.some(({ file }) => file.bundles.length > 0))
    .map((members): Claim => {
      const { place } = members[0]!;
      const own = members.map(({ file }) => file);
      const unit = folderUnit(own, layout);
      unit.unreadable ||= own.some(({ path }) => layout.isInDamagedPackage(path));
      return {
        path: folderPath({ container: place.container, folders: folded(place) }),
        places: distinct(members.map((each) => folderPath({ ...each.place, folders: folded(each.place) }))),
        traits,
        files: own,
        units: [unit],
        pieces: members.map(({ file, place }) => ({ role: roleOf(place), target: targetOf(file), file })),
        sort: (file) => ({ target: targetOf(file) }),
      };
    });
};

/** Makes one unit of a folder's files. A faulty file counts for the target in its name, to avoid a second finding. */
export function folderUnit(files: FileRecord[], { units }: Layout): Unit {
  const atFault = files.filter(isAtFault);
  const bundles = files.flatMap((file) => file.bundles);
  const images = bundles
    .flatMap(loadableImages)
    .filter(({ fileType, kernelCount }) => fileType !== 'cubin' || kernelCount !== 0);
  const vouched = atFault.flatMap((file) => namedTarget(file) ?? []);
  const unreadable = atFault.some(
    (file) => !namedTarget(file) && (hidesCode(file) || file.bundles.some((bundle) => bundle.unreadable)),
  );
  return { ...units.of(bundles, images, vouched), unreadable, isUniform: false, isFolder: true };
}

/** Returns the folder of a file's component: its path, cut before any folder named after a target or a Triton hash. */
function folded({ folders }: Place): string[] {
  const end = folders.findIndex((name) => isTagFolder(name) || CACHE_KEY.test(name));
  return end < 0 ? folders : folders.slice(0, end);
}

function roleOf(place: Place): string {
  return withoutTags([...place.folders.slice(folded(place).length + 1), place.name].join('/'));
}

function targetOf(file: FileRecord): string | undefined {
  return file.bundles[0]?.images[0]?.target ?? namedTarget(file);
}
