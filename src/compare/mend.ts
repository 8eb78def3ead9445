// Replaces the damaged files of a base with those of an earlier build. What a damaged file held is unknown, so a
// loss in it would not be seen.
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { byText } from '../util/collections.js';
import { outermostIn } from '../util/paths.js';
import { pairFiles } from './pair-files.js';

/** Whether a file could not be read whole, or is empty where a binary was expected. */
export function isDamaged({ faults, placeholder }: FileRecord): boolean {
  return Boolean(faults?.length) || placeholder !== undefined;
}

/** Replaces each damaged file of `build` with its intact version in `earlier`. Also returns the replaced paths. */
export function mend(
  build: Inventory,
  earlier: Inventory,
  isWanted: (path: string) => boolean = () => true,
): { mended: Inventory; paths: string[] } {
  const damaged = build.files.filter((file) => isDamaged(file) && isWanted(file.path));
  if (damaged.length === 0) return { mended: build, paths: [] };
  const pairs = pairFiles(build, earlier);
  // Maps the path of each replacement file in `earlier` to the path of the damaged file in `build`.
  const moves = new Map<string, string>();
  const replaced = new Set<string>();
  for (const file of damaged) {
    const whole = pairs.next(file);
    if (!whole || isDamaged(whole) || whole.skipped === 'misnamed' || outermostIn(replaced, file.path)) continue;
    moves.set(whole.path, file.path);
    replaced.add(file.path);
  }

  const moved = (path: string): string | undefined => {
    const from = outermostIn(moves, path);
    return from && moves.get(from)! + path.slice(from.length);
  };
  const graft = <T extends { path: string }>(own: T[] = [], others: T[] = []): T[] =>
    [
      ...own.filter(({ path }) => !outermostIn(replaced, path)),
      ...others.flatMap((each) => (moved(each.path) ? { ...each, path: moved(each.path)! } : [])),
    ].sort((a, b) => byText(a.path, b.path));
  const links = earlier.links?.map(({ path, to }) => ({ path, to: to && (moved(to) ?? to) }));
  return {
    mended: {
      ...build,
      files: graft(build.files, earlier.files),
      links: graft(build.links, links),
    },
    paths: [...replaced],
  };
}

/**
 * Returns base with each damaged file replaced from the first earlier build (`standIns`) that has it intact.
 * A file that is damaged in the head too stays as it is, or old damage would count as a new loss.
 */
export function mendBase(base: Inventory, standIns: Inventory[], head: Inventory): Inventory {
  if (standIns.length === 0) return base;
  const stillDamaged = new Set([...pairFiles(base, head)].filter(([, to]) => isDamaged(to)).map(([from]) => from.path));
  return standIns.reduce((whole, earlier) => mend(whole, earlier, (path) => !stillDamaged.has(path)).mended, base);
}
