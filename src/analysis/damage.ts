import type { FileRecord } from '../inventory/inventory.js';
import type { FaultRule } from '../names/rules.js';
import { isFor } from '../targets/serves.js';
import { processorOf, targetInName, vendorOf } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { baseName } from '../util/paths.js';

export function hidesCode({ faults }: FileRecord): boolean {
  return faults?.some(({ rule }) => isHiding(rule)) ?? false;
}

/** Whether a fault of this rule may hide targets. A wrong totalSize and a damaged image leave every target known. */
export function isHiding(rule: FaultRule): boolean {
  return rule !== 'total-size' && rule !== 'corrupt-image';
}

/** Describes a file that should have been a binary, such as `empty` or `a Git LFS pointer`. */
export function placeholderIn({ size, placeholder, filler, unread }: FileRecord): string {
  if (placeholder === 'lfs') return 'a Git LFS pointer';
  return size === 0 ? 'empty' : (filler ?? unread ?? 'not recognisable');
}

/** Whether the file is a loose code object or bundle with code for one processor. */
export function isSingleTarget({ kind, bundles }: FileRecord): boolean {
  if (kind !== 'device' || bundles.length === 0) return false;
  return distinct(bundles.flatMap(({ images }) => images.map(({ target }) => processorOf(target)))).length <= 1;
}

/** Returns the target that a code object or index is named for, by its folder or its own name. Loaders go by that. */
export function namedTarget({ path, kind, folderTarget }: FileRecord): string | undefined {
  return folderTarget ?? (kind === 'index' || /\.(co|hsaco)$/.test(path) ? targetInName(baseName(path)) : undefined);
}

/** Returns the target that a file's code is really for, if the file is named for a different GPU. */
export function misnamedAs(file: FileRecord): string | undefined {
  const named = namedTarget(file);
  const image = file.bundles[0]?.images[0];
  // Code that contradicts its bundle entry's label is skipped, since another check reports that.
  const held = image?.compiledFor ? undefined : image?.target;
  return named && held && isSingleTarget(file) && vendorOf(held) && !isFor(held, named) ? held : undefined;
}

/** Whether a code object file is damaged, misnamed or mislabelled, and so already has a finding. */
export function isAtFault(file: FileRecord): boolean {
  return (
    hidesCode(file) ||
    misnamedAs(file) !== undefined ||
    file.bundles.some(({ unreadable, images }) => unreadable || images.some(({ compiledFor }) => compiledFor))
  );
}

/** Whether the file was not read and may ship GPU code. Objects beside their library and CMake's probes do not ship. */
export function mayHideCode({ skipped, unread, foreignCode, placeholder }: FileRecord): boolean {
  return (
    (unread ?? foreignCode) !== undefined ||
    (skipped !== undefined && !placeholder && !['loose-object', 'compiler-probe', 'special'].includes(skipped))
  );
}

/** Whether the file belongs in a folder of code objects. A kpack archive that no library uses counts as such a file. */
export function isLoose(file: FileRecord): boolean {
  return isSingleTarget(file) || (file.kind === 'kpack' && file.bundles.length > 0);
}
