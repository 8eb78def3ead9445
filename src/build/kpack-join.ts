import { posix } from 'node:path';
import { distinct, groupBy } from '../util/collections.js';
import type { Bundle } from '../inventory/code.js';
import type { FileRecord } from '../inventory/inventory.js';
import { baseName } from '../util/paths.js';
import { targetInName } from '../targets/target.js';
import { type Component, type Unit, unitOf } from './units.js';

interface Entry {
  archive: FileRecord;
  bundle: Bundle;
}

/**
 * Joins each split library to the archives that its marker names. They are often in another package, so an archive
 * that does not lie where any library looks is matched by its file name. What is left forms components of its own.
 */
export function joinKpack(files: FileRecord[]): Component[] {
  const archives = files.filter(({ kind }) => kind === 'kpack');
  const entries = groupBy(
    archives.flatMap((archive) => archive.bundles.map((bundle): Entry => ({ archive, bundle }))),
    ({ bundle }) => bundle.owner?.library ?? '',
  );
  const unread = files.filter(
    ({ kind, path, faults, bundles }) =>
      faults && bundles.length === 0 && (kind === 'kpack' || path.endsWith('.kpack')),
  );
  const hosts = files
    .filter(({ kpack }) => kpack)
    .map((file) => ({ file, own: entries.get(file.kpack!.library) ?? [], ...searchOf(file) }));
  const inPlace = new Set(hosts.flatMap(({ own, isInPlace }) => own.filter(({ archive }) => isInPlace(archive))));

  const joined = new Set<Entry>();
  const components = hosts.map(({ file, own, isInPlace, isNamed }): Component => {
    const found = own.filter((entry) => isInPlace(entry.archive) || (!inPlace.has(entry) && isNamed(entry.archive)));
    for (const entry of found) joined.add(entry);
    const damaged = unread.filter(isNamed);
    const external = found.length === 0 && damaged.length === 0;
    const units = external ? [] : unitsOf(found, file.kpack!.indexes, damaged);
    return { path: file.path, kind: 'kpack', files: [file, ...archivesOf(found), ...damaged], units, external };
  });

  for (const [library, all] of entries) {
    const left = all.filter((entry) => !joined.has(entry));
    if (left.length === 0) continue;
    const indexes = distinct(left.map(({ bundle }) => bundle.owner?.index ?? 0)).sort((a, b) => a - b);
    const path = hosts.some(({ file }) => file.path === library) ? `${left[0]!.archive.path}!/${library}` : library;
    components.push({ path, kind: 'kpack', files: archivesOf(left), units: unitsOf(left, indexes, unread) });
  }
  return components;
}

function searchOf({ path, kpack }: FileRecord): Record<'isInPlace' | 'isNamed', (archive: FileRecord) => boolean> {
  // The older scheme names a manifest, which lies beside its archives.
  const patterns = kpack!.searchPaths.map((each) => each.replaceAll('\\', '/').replace(/[^/]*\.kpm$/, '@GFXARCH@'));
  const places = patterns.map((pattern) => posix.join(posix.dirname(path), pattern));
  return {
    isInPlace: (archive) => places.some((place) => fits(place, archive.path)),
    isNamed: (archive) => patterns.some((pattern) => fits(baseName(pattern), baseName(archive.path))),
  };
}

function fits(pattern: string, path: string): boolean {
  const [start = '', ...rest] = pattern.split('@GFXARCH@');
  return rest.length === 0
    ? path === pattern
    : path.startsWith(start) && path.slice(start.length).endsWith(rest.at(-1)!);
}

/** A damaged archive has a finding of its own, so the target in its name is not also called missing. */
function unitsOf(entries: Entry[], indexes: number[], unread: FileRecord[]): Unit[] {
  const byIndex = groupBy(entries, ({ bundle }) => bundle.owner?.index ?? 0);
  return indexes.map((index) => {
    const own = byIndex.get(index) ?? [];
    const damaged = [...unread, ...archivesOf(own.filter(({ bundle }) => bundle.unreadable))];
    const named = damaged.map(({ path }) => targetInName(baseName(path)));
    const unit = unitOf(
      own.map(({ bundle }) => bundle),
      undefined,
      named.filter((target) => target !== undefined),
    );
    return { ...unit, wrapperIndex: index, unreadable: named.includes(undefined) };
  });
}

function archivesOf(entries: Entry[]): FileRecord[] {
  return distinct(entries.map(({ archive }) => archive));
}
