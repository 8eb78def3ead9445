import type { Layout } from '../../analysis/layout.js';
import type { Defect } from '../../analysis/store.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { processorOf, targetInName } from '../../targets/target.js';
import { baseName } from '../../util/paths.js';
import { formatCount, listOf, plural, quote } from '../../util/words.js';
import type { Search } from './search.js';

/** Reports the archives that hold a library's code, but from which the loader may not get it. */
export function hazardsOf(host: FileRecord, archives: FileRecord[], search: Search, layout: Layout): Defect[] {
  return [...outOfReach(host, archives, search, layout), ...partialOverlays(host, archives)];
}

function outOfReach(host: FileRecord, archives: FileRecord[], search: Search, layout: Layout): Defect[] {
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

/** Reports an incomplete archive for an xnack mode. The loader tries it before the one for the bare processor. */
function partialOverlays(host: FileRecord, archives: FileRecord[]): Defect[] {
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
