// Finds MIOpen's and rocFFT's kernel databases. A kernel that they lack is compiled at first use, which is only slow.
import { folderPath, keyOfPlace, type Layout } from '../../analysis/layout.js';
import type { Claim, Store, Traits } from '../../analysis/store.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { PROCESSORS } from '../../targets/processors.js';
import { groupBy } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';

const traitsOf = (library: string): Traits => ({
  isFolder: true,
  demand: 'none',
  isCompiled: false,
  codeName: `${library}'s kernel database`,
  howToBuild: ({ brief }) => `Ship a database for ${brief} if there is one`,
  effect: (gpu) => `${library} compiles its kernels at first use on ${gpu}.`,
});

export const database: Store = (files, layout) => {
  const real = files.filter(({ placeholder }) => !placeholder);
  const miopen = groupBy(
    real.filter(({ database: kind, skipped }) => kind === 'miopen' || skipped === 'miopen'),
    ({ path }) => keyOfPlace({ ...layout.placeOf(path), name: '' }),
  );
  return [
    ...[...miopen.values()].map((databases) => miopenClaim(databases, layout)),
    // Each rocFFT database is a component by itself, because one file holds the kernels for all GPUs.
    ...real
      .filter((file) => file.database === 'rocfft')
      .map((file): Claim => ({ path: file.path, traits: traitsOf('rocFFT'), own: file, files: [file], units: [] })),
  ];
};

function miopenClaim(files: FileRecord[], layout: Layout): Claim {
  const targets = files.flatMap((file) => targetOf(file) ?? []);
  return {
    path: folderPath(layout.placeOf(files[0]!.path)),
    traits: traitsOf('MIOpen'),
    files,
    units: [layout.units.of([], [], targets)],
    pieces: files.map((file) => ({
      role: baseName(file.path).replace(/\.kdb.*/, ''),
      target: targetOf(file),
      file,
      effect: 'MIOpen compiles those kernels at first use, which is slow.',
    })),
    sort: (file) => ({ target: targetOf(file) }),
  };
}

/** Returns the processor in a database's name. The count of compute units may follow it directly, as in `gfx90a68`. */
function targetOf({ path }: FileRecord): string | undefined {
  const name = baseName(path);
  return [name.slice(0, 7), name.slice(0, 6)].find((start) => PROCESSORS.has(start));
}
