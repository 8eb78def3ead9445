import { checkLimit } from '../bytes/format-error.js';
import { ByteSource } from '../bytes/source.js';
import type { Opened } from '../bytes/spool.js';
import { breathe } from '../bytes/stream.js';
import { faultOf, type FileContext, type Format, HEAD_SIZE, type Member, type ReadOptions } from '../formats/format.js';
import {
  digestTask,
  isImageIndexName,
  mayBeInLayer,
  mayBeLayer,
  mayBeManifest,
  promisedDigest,
} from '../formats/packages/image-parts.js';
import { identify } from '../formats/registry.js';
import type { Image } from '../inventory/code.js';
import type { FileRecord, SkipReason } from '../inventory/inventory.js';
import { UserError } from '../util/errors.js';
import { shareStrings } from '../util/share-strings.js';
import { foldImages } from './container-image.js';
import type { FileEntry, TreeEntry } from './entries.js';
import { resolveLinks, withoutOverwritten } from './file-tree.js';
import type { Pool } from './pool.js';
import { TaskGroup } from './task-group.js';

export interface WalkOptions {
  kernels: boolean;
  isExcluded(path: string): boolean;
  onImage?: (record: FileRecord, image: Image, bytes: ByteSource) => void;
}

/** Where a file lies. Inside a container image, the path still names the layer. */
interface Position {
  path: string;
  depth: number;
  /** What one file on disk has used of the limits, with all that is nested in it. */
  usage: Record<'members' | 'bundles' | 'paths' | 'manifests' | 'unpacked', number>;
}

/** A package with this many members is counted before the rest is read. */
const COUNTED_FROM = 20_000;
/** CMake compiles a probe for the build machine's GPU, which says nothing of the build. */
const COMPILER_PROBE = /(^|\/)CompilerId[^/]*\//;
const LIBRARY_NAME = /\.(so(\.\d+)*|a|o|obj|lib|pyd|exe)$/;
/** Every index, manifest or configuration of a container image has one of these keys. */
const MANIFEST_KEY = /"(manifests|layers|rootfs|imageLayoutVersion|schemaVersion)"/i;

/** The one recursive walk: reads a file, and through it the members of a package. It owns limits and clean-up. */
export class Walker {
  constructor(
    private readonly pool: Pool,
    private readonly options: WalkOptions,
  ) {}

  /** Reads a file on disk. */
  async read(path: string, source: ByteSource, format: Format | undefined): Promise<FileEntry> {
    const entry: FileEntry = { type: 'file', name: path, size: source.size };
    await this.fill(entry, source, format, {
      path,
      depth: 0,
      usage: { members: 0, bundles: 0, paths: 0, manifests: 0, unpacked: 0 },
    });
    return entry;
  }

  private async fill(entry: FileEntry, source: ByteSource, format: Format | undefined, at: Position): Promise<void> {
    const { path, usage } = at;
    if (format && COMPILER_PROBE.test(path)) entry.record = skipped(path, source.size, 'compiler-probe');
    else if (format) await this.readAs(format, entry, source, at);
    else if (mayBeManifest(source.peek(0, HEAD_SIZE), path, source.size)) {
      const text = source.read(0, source.size).toString();
      if (MANIFEST_KEY.test(text)) entry.manifest = text;
      spend(usage, 'manifests', entry.manifest?.length ?? 0);
    }
    if (promisedDigest(path) && (entry.members ?? entry.manifest))
      entry.digest = await this.pool.run(digestTask, source, undefined, source.size, { kernels: false });
  }

  private async readAs(format: Format, entry: FileEntry, source: ByteSource, at: Position): Promise<void> {
    const record: FileRecord = { path: at.path, size: source.size, kind: format.kind, bundles: [] };
    const { kernels, onImage } = this.options;
    const options: ReadOptions = { kernels, onImage: onImage && ((image, bytes) => onImage(record, image, bytes)) };
    const file: FileContext = {
      record,
      options,
      jobs: this.pool.jobs,
      fault: (fault) => void (record.faults ??= []).push(fault),
      run: (task, bytes, args, cost) => this.pool.run(task, bytes, args, cost, options),
      enter: (members, count) => this.enter((entry.members = []), members, count, at),
      spend: (bytes) => spend(at.usage, 'unpacked', bytes),
      foresee: (bytes) => checkLimit('unpacked', at.usage.unpacked + bytes),
      wants: async (member) => {
        const path = `${at.path}!/${nameOf(member)}`;
        return !this.isLeftOut(path) && identify(await headOf(member), path) !== undefined;
      },
      recognises: (head, name, whole) => identify(head, name, whole) !== undefined,
    };
    entry.record = record;
    try {
      if ((await format.read(source, file)) === 'foreign') entry.record = undefined;
    } catch (error) {
      fail(entry, at.path, error);
    }
    at.usage.bundles += record.bundles.length;
    record.bundles.sort((a, b) => a.offset - b.offset);
    shareStrings([record.tensile?.kernelNames, ...record.bundles.map(({ kernelNames }) => kernelNames)]);
    if (!entry.members) return;
    // A million names that nobody will read would only make the refusal slow.
    if (record.faults?.some(({ rule }) => rule === 'limit-exceeded'))
      entry.members = entry.members.filter((member) => member.type === 'file' && (member.record ?? member.manifest));
    try {
      // A static library may well hold two objects of one name, and a layer's members are applied in their order.
      if (record.kind === 'package' && !mayBeLayer(at.path)) entry.members = withoutOverwritten(entry.members);
      resolveLinks(entry.members);
      // A layer's members are not in their places yet.
      if (!mayBeLayer(at.path)) entry.members = foldImages(entry.members, record);
    } catch (error) {
      fail(entry, at.path, error);
    }
  }

