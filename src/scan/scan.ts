import { closeSync, openSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { ByteSource } from '../bytes/source.js';
import { breathe } from '../bytes/stream.js';
import { HEAD_SIZE } from '../formats/format.js';
import { identify } from '../formats/registry.js';
import { byText, sum } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import type { Inventory } from '../inventory/inventory.js';
import { containerOf, pathMatcher } from '../util/paths.js';
import type { InspectOptions } from './options.js';
import { attempt, discover, type Found, type Input } from './discover.js';
import { Pool } from './pool.js';
import { TaskGroup } from './task-group.js';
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

  const pool = new Pool(jobs);
  const run = new Run(new Walker(pool, { kernels, isExcluded, onImage }), jobs);
  const total = sum(found, ({ size }) => size);
  const timer =
    onProgress && setInterval(() => onProgress({ done: run.done(), total, path: run.path }), PROGRESS_INTERVAL_MS);
  try {
    return await run.read(found);
  } finally {
    clearInterval(timer);
    await pool.close();
  }
}

class Run {
  path = '';
  private finishedBytes = 0;
  private readonly open = new Set<ByteSource>();

  constructor(
    private readonly walker: Walker,
    private readonly jobs: number,
  ) {}

  /** A build folder holds each unit twice, in an object and in a library. So objects count only if nothing else does. */
  async read(found: Found[]): Promise<Inventory> {
    const { walker } = this;
    const objects: Found[] = [];
    await this.readAll(found, objects);
    const containers = new Set(walker.files.map(({ path }) => path));
    const hasLinkedCode = walker.files.some(
      ({ path, kind, bundles, kpack }) =>
        (bundles.length > 0 || kpack) && (kind === 'linked' || containers.has(containerOf(path) ?? '')),
    );
    if (hasLinkedCode) for (const { path, size } of objects) walker.skip(path, size, 'loose-object');
    else await this.readAll(objects);
    return { files: walker.files.sort((a, b) => byText(a.path, b.path)) };
  }

  done(): number {
    return this.finishedBytes + sum(this.open, ({ store }) => store.reached);
  }

  private async readAll(found: Found[], deferred?: Found[]): Promise<void> {
    // More files than threads are open, so that no thread waits for the walk.
    const group = new TaskGroup(2 * this.jobs - 1);
    for (const file of found) {
      await group.start(() => this.readFile(file, deferred));
      await breathe();
    }
    await group.finish();
  }

  private async readFile(file: Found, deferred: Found[] | undefined): Promise<void> {
    const { location, path, size } = file;
    if (file.special) return this.walker.skip(path, 0, 'special');
    const fd = attempt(path, () => openSync(location, 'r'));
    const source = ByteSource.ofFile(fd, size, path);
    try {
      const head = source.peek(0, HEAD_SIZE);
      const format = identify(head, path);
      if (deferred && file.inFolder && format?.isObject?.(head)) return void deferred.push(file);
      this.path = path;
      this.open.add(source);
      if (format) await this.walker.read(path, source, format);
      this.finishedBytes += size;
    } finally {
      this.open.delete(source);
      closeSync(fd);
    }
  }
}
