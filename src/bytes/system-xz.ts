import { spawn } from 'node:child_process';
import { closeSync, fstatSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { pipeline, Readable } from 'node:stream';
import { ByteSource } from './source.js';
import { type Opened, openTemporaryFile } from './spool.js';

const WATCH_INTERVAL_MS = 100;
/** The room that files which are still being unpacked will take. */
let promised = 0;

/**
 * Unpacks a whole file into a temporary one with the system's `xz`, which is several times faster than the WebAssembly.
 * It is only a shortcut. If there is no `xz` or no room, or anything goes wrong, this gives undefined, and the caller
 * starts over and finds the error itself.
 */
export async function unpackWithSystemXz(
  source: ByteSource,
  size: number,
  threads: number,
): Promise<Opened | undefined> {
  const fd = fileWithRoom(size);
  if (fd === undefined) return undefined;
  promised += size;
  const isWhole = await run(source, fd, size, threads).catch(() => false);
  promised -= size;
  if (isWhole) return { source: ByteSource.ofFile(fd, size, 'a temporary file'), close: () => closeSync(fd) };
  closeSync(fd);
  return undefined;
}

/** Half of the free space is left to the rest of the scan, which cannot do without it. */
function fileWithRoom(size: number): number | undefined {
  // Windows would look for the program in the folder that is being scanned.
  if (process.platform === 'win32') return undefined;
  try {
    const { bavail, bsize } = statfsSync(tmpdir());
    return promised + size <= (bavail * bsize) / 2 ? openTemporaryFile() : undefined;
  } catch {
    return undefined;
  }
}

async function run(source: ByteSource, fd: number, size: number, threads: number): Promise<boolean> {
  const child = spawn('xz', ['--decompress', '--stdout', `--threads=${threads}`], {
    env: { PATH: process.env.PATH },
    stdio: ['pipe', fd, 'ignore'],
  });
  const exit = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  if (child.pid === undefined) return false;
  pipeline(Readable.from(source.chunks(), { highWaterMark: 1 }), child.stdin!, () => {});
  // The size comes from the index, which xz compares only at the end.
  const watch = setInterval(() => fstatSync(fd).size > size && child.kill(), WATCH_INTERVAL_MS);
  const code = await exit;
  clearInterval(watch);
  return code === 0 && fstatSync(fd).size === size;
}
