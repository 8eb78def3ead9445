import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { dist } from '../test/support/dist.js';

/** The command line that runs the built CLI on this Node. */
export function fatcheck(...args) {
  return [process.execPath, join(dist, 'cli.js'), ...args];
}

/** The cli.js of another build, such as the last release's, to run in turn with this one. */
export const OTHER = process.env.FATCHECK_BENCH_OTHER;

/** The same command for that other build. */
export function withOther(command) {
  return command.map((word) => (word === join(dist, 'cli.js') ? OTHER : word));
}

/** Runs a command that must succeed, and gives what it printed. */
export function run([program, ...args], options = {}) {
  try {
    return execFileSync(program, args, { encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity, ...options });
  } catch (error) {
    if (error.code !== 'ENOENT') throw error;
    throw new Error(
      `${program} is not on PATH. Debian's llvm-22, clang-tools-22, xz-utils, binutils and time are needed.`,
    );
  }
}

export function scan(path) {
  return JSON.parse(run(fatcheck('scan', path, '--format', 'json', '--fail-on', 'never')));
}

/** The device images of each bundle in a library, as `llvm-readobj` lists them. */
export function listBundles(library) {
  const listing = run(['llvm-readobj-22', '--offloading', library]);
  const bundles = [];
  for (const [, id, offset, size] of listing.matchAll(/^(\S+)\t.*#offset=(\d+)&size=(\d+)$/gm)) {
    // Clang writes the host's entry first.
    if (id.startsWith('host-')) bundles.push([]);
    else bundles.at(-1).push({ id, target: id.split('--')[1], offset: Number(offset), size: Number(size) });
  }
  return bundles;
}
