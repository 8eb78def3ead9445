import { type BigIntStats, closeSync, constants, fstatSync, openSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { ByteSource } from '../bytes/source.js';
import { breathe } from '../bytes/stream.js';
import { HEAD_SIZE } from '../formats/format.js';
import { identify, mostTellingName } from '../formats/registry.js';
import { type FileRecord, hasGpuCode } from '../inventory/inventory.js';
import { groupBy, sum } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import { attempt, type Discovery, type Found } from './discover.js';
import { type FileEntry, type LinkEntry, someRecord, type TreeEntry } from './entries.js';
import { TaskGroup } from './task-group.js';
import { skipped, type Walker } from './walker.js';

const MAX_READS = 4;
/** How long a file that looks half written gets, to show that it is still being written. */
const SETTLE_MS = 250;

/** Reads the files that were found on disk, in a folder that a build may still be writing to. */
export class DiskReader {
  /** The file that was opened last. */
  path = '';
  private finishedBytes = 0;
  private readonly open = new Set<ByteSource>();
  private readonly entries = new Map<Found, FileEntry>();
  private readonly linksTo: Map<string | undefined, LinkEntry[]>;

  constructor(
    private readonly walker: Walker,
    private readonly found: Discovery,
    private readonly jobs: number,
  ) {
    this.linksTo = groupBy(found.links, ({ to }) => to);
  }

  /** A build folder holds each unit twice, in an object and in a library. So objects count only if nothing else does. */
  async read(): Promise<TreeEntry[]> {
    const { files, links } = this.found;
    const objects: Found[] = [];
    await this.readAll(files, objects);
    if (![...this.entries.values()].some(hasLinkedCode)) await this.readAll(objects);
    else
      for (const file of objects)
        this.entries.set(file, passedOver(file.path, Number(file.stats.size), 'loose-object'));

    // Where a file was read under a link's name, the two change places.
    for (const [{ path }, { name }] of this.entries) {
      for (const link of name === path ? [] : this.linksTo.get(path)!) {
        if (link.name === name) link.name = path;
        link.to = name;
      }
    }
    return [...files.flatMap((file) => this.entries.get(file) ?? []), ...links];
  }

  done(): number {
    return this.finishedBytes + sum(this.open, ({ store }) => store.reached);
  }

  private async readAll(files: Found[], deferred?: Found[]): Promise<void> {
    // More files than threads are open, so that no thread waits for the walk.
    const group = new TaskGroup(2 * this.jobs - 1);
    for (const file of files) {
      await group.start(async () => {
        const entry = await this.readSettled(file, deferred !== undefined && file.inFolder);
        if (entry === 'object') return void deferred!.push(file);
        if (entry) this.entries.set(file, entry);
        this.finishedBytes += Number(file.stats.size);
      });
      await breathe();
    }
    await group.finish();
  }

  /** Reads a file again if it changed under the scan, since its halves may not fit. Undefined if it is gone. */
  private async readSettled(file: Found, defersObjects: boolean): Promise<FileEntry | 'object' | undefined> {
    const { location, path, inFolder } = file;
    if (!file.stats.isFile()) return passedOver(path, 0, 'special');
    for (let reads = 0; reads < MAX_READS; reads++) {
      // It may have become a pipe, which must not be waited for.
      const fd = attempt(path, () => openSync(location, constants.O_RDONLY | constants.O_NONBLOCK), inFolder);
      if (fd === undefined) return undefined;
      const stats = fstatSync(fd, { bigint: true });
      const hasChanged = (): boolean =>
        !isSame(
          stats,
          attempt(path, () => statSync(location, { bigint: true }), true),
        );
      try {
        if (!stats.isFile()) return passedOver(path, 0, 'special');
        const entry = await this.readOpen(path, ByteSource.ofFile(fd, Number(stats.size), path), defersObjects);
        if (entry === 'object' || !entry.record) return entry;
        if (someRecord(entry, looksHalfWritten) && !isSame(stats, file.stats)) await setTimeout(SETTLE_MS);
        if (!hasChanged()) return entry;
      } catch (error) {
        if (!hasChanged()) throw error;
      } finally {
        closeSync(fd);
      }
      await setTimeout(SETTLE_MS);
    }
    throw new UserError(`Cannot read ${path}: it keeps changing. Scan it when the build has finished, or exclude it.`);
  }

  private async readOpen(path: string, source: ByteSource, defersObjects: boolean): Promise<FileEntry | 'object'> {
    const head = source.peek(0, HEAD_SIZE);
    const name = mostTellingName(head, [path, ...(this.linksTo.get(path) ?? []).map((link) => link.name)], source);
    const format = identify(head, name, source);
    if (defersObjects && format?.isObject?.(head)) return 'object';
    if (format) this.path = name;
    this.open.add(source);
    return this.walker.read(name, source, format).finally(() => this.open.delete(source));
  }
}

function passedOver(name: string, size: number, reason: 'loose-object' | 'special'): FileEntry {
  return { type: 'file', name, size, record: skipped(name, size, reason) };
}

function hasLinkedCode(entry: FileEntry): boolean {
  return someRecord(entry, (record) => hasGpuCode(record) && (record.kind === 'linked' || record !== entry.record));
}

function looksHalfWritten({ faults, skipped }: FileRecord): boolean {
  return faults !== undefined || skipped === 'misnamed';
}

/** Inode numbers are left out, since some network file systems do not keep them steady. */
function isSame(stats: BigIntStats, other: BigIntStats | undefined): boolean {
  return stats.size === other?.size && stats.mtimeNs === other.mtimeNs;
}
