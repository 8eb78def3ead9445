// The streams that a command runs with, and the progress and remarks that it writes to them.
import type { Writable } from 'node:stream';
import { logText } from '../render/escape.js';
import { showingProgress } from '../render/progress.js';
import type { InspectOptions } from '../scan/options.js';
import type { Settings } from '../settings/settings.js';
import type { Invocation } from './arguments.js';

/** The parts of the process that a command uses. A test passes its own. */
export interface Terminal {
  /** The folder that paths are relative to. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdout: Writable & { isTTY?: boolean };
  stderr: Writable & { isTTY?: boolean };
}

export function withProgress<T>(
  { cwd, env, stderr }: Terminal,
  { jobs }: Invocation,
  { exclude, kernels }: Settings,
  run: (options: InspectOptions) => Promise<T>,
): Promise<T> {
  const hasBar = stderr.isTTY === true && env.TERM !== 'dumb';
  return showingProgress(stderr, hasBar, (onProgress) => run({ root: cwd, exclude, kernels, jobs, onProgress }));
}

export function wantsColour({ env: { FORCE_COLOR, NO_COLOR, TERM }, stdout }: Terminal): boolean {
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : stdout.isTTY === true && TERM !== 'dumb';
}

/** Writes a line to stderr, where it does not mix with the result. */
export function remark({ stderr }: Terminal, line: string): void {
  stderr.write(`${logText(line)}\n`);
}
