import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

export const cacheFolder = resolve(process.env.FATCHECK_BENCH_DIR ?? join(tmpdir(), 'fatcheck-bench'));

/**
 * The path of an input, which `make(path, scratch)` writes on first use.
 * It gets its name only when it is complete, so an interrupted run leaves nothing that the next would trust.
 */
export function cached(name, make) {
  const path = join(cacheFolder, name);
  if (existsSync(path)) return path;
  console.error(`Making ${path}`);
  const scratch = `${path}.partial`;
  rmSync(scratch, { recursive: true, force: true });
  mkdirSync(scratch, { recursive: true });
  try {
    make(join(scratch, name), scratch);
    renameSync(join(scratch, name), path);
  } finally {
    rmSync(scratch, { recursive: true });
  }
  return path;
}
