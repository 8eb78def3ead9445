// What only the way in which a file was reached can tell.
import { PLACEHOLDER_WORDS } from '../formats/passed-over.js';
import type { FileRecord } from '../inventory/inventory.js';
import { isTagFolder, tagOf } from '../targets/tags.js';
import { targetInName } from '../targets/target.js';
import { baseName, containersOf, innerPath } from '../util/paths.js';
import type { Found } from './discover.js';

export function noteHowReached(record: FileRecord, foundAt: Map<string, Found>): void {
  const { path, kind, placeholder, filler } = record;
  const found = foundAt.get(containersOf(path).at(-1) ?? path);
  if (kind === 'device' && !record.pack) {
    const target = folderTargetOf(path.slice(found?.input.length));
    if (target) record.folderTarget = target;
  }
  // Whoever names a file expects a build output, where a folder may hold anything.
  if (placeholder && foundAt.get(path)?.inFolder === false && record.skipped === 'misnamed') {
    const message = `The file is damaged: ${filler ? `it holds ${filler}` : PLACEHOLDER_WORDS[placeholder]}.`;
    record.faults = [{ rule: 'corrupt-file', message }];
  }
}

/** The processor for which the nearest folder is named. A file whose own name gives one goes by that. */
function folderTargetOf(path: string): string | undefined {
  // The folders around a package say nothing of its members, but a file that is compressed by itself lies in them.
  const inside = path.replace(/\.(gz|xz|zstd?|bz2)!\/[^/]*$/, (end, _, at: number) =>
    path.slice(0, at).endsWith(baseName(end)) ? '' : end,
  );
  const names = innerPath(inside).split('/');
  const folder = tagOf(names.pop()!) ? undefined : names.findLast(isTagFolder);
  const [, sm] = /^sm_?(\d+[af]?)$/.exec(folder ?? '') ?? [];
  return sm ? `sm_${sm}` : targetInName(folder ?? '');
}
