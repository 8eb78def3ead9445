// AOTriton's packs of Triton kernels, from which PyTorch runs flash and memory-efficient attention.
import { hidesCode } from '../../analysis/damage.js';
import { keyOfPlace, type Layout } from '../../analysis/layout.js';
import type { Claim, Store, Traits } from '../../analysis/store.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { withoutTags } from '../../targets/tags.js';
import { groupBy } from '../../util/collections.js';
import { containerOf } from '../../util/paths.js';

const FOLDER = /(?<=^|\/)aotriton\.images(?=\/)|(?=(?:^|\/)amd-gfx)/;

const traits: Traits = {
  isFolder: true,
  demand: 'kept',
  isCompiled: false,
  codeName: 'AOTriton kernels',
  howToBuild: ({ brief }) => `Build AOTriton for ${brief} (\`AOTRITON_TARGET_ARCH\`), and package all its packs`,
  effect: (gpu) =>
    `PyTorch falls back to slower attention on ${gpu}, or fails at the first call if AOTriton was built for it.`,
};

export const aotriton: Store = (files, layout) => {
  const packs = files.filter(
    (file) =>
      file.pack ||
      file.skipped === 'aotriton' ||
      (file.path.includes('aotriton.images/') && hidesCode(file) && file.kind !== 'package'),
  );
  const folders = groupBy(packs, ({ path }) => keyOfPlace(layout.placeOf(folderOf(path))));
  return [...folders.values()].map((members) => claimOf(members, layout));
};

function claimOf(packs: FileRecord[], layout: Layout): Claim {
  const targets = packs.flatMap(({ pack = [] }) => pack.filter(({ size }) => size > 0).map(({ target }) => target));
  const path = folderOf(packs[0]!.path);
  const isUninspected = packs.some(({ skipped }) => skipped === 'aotriton');
  const unreadable = isUninspected || packs.some((file) => hidesCode(file) || layout.isInDamagedPackage(file.path));
  return {
    path,
    traits,
    files: packs,
    units: [{ ...layout.units.of([], [], targets), unreadable }],
    state: isUninspected ? 'uninspected' : undefined,
    pieces: packs.flatMap((file) =>
      (file.pack ?? []).flatMap(({ target, size }) =>
        size > 0 ? { role: withoutTags(file.path.slice(path.length)), target, file } : [],
      ),
    ),
    sort: (file) => ({ group: /\/flash\/(\w+)/.exec(file.path)?.[1] }),
  };
}

/** Returns a pack's path up to `aotriton.images`, else the folder above `amd-gfx…`, else the pack's own folder. */
function folderOf(path: string): string {
  const match = FOLDER.exec(path);
  if (match) return path.slice(0, match.index + match[0].length) || './';
  const outer = path.includes('.zip!/') ? containerOf(path)! : path;
  return outer.slice(0, Math.max(0, outer.lastIndexOf('/'))).replace(/!$/, '!/') || './';
}
