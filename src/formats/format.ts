import { FormatError } from '../bytes/format-error.js';
import type { ByteSource } from '../bytes/source.js';
import type { Opened } from '../bytes/spool.js';
import type { Image } from '../inventory/code.js';
import type { Fault, FileKind, FileRecord } from '../inventory/inventory.js';

/** How many of a file's first bytes `matches` gets. */
export const HEAD_SIZE = 512;

/** One kind of file. A FormatError from `read` becomes a fault of that file, and the scan goes on. */
export interface Format {
  kind: FileKind;
  /**
   * A member of a package is asked about twice: without `whole`, to learn whether it is worth unpacking, and then
   * with it. Only a format whose mark lies past the head needs to look.
   */
  matches(head: Buffer, path: string, whole?: ByteSource): boolean;
  /** `read` needs only the size and the head, so the rest of a member need not be kept. */
  headOnly?: boolean;
  /** A host object, which a build folder holds beside the library that it went into. */
  isObject?(head: Buffer): boolean;
  /** Fills in `file.record`. Gives `foreign` if a closer look shows that the file is of no interest. */
  read(source: ByteSource, file: FileContext): Promise<'foreign' | void> | 'foreign' | void;
}

/** What the scan lends to a format while it reads one file. */
export interface FileContext {
  record: FileRecord;
  options: ReadOptions;
  /** How many tasks can run at once. */
  jobs: number;
  fault(fault: Fault): void;
  /** Runs a task on any thread. `cost` is roughly the bytes that it works through. */
  run<Args, Result>(task: Task<Args, Result>, source: ByteSource, args: Args, cost: number): Promise<Result>;
  /** Scans the members of a package or archive. If there are very many, `count` is asked how many at least. */
  enter(members: MemberStream | Iterable<Member>, count?: () => Promise<number>): Promise<void>;
  /** Counts bytes against the limit on what one package unpacks to. */
  spend(bytes: number): void;
  /** Refuses now what spending these bytes would refuse later. */
  foresee(bytes: number): void;
  /** Whether `enter` would unpack all of this member. */
  wants(member: Member): Promise<boolean>;
  recognises(head: Buffer, name: string, whole?: ByteSource): boolean;
}

export interface ReadOptions {
  kernels: boolean;
  /** Gets each image's unpacked bytes. Functions do not reach workers, so the scan must have one job. */
  onImage?: (image: Image, bytes: ByteSource) => void;
}

/** Work that may run in a worker, so its arguments and result are plain data. List it in the registry. */
export interface Task<Args, Result> {
  name: string;
  run(source: ByteSource, args: Args, options: ReadOptions): Promise<Result> | Result;
}

export type MemberStream = AsyncIterable<Member | LinkMember | FolderMember>;

export interface LinkMember {
  type: 'link';
  name: string;
  /** Absent if it cannot be read. */
  target?: string;
  /** The target starts at the package's root, not in the link's folder. */
  hard?: boolean;
}

export interface FolderMember {
  type: 'folder';
  name: string;
}

export interface Member {
  type: 'file';
  name: string;
  size: number;
  /** It is part of one stream: it must be opened before the next member is asked for, and its errors end the package. */
  sequential?: boolean;
  /** At least the first HEAD_SIZE bytes, if there are as many. */
  head(): Promise<Buffer> | Buffer;
  /** The whole content, checked against whatever checksum the package has. */
  open(): Promise<Opened> | Opened;
}

/** Turns a FormatError into a fault, and throws any other error on. */
export function faultOf(
  error: unknown,
  ifCorrupt: 'corrupt-file' | 'corrupt-bundle' | 'corrupt-image',
  subject: string,
): Fault {
  if (!(error instanceof FormatError)) throw error;
  const { kind, message, declared, measured } = error;
  const rule = kind === 'corrupt' ? ifCorrupt : kind === 'limit' ? 'limit-exceeded' : 'unsupported-format';
  const state = kind === 'corrupt' ? 'is damaged' : 'cannot be read';
  return { rule, message: `${subject} ${state}: ${message}.`, declared, measured };
}
