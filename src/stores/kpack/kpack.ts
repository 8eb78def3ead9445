// A library whose GPU code rocm-kpack has moved into archives, one for each GPU.
import type { Layout } from '../../analysis/layout.js';
import type { Claim, Store, Traits } from '../../analysis/store.js';
import { loadableImages, type Unit } from '../../analysis/unit.js';
import type { Bundle } from '../../inventory/code.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { SPIRV, targetInName } from '../../targets/target.js';
import { distinct, groupBy } from '../../util/collections.js';
import { baseName } from '../../util/paths.js';
import { outOfReach, partialOverlays, searchOf } from './search.js';

interface ArchivedUnit {
  archive: FileRecord;
  bundle: Bundle;
}

const traits: Traits = {
  isFolder: false,
  demand: 'listed',
  isCompiled: false,
  howToBuild: ({ brief }) => `Scan the kpack archive for ${brief} too, or build it`,
};

/** Matches kpack entries that are named like code objects, as hipDNN's are. They belong to no split library. */
const CODE_OBJECT = /\.(co|hsaco|cubin|bin|o)$/;

/**
 * Joins each library with its kpack archives. They are often in another package, so an archive outside every
 * library's search path is matched by its file name. Archives without a library form components of their own.
 */
export const kpack: Store = (files, layout) => {
  const entries = groupBy(
    files
      .filter(
        ({ kind, bundles }) =>
          kind === 'kpack' && !bundles.every(({ owner }) => CODE_OBJECT.test(owner?.library ?? '')),
      )
      .flatMap((archive) => archive.bundles.map((bundle): ArchivedUnit => ({ archive, bundle }))),
    ({ bundle }) => bundle.owner?.library ?? '',
  );
  const unread = files.filter(
    ({ kind, path, faults, bundles }) =>
      faults && bundles.length === 0 && (kind === 'kpack' || path.endsWith('.kpack')),
  );
  const hosts = files
    .filter((file) => file.kpack)
    .map((file) => ({ file, own: entries.get(file.kpack!.library) ?? [], search: searchOf(file, layout) }));
  const inPlace = new Set(hosts.flatMap(({ own, search }) => own.filter(({ archive }) => search.isInPlace(archive))));

  const joined = new Set<ArchivedUnit>();
  const claims = hosts.map(({ file, own, search }): Claim => {
    const found = own.filter(
      (entry) => search.isInPlace(entry.archive) || (!inPlace.has(entry) && search.isNamed(entry.archive)),
    );
    for (const entry of found) joined.add(entry);
    const damaged = unread.filter((archive) => search.isNamed(archive));
    const claim: Claim = { path: file.path, traits, own: file, files: [file], units: [], vendors: ['amd'] };
    if (found.length === 0 && damaged.length === 0) return { ...claim, state: 'elsewhere' };
    const archives = archivesOf(found);
    const sharedFiles = [...archives, ...damaged];
    return {
      ...claim,
      files: [file, ...sharedFiles],
      sharedFiles,
      units: unitsOf(found, file.kpack!.indexes, damaged, layout),
      follow: () => [...outOfReach(file, archives, search, layout), ...partialOverlays(file, archives)],
    };
  });

  for (const [library, all] of entries) {
    const left = all.filter((entry) => !joined.has(entry));
    if (left.length === 0) continue;
    const indexes = distinct(left.map(indexOf)).sort((a, b) => a - b);
    const path = hosts.some(({ file }) => file.path === library) ? `${left[0]!.archive.path}!/${library}` : library;
    const sharedFiles = archivesOf(left);
    const units = unitsOf(left, indexes, unread, layout);
    claims.push({ path, traits, files: sharedFiles, sharedFiles, units, vendors: ['amd'] });
  }
  return claims;
};

/** Makes a library's units from its archives. A damaged archive counts for its target, to avoid a second finding. */
function unitsOf(entries: ArchivedUnit[], indexes: number[], unread: FileRecord[], { units }: Layout): Unit[] {
  const byIndex = groupBy(entries, indexOf);
  // An entry that the library never asks for gets a unit too, because its size counts.
  return distinct([...indexes, ...byIndex.keys()]).map((index) => {
    const own = byIndex.get(index) ?? [];
    const damaged = [...unread, ...archivesOf(own.filter(({ bundle }) => bundle.unreadable))];
    const named = damaged.map(({ path }) => targetInName(baseName(path)));
    const bundles = own.map(({ bundle }) => bundle);
    // Images that cannot load are left out: SPIR-V, and those for a target that the archive does not list.
    const images = bundles.flatMap(loadableImages).filter(({ target, unlisted }) => !unlisted && target !== SPIRV);
    const unit = units.of(
      bundles,
      images,
      named.flatMap((target) => target ?? []),
    );
    const isAsked = indexes.includes(index);
    return {
      ...unit,
      needs: (target) => isAsked && (images.length === 0 ? target.startsWith('gfx') : unit.needs(target)),
      unreadable: named.includes(undefined),
      isUniform: true,
      place: `wrapper ${index}`,
    };
  });
}

function indexOf({ bundle }: ArchivedUnit): number {
  return bundle.owner?.index ?? 0;
}

function archivesOf(entries: ArchivedUnit[]): FileRecord[] {
  return distinct(entries.map(({ archive }) => archive));
}