  private async enter(
    entries: TreeEntry[],
    members: Parameters<FileContext['enter']>[0],
    count: Parameters<FileContext['enter']>[1],
    outer: Position,
  ): Promise<void> {
    const { usage } = outer;
    const depth = outer.depth + 1;
    checkLimit('nesting', depth);
    // Inner packages get less, or the open members would multiply with each level.
    const group = new TaskGroup(depth <= 2 ? this.pool.jobs : 1);
    try {
      for await (const member of members) {
        const name = nameOf(member);
        const path = `${outer.path}!/${name}`;
        const target = member.type === 'link' ? (member.target ?? '') : '';
        checkLimit('path', Math.max(Buffer.byteLength(name), Buffer.byteLength(target)));
        if (count && entries.length === COUNTED_FROM)
          checkLimit('members', (await count()) - COUNTED_FROM + usage.members);
        checkLimit('bundles', usage.bundles);
        spend(usage, 'members', 1);
        spend(usage, 'paths', path.length + target.length);
        await breathe();
        if (member.type !== 'file') {
          entries.push({ ...member, name });
          continue;
        }
        const entry: FileEntry = { type: 'file', name, size: member.size };
        if (!this.isLeftOut(path)) {
          // The next member of a stream comes only after this one is spooled; a zip's members unpack side by side.
          const spooled = member.sequential ? await open(member, path) : undefined;
          if (spooled || !member.sequential)
            await group.start(() => this.readMember(entry, member, spooled, { path, depth, usage }));
        }
        entries.push(entry);
      }
    } finally {
      await group.finish();
    }
    checkLimit('bundles', usage.bundles);
  }

  /** What may belong to a container image is read all the same, and `exclude` is applied to its final path. */
  private isLeftOut(path: string): boolean {
    return this.options.isExcluded(path) && !(mayBeLayer(path) || mayBeInLayer(path) || isImageIndexName(path));
  }

  private async readMember(
    entry: FileEntry,
    member: Member,
    spooled: OpenMember | undefined,
    at: Position,
  ): Promise<void> {
    let found: OpenMember | undefined;
    try {
      found = spooled ?? (await open(member, at.path));
    } catch (error) {
      entry.unopened = true;
      entry.record = { path: at.path, size: member.size, kind: 'other', bundles: [] };
      return fail(entry, at.path, error);
    }
    if (!found) return;
    try {
      await this.fill(entry, found.source, found.format, at);
    } finally {
      found.close();
    }
  }
}

export function skipped(path: string, size: number, reason: SkipReason): FileRecord {
  return { path, size, kind: 'other', bundles: [], skipped: reason };
}

type OpenMember = Opened & { format: Format | undefined };

/** Undefined for a member that is no binary, which costs only its first bytes. */
async function open(member: Member, path: string): Promise<OpenMember | undefined> {
  const head = await headOf(member);
  const format = identify(head, path);
  if (format?.headOnly && member.sequential)
    return { source: new ByteSource(ByteSource.ofBytes(head).store, 0, member.size), format, close() {} };
  // Damage to a library's first bytes would make it look like data. Its checksum tells.
  const isSuspect = !member.sequential && LIBRARY_NAME.test(path);
  if (!format && !isSuspect && !mayBeManifest(head, path, member.size)) return undefined;
  const opened = await member.open();
  return { ...opened, format: format && identify(head, path, opened.source) };
}

function nameOf({ name, type }: { name: string; type: TreeEntry['type'] }): string {
  return name.replace(/^(\.?\/)+/, '') || (type === 'folder' ? '.' : 'unnamed');
}

async function headOf(member: Member): Promise<Buffer> {
  return (await member.head()).subarray(0, HEAD_SIZE);
}

/** What is refused is not counted, so that one absurd member does not use up what the others may have. */
function spend(usage: Position['usage'], limit: keyof Position['usage'], amount: number): void {
  checkLimit(limit, usage[limit] + amount);
  usage[limit] += amount;
}

/** Records a FormatError as the file's fault. An error that stops the scan names the innermost file. */
function fail(entry: FileEntry, path: string, error: unknown): void {
  if (!(error instanceof UserError) || error instanceof FileError)
    (entry.record!.faults ??= []).push(faultOf(error, 'corrupt-file', 'The file'));
  else if (mayBeInLayer(path)) entry.stop = error;
  else throw new FileError(`${path}: ${error.message}`);
}

class FileError extends UserError {}
