import { progressReporter } from '../render/progress.js';
import type { InspectOptions } from '../scan/options.js';
import type { Settings } from '../settings/settings.js';
import type { Invocation } from './arguments.js';

export async function withProgress<T>(
  { jobs }: Invocation,
  { exclude, kernels }: Settings,
  run: (options: InspectOptions) => Promise<T>,
): Promise<T> {
  const progress = progressReporter(
    (text) => process.stderr.write(text),
    process.stderr.isTTY && process.env.TERM !== 'dumb',
  );
  try {
    return await run({ exclude, kernels, jobs, onProgress: (each) => progress.update(each) });
  } finally {
    progress.finish();
  }
}

export function wantsColour(): boolean {
  const { FORCE_COLOR, NO_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : process.stdout.isTTY && process.env.TERM !== 'dumb';
}
