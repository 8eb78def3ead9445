import { closeSync, ftruncateSync, openSync, unlinkSync, write } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { causeOf, isOutOfDescriptors, UserError } from '../util/errors.js';
import { checkLimit } from './format-error.js';
import { isZero } from './search.js';
import { ByteSource } from './source.js';

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** What all the open spools of one thread may keep in memory. */
const MEMORY_BUDGET = 48 * 2 ** 20;
let memoryInUse = 0;

const writeSome = promisify(write);

export interface Opened {
  source: ByteSource;
  close(): void;
}

/**
 * Makes a stream readable by offset: in memory while that is cheap, and otherwise in a temporary file.
 * `release` gets each chunk that has been written to the file.
 */
export async function spool(chunks: Chunks, expectedSize = 0, release?: (chunk: Buffer) => void): Promise<Opened> {
  checkLimit('spooled', expectedSize);
  const held: Buffer[] = [];
  let [size, heldSize] = [0, 0];
  let fd: number | undefined;
  // Each chunk is written on another thread, while this one unpacks and hashes the next.
  let writing = Promise.resolve();
  const hold = (bytes: number): void => {
    memoryInUse += bytes - heldSize;
    heldSize = bytes;
  };
  const close = (): void => {
    hold(0);
    if (fd !== undefined) closeSync(fd);
  };
  try {
    for await (const chunk of chunks) {
      checkLimit('spooled', size + chunk.length);
      if (memoryInUse + Math.max(chunk.length, expectedSize - size) > MEMORY_BUDGET) fd ??= onDisk(openTemporaryFile);
      held.push(chunk);
      size += chunk.length;
      hold(fd === undefined ? size : 0);
      if (fd === undefined) continue;
      await writing;
      const bytes = held.length > 1 ? Buffer.concat(held.splice(0)) : held.pop()!;
      writing = writeAt(size - bytes.length, fd, bytes).then(() => release?.(chunk));
      // Its failure is thrown where it is awaited.
      writing.catch(() => {});
    }
    await writing;
    if (fd === undefined) return { source: ByteSource.ofBytes(Buffer.concat(held.splice(0))), close };
    onDisk(() => ftruncateSync(fd!, size));
    return { source: ByteSource.ofFile(fd, size, 'a temporary file'), close };
  } catch (error) {
    await writing.catch(() => {});
    close();
    throw error;
  }
}

/** The name is removed at once, so the system frees the space however the process ends. */
export function openTemporaryFile(): number {
  const path = join(tmpdir(), `fatcheck-${crypto.randomUUID()}`);
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return fd;
}

async function writeAt(position: number, fd: number, bytes: Buffer): Promise<void> {
  // A hole reads as zeros and takes no space.
  if (isZero(bytes)) return;
  for (let done = 0; done < bytes.length;)
    done += (await writeSome(fd, bytes, done, bytes.length - done, position + done).catch(refuse)).bytesWritten;
}

function onDisk<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    return refuse(error);
  }
}

function refuse(error: unknown): never {
  const advice = isOutOfDescriptors(error) ? '' : ' Set TMPDIR to a folder with room for the largest unpacked library.';
  throw new UserError(`Cannot write a temporary file in ${tmpdir()}: ${causeOf(error)}.${advice}`);
}
