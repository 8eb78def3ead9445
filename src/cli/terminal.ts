import type { Writable } from 'node:stream';
import { logText } from '../render/escape.js';
import { progressReporter } from '../render/progress.js';
import type { InspectOptions } from '../scan/options.js';
import type { Settings } from '../settings/settings.js';
import type { Invocation } from './arguments.js';

/** What a command has of its process. */
export interface Terminal {
  /** The folder that paths are relative to. */
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdout: Writable & { isTTY?: boolean };
  stderr: Writable & { isTTY?: boolean };
}

export async function withProgress<T>(
  { cwd, env, stderr }: Terminal,
  { jobs }: Invocation,
  { exclude, kernels }: Settings,
  run: (options: InspectOptions) => Promise<T>,
): Promise<T> {
  const progress = progressReporter((text) => stderr.write(text), stderr.isTTY === true && env.TERM !== 'dumb');
  try {
    return await run({ root: cwd, exclude, kernels, jobs, onProgress: (each) => progress.update(each) });
  } finally {
    progress.finish();
  }
}

export function wantsColour({ env: { FORCE_COLOR, NO_COLOR, TERM }, stdout }: Terminal): boolean {
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : stdout.isTTY === true && TERM !== 'dumb';
}

/** Writes a line that is no part of the result. */
export function remark({ stderr }: Terminal, line: string): void {
  stderr.write(`${logText(line)}\n`);
}
