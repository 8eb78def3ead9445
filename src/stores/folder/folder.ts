// Code objects and cubins for one GPU each, which a program loads from a folder by their names.
import { hidesCode, isAtFault, isSingleTarget, namedTarget } from '../../build/damage.js';
import { folderPath, type Layout, type Place } from '../../build/layout.js';
import type { Claim, Store, Traits } from '../../build/store.js';
import type { Unit } from '../../build/unit.js';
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

export const folder: Store = {
  claim(files, layout) {
    const placed = files
      .filter((file) => isSingleTarget(file) || (file.bundles.length === 0 && hidesCode(file) && namedTarget(file)))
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
  },
};

/** A damaged or misnamed file has a finding of its own, so its name's target is not also called missing. */
export function folderUnit(files: FileRecord[], { units }: Layout): Unit {
  const atFault = files.filter(isAtFault);
  const bundles = files.flatMap((file) => file.bundles);
  const vouched = atFault.flatMap((file) => namedTarget(file) ?? []);
  const unreadable = atFault.some(
    (file) => !namedTarget(file) && (hidesCode(file) || file.bundles.some((bundle) => bundle.unreadable)),
  );
  return { ...units.of(bundles, undefined, vouched), unreadable, isUniform: false, isFolder: true };
}

/** A subfolder that is named after a target is folded into its parent, with all that is below it. */
function folded({ folders }: Place): string[] {
  const end = folders.findIndex(isTagFolder);
  return end < 0 ? folders : folders.slice(0, end);
}

function roleOf(place: Place): string {
  return withoutTags([...place.folders.slice(folded(place).length + 1), place.name].join('/'));
}

function targetOf(file: FileRecord): string | undefined {
  return file.bundles[0]?.images[0]?.target ?? namedTarget(file);
}
