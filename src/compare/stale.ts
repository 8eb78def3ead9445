// Finds stale files, such as last week's wheel beside the new one. Base would be compared with the stale file instead.
import { outermostOf } from '../analysis/build.js';
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { stableNames } from '../inventory/kernel-names.js';
import { groupBy, once } from '../util/collections.js';
import { baseName, outerPath } from '../util/paths.js';
import { variantOf, withoutVersions } from '../util/versions.js';
import { newestFirst } from './pair-paths.js';

/** Returns the head's packages and libraries that are left over from base and now sit beside a newer version. */
export function staleFiles(base: Inventory, head: Inventory): FileRecord[] {
  // Files are matched by name alone, since base's report may be of a folder with another name.
  const onBase = groupBy(outermostOf(base.files), ({ path, kind }) => productOf(baseName(path), kind));
  const contents = once(() => groupBy(head.files, ({ path }) => outerPath(path)));
  const kernelsIn = ({ path }: FileRecord): string[] =>
    contents()
      .get(path)!
      .flatMap(({ bundles }) => bundles.flatMap(stableNames));
  // Whether two files share a kernel, as versions do and `part-1.zip` and `part-2.zip` do not. A CPU build passes too.
  const mayBeVersionOf = (old: FileRecord, fresh: FileRecord): boolean => {
    const [before, after] = [new Set(kernelsIn(old)), kernelsIn(fresh)];
    return before.size === 0 || after.length === 0 || after.some((name) => before.has(name));
  };

  return [...groupBy(outermostOf(head.files), ({ path, kind }) => productOf(path, kind)).values()].flatMap((files) => {
    const versions = newestFirst(files);
    const newest = versions[0]!;
    const oldNames = new Set(
      onBase.get(productOf(baseName(newest.path), newest.kind))?.map(({ path }) => baseName(path)),
    );
    const old = versions.filter(({ path }) => oldNames.has(baseName(path)));
    const fresh = versions.filter(({ path }) => !oldNames.has(baseName(path)));
    // A library is stale only if the added version is the newest. An older one is added to support old programs.
    if (newest.kind !== 'package' && newest !== fresh[0]) return [];
    const surplus = Math.min(fresh.length, Math.max(0, files.length - oldNames.size));
    return old.slice(0, surplus).filter((file, index) => mayBeVersionOf(file, fresh[index]!));
  });
}

/** Returns a package's or library's path without its version, so that all its versions give the same text. */
function productOf(path: string, kind: FileRecord['kind']): string {
  return kind === 'package' ? `${withoutVersions(path)} ${variantOf(path)}` : path.replace(/(?<=\.so)(\.\d+)+$/, '');
}
