import { posix } from 'node:path';
import type { Layout } from '../../analysis/layout.js';
import type { FileRecord } from '../../inventory/inventory.js';
import { baseName } from '../../util/paths.js';

const PLACEHOLDER = '@GFXARCH@';

/** Where a split library looks for its archives. */
export interface Search {
  /** Whether an archive lies where the library looks. */
  isInPlace(archive: FileRecord): boolean;
  /** Whether an archive has a name that the library looks for, wherever it lies. */
  isNamed(archive: FileRecord): boolean;
  /** Whether the loader would try an archive's name. It fills the placeholder with a target, and never with a family. */
  isOpened(archive: FileRecord): boolean;
}

export function searchOf({ path, kpack }: FileRecord, layout: Layout): Search {
  // The older scheme names a manifest, which lies beside its archives and may give them any name.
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

/** Returns the text that stands for the placeholder in `path`, if the path fits the pattern. */
function fill(pattern: string, path: string): string | undefined {
  const [start = '', ...rest] = pattern.split(PLACEHOLDER);
  if (rest.length === 0) return path === pattern ? '' : undefined;
  const end = rest.at(-1)!;
  const fits = path.startsWith(start) && path.slice(start.length).endsWith(end);
  return fits ? path.slice(start.length, path.length - end.length) : undefined;
}
