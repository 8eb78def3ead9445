import { checkLimit } from '../bytes/format-error.js';
import type { ByteSource } from '../bytes/source.js';
import type { Opened } from '../bytes/spool.js';
import { breathe } from '../bytes/stream.js';
import { faultOf, type FileContext, type Format, type Member, type ReadOptions } from '../formats/format.js';
import { identify } from '../formats/registry.js';
import { byText } from '../util/collections.js';
import { UserError } from '../util/errors.js';
import type { Image } from '../inventory/code.js';
import type { Fault, FileRecord, SkipReason } from '../inventory/inventory.js';
import type { Pool } from './pool.js';
import { TaskGroup } from './task-group.js';
import { UniqueNames } from './unique-names.js';

export interface WalkOptions {
  kernels: boolean;
  isExcluded(path: string): boolean;
  onImage?: (path: string, image: Image, bytes: ByteSource) => void;
}

/** What one file on disk has used of the limits, with all that is nested in it. */
interface Usage {
  members: number;
  unpacked: number;
}

/** CMake compiles a probe for the build machine's GPU, which says nothing of the build. */
const COMPILER_PROBE = /(^|\/)CompilerId[^/]*\//;
const LIBRARY_NAME = /\.(so(\.\d+)*|a|o|obj|lib|pyd|exe)$/;

/** The one recursive walk: reads a file, and through it the members of a package. It owns limits and clean-up. */
export class Walker {
  readonly files: FileRecord[] = [];

  constructor(
    private readonly pool: Pool,
    private readonly options: WalkOptions,
  ) {}

  /** Gives false for a file that turns out to be of no interest. */
  async read(
    path: string,
    source: ByteSource,
    format: Format,
    depth = 0,
    usage: Usage = { members: 0, unpacked: 0 },
  ): Promise<boolean> {
    if (COMPILER_PROBE.test(path)) {
      this.skip(path, source.size, 'compiler-probe');
      return true;
    }
    const record: FileRecord = { path, size: source.size, kind: format.kind, bundles: [] };
    const { kernels, onImage } = this.options;
    const options: ReadOptions = { kernels, onImage: onImage && ((image, bytes) => onImage(path, image, bytes)) };
    const file: FileContext = {
      record,
      options,
      jobs: this.pool.jobs,
      fault: (fault) => void (record.faults ??= []).push(fault),
      run: (task, bytes, args, cost) => this.pool.run(task, bytes, args, cost, options),
      enter: (members) => this.enter(record, members, depth + 1, usage),
      spend: (bytes) => checkLimit('unpacked', (usage.unpacked += bytes)),
      recognises: (head, name) => identify(head, name) !== undefined,
    };
    try {
      if ((await format.read(source, file)) === 'foreign') return false;
    } catch (error) {
      file.fault(fileFault(error, path));
    }
    record.bundles.sort((a, b) => a.offset - b.offset);
    record.otherMembers?.sort(([a], [b]) => byText(a, b));
    this.files.push(record);
    return true;
  }

  skip(path: string, size: number, reason: SkipReason): void {
    this.files.push({ path, size, kind: 'other', bundles: [], skipped: reason });
  }

  private async enter(
    record: FileRecord,
    members: AsyncIterable<Member> | Iterable<Member>,
    depth: number,
    usage: Usage,
  ): Promise<void> {
    checkLimit('nesting', depth);
    const names = new UniqueNames();
    // Inner packages get less, or the open members would multiply with each level.
    const group = new TaskGroup(depth <= 2 ? this.pool.jobs : 1);
    try {
      for await (const member of members) {
        checkLimit('members', ++usage.members);
        if (member.sequential) checkLimit('unpacked', member.size);
        const name = names.claim(member.name.replace(/^(\.?\/)+/, '') || 'unnamed');
        const path = `${record.path}!/${name}`;
        if (this.options.isExcluded(path)) continue;
        // The next member of a stream comes only after this one is spooled; a zip's members unpack side by side.
        const spooled = member.sequential ? { found: await open(member, path) } : undefined;
        await group.start(async () => {
          const isListed = await this.readMember(path, member, spooled, depth, usage);
          if (!isListed) (record.otherMembers ??= []).push([name, member.size]);
        });
        await breathe();
      }
    } finally {
      await group.finish();
    }
  }

  private async readMember(
    path: string,
    member: Member,
    spooled: { found: OpenMember | undefined } | undefined,
    depth: number,
    usage: Usage,
  ): Promise<boolean> {
    let found: OpenMember | undefined;
    try {
      found = spooled ? spooled.found : await open(member, path);
    } catch (error) {
      this.files.push({ path, size: member.size, kind: 'other', bundles: [], faults: [fileFault(error, path)] });
      return true;
    }
    if (!found) return false;
    try {
      return await this.read(path, found.source, found.format, depth, usage);
    } finally {
      found.close();
    }
  }
}

type OpenMember = Opened & { format: Format };

/** Undefined for a member that is no binary, which costs only its first bytes. */
async function open(member: Member, path: string): Promise<OpenMember | undefined> {
  const format = identify(await member.head(), path);
  if (format) return { ...(await member.open()), format };
  // Damage to a library's first bytes would make it look like data. Its checksum tells.
  if (!member.sequential && LIBRARY_NAME.test(path)) (await member.open()).close();
  return undefined;
}

function fileFault(error: unknown, path: string): Fault {
  // An error that stops the scan names the innermost file.
  if (error instanceof UserError && !(error instanceof FileError)) throw new FileError(`${path}: ${error.message}`);
  return faultOf(error, 'corrupt-file', 'The file');
}

class FileError extends UserError {}
