import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { mayBeBinary, PLACEHOLDER_WORDS } from '../formats/passed-over.js';
import type { FileRecord, Inventory } from '../inventory/inventory.js';
import { isTagFolder, tagOf } from '../targets/tags.js';
import { targetInName } from '../targets/target.js';
import { sum } from '../util/collections.js';
import { shortageOf, UserError } from '../util/errors.js';
import { pathMatcher } from '../util/globs.js';
import { baseName, containersOf, innerPath } from '../util/paths.js';
import { collect } from './collect.js';
import { foldImages } from './container-image.js';
import { discover, type Found, type Input } from './discover.js';
import { DiskReader } from './disk-reader.js';
import type { InspectOptions } from './options.js';
import { Pool } from './pool.js';
import { Walker, type WalkOptions } from './walker.js';

/** Each thread has memory of its own, and past this many the disk is the limit. */
const MAX_DEFAULT_JOBS = 8;
const PROGRESS_INTERVAL_MS = 200;

export async function scan(
  inputs: readonly Input[],
  options: InspectOptions,
  onImage?: WalkOptions['onImage'],
): Promise<Inventory> {
  const { root = '.', exclude = [], kernels = true, onProgress } = options;
  const jobs = options.jobs ?? Math.min(availableParallelism(), MAX_DEFAULT_JOBS);
  if (!Number.isInteger(jobs) || jobs < 1) throw new UserError(`jobs must be a whole number from 1 up, not ${jobs}.`);
  const isExcluded = pathMatcher(exclude);
  const found = discover(inputs, resolve(root), isExcluded);

  const total = sum(found.files, ({ stats }) => Number(stats.size));
  const pool = new Pool(jobs, total);
  const reader = new DiskReader(new Walker(pool, { kernels, isExcluded, onImage }), found, jobs);
  const timer =
    onProgress &&
    setInterval(() => onProgress({ done: reader.done(), total, path: reader.path }), PROGRESS_INTERVAL_MS);
  try {
    const entries = foldImages(await reader.read(), undefined, isExcluded);
    const { others, ...inventory } = collect(entries, isExcluded);
    const foundAt = new Map(found.files.map((file) => [file.path, file]));
    for (const record of inventory.files) noteHowReached(record, foundAt);
    const otherFiles = others.filter(([path]) => isWorthListing(foundAt.get(path)));
    return otherFiles.length > 0 ? { ...inventory, otherFiles } : inventory;
  } catch (error) {
    const shortage = shortageOf(error);
    throw shortage ? new UserError(shortage) : error;
  } finally {
    clearInterval(timer);
    await pool.close();
  }
}

/** A file that is no binary matters only if it may have been one in another build. */
function isWorthListing(file: Found | undefined): boolean {
  return file !== undefined && (!file.inFolder || (!file.hidden && mayBeBinary(file.path)));
}

/** Adds to a record what only the way in which its file was reached can tell. */
function noteHowReached(record: FileRecord, foundAt: Map<string, Found>): void {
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
