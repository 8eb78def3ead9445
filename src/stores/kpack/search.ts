// A model of how the kpack loader looks for a library's archives, and the findings for archives that it would miss.
import { posix } from 'node:path';
import type { Layout } from '../../analysis/layout.js';
import type { Defect } from '../../analysis/store.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { processorOf, targetInName } from '../../targets/target.js';
import { baseName } from '../../util/paths.js';
import { formatCount, listOf, plural, quote } from '../../util/words.js';

const PLACEHOLDER = '@GFXARCH@';

/** Where a split library looks for its archives. */
export interface KpackSearch {
  /** Whether an archive lies where the library looks. */
  isInPlace(archive: FileRecord): boolean;
  /** Whether an archive has a name that the library looks for, wherever it lies. */
  isNamed(archive: FileRecord): boolean;
  /** Whether the loader would try an archive's name. It fills `@GFXARCH@` with a target, never with a GPU family. */
  isOpened(archive: FileRecord): boolean;
}

export function searchOf({ path, kpack }: FileRecord, layout: Layout): KpackSearch {
  // Older libraries name a `.kpm` manifest instead. It lies beside the archives, and may give them any name.
  const hasManifest = kpack!.searchPaths.some((each) => each.endsWith('.kpm'));
  const patterns = kpack!.searchPaths.map((each) => each.replaceAll('\\', '/').replace(/[^/]*\.kpm$/, PLACEHOLDER));
  const { root, folders } = layout.placeOf(path);
  const places = patterns.map((pattern) =>
    pattern.startsWith('/') ? pattern.slice(1) : posix.join(...folders, pattern),
  );
  const fillsOf = (archive: FileRecord): string[] =>
    patterns.flatMap((pattern) => fill(baseName(pattern), baseName(archive.path)) ?? []);
  return {
    isInPlace(archive) {
      const place = layout.placeOf(archive.path);
      const inside = [...place.folders, place.name].join('/');
      return place.root === root && places.some((each) => fill(each, inside) !== undefined);
    },
    isNamed: (archive) => fillsOf(archive).length > 0,
    isOpened: (archive) =>
      hasManifest || fillsOf(archive).some((text) => /^(gfx[\da-f]+(-\d)?(-generic|-strict)?(:\w+[+-])*)?$/.test(text)),
  };
}

/** Returns the part of `path` that fills `@GFXARCH@` in `pattern`, or undefined if the path does not fit. */
function fill(pattern: string, path: string): string | undefined {
  const [start = '', ...rest] = pattern.split(PLACEHOLDER);
  if (rest.length === 0) return path === pattern ? '' : undefined;
  const end = rest.at(-1)!;
  const fits = path.startsWith(start) && path.slice(start.length).endsWith(end);
  return fits ? path.slice(start.length, path.length - end.length) : undefined;
}

/** Reports the archives that hold a library's code, but lie where the loader does not look. */
export function outOfReach(host: FileRecord, archives: FileRecord[], search: KpackSearch, layout: Layout): Defect[] {
  const containerOf = ({ path }: FileRecord): string | undefined => layout.placeOf(path).container;
  const linked = new Set(layout.links.filter(({ path }) => search.isInPlace({ ...host, path })).map(({ to }) => to));
  // The place of an archive in another package is not judged, since that package may be installed anywhere.
  const astray = archives.filter(
    (archive) =>
      !search.isOpened(archive) ||
      (containerOf(archive) === containerOf(host) && !search.isInPlace(archive) && !linked.has(archive.path)),
  );
  if (astray.length === 0) return [];
  const [places, paths] = [host.kpack!.searchPaths, astray.map(({ path }) => path)].map((all) =>
    listOf(all.map(quote), 3),
  );
  return [
    {
      rule: 'runtime-hazard',
      cause: 'kpack-path',
      path: host.path,
      items: astray.map(({ path }) => `kpack-path ${baseName(path)}`),
      describe: () => ({
        message: `The library will not find its kpack archives, so none of its kernels will launch. It looks for ${places}, with the GPU's target filled in, and the code is in ${paths}.`,
        help: 'Install the archives at that place and under that name, or split the library again with the right search path.',
      }),
    },
  ];
}

/** Reports an incomplete archive for a mode such as `gfx90a:xnack+`, which hides the archive for plain `gfx90a`. */
export function partialOverlays(host: FileRecord, archives: FileRecord[]): Defect[] {
  const { library, indexes } = host.kpack!;
  const targetOf = ({ path }: FileRecord): string => targetInName(baseName(path)) ?? '';
  return archives.flatMap((archive): Defect[] => {
    const target = targetOf(archive);
    if (!target.includes(':') || !archives.some((other) => targetOf(other) === processorOf(target))) return [];
    const held = new Set(archive.bundles.flatMap(({ owner }) => (owner?.library === library ? owner.index : [])));
    const count = indexes.filter((index) => held.has(index)).length;
    if (count === indexes.length) return [];
    return [
      {
        rule: 'runtime-hazard',
        cause: 'kpack-overlay',
        path: host.path,
        target,
        items: [`kpack-overlay ${target}`],
        describe: (gpus) => ({
          message: `${quote(baseName(archive.path))} holds only ${formatCount(count)} of the library's ${plural(indexes.length, 'source file')}. Loaders from before August 2026 stop at that archive, so the other kernels will not launch on ${gpus.products}${target.includes('xnack+') ? '' : ' in that mode'}.`,
          help: 'Build every source file for the same xnack modes, or require a newer runtime.',
        }),
      },
    ];
  });
}
