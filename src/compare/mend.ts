// A damaged file is no baseline: what it held is unknown, so nothing in it could be seen to go.
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { byText } from '../util/collections.js';
import { containersOf } from '../util/paths.js';
import type { Diff } from './diff.js';
import { pairFiles } from './pair-files.js';

/** A file that could not be read whole, or that stands empty where a binary was to be expected. */
export function isDamaged({ faults, placeholder }: FileRecord): boolean {
  return Boolean(faults?.length) || placeholder !== undefined;
}

/** `build` with each damaged file that is wanted as `earlier` had it, if it was whole there. `paths` names those. */
export function mend(
  build: Inventory,
  earlier: Inventory,
  isWanted: (path: string) => boolean = () => true,
): { mended: Inventory; paths: string[] } {
  const damaged = build.files.filter((file) => isDamaged(file) && isWanted(file.path));
  const pairs = damaged.length > 0 ? pairFiles(build.files, earlier.files) : new Map<FileRecord, FileRecord>();
  // From a path in `earlier` to the one in `build`.
  const moves = new Map<string, string>();
  const replaced = new Set<string>();
  for (const file of damaged) {
    const whole = pairs.get(file);
    if (!whole || isDamaged(whole) || outermostIn(replaced, file.path)) continue;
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
      files: graft(build.files, earlier.files),
      links: graft(build.links, links),
      otherFiles: build.otherFiles,
    },
    paths: [...replaced],
  };
}

/**
 * The base of `diff`, mended from the first of `standIns` in which each file was whole. Undefined if nothing is mended.
 * A file that the head has damaged too stays as it is, or old damage would count as a new loss.
 */
export function mendedBase(base: Inventory, standIns: Inventory[], { head, paths }: Diff): Inventory | undefined {
  const damaged = new Set(head.inventory.files.filter(isDamaged).map(({ path }) => path));
  let whole: Inventory | undefined;
  for (const earlier of standIns) {
    const result = mend(whole ?? base, earlier, (path) => !damaged.has(paths.get(path) ?? path));
    if (result.paths.length > 0) whole = result.mended;
  }
  return whole;
}

/** The path itself, or that of a package around it. */
function outermostIn(paths: { has(path: string): boolean }, path: string): string | undefined {
  return [path, ...containersOf(path)].findLast((each) => paths.has(each));
}
