// `fatcheck scan` and `fatcheck diff`, the two commands that judge a build.
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { assess } from '../../assess.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { Leg } from '../../render/leg.js';
import { RENDERERS } from '../../render/registry.js';
import { verdictOf } from '../../render/verdict.js';
import { loadIfReport, loadReport } from '../../report/load.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import type { Invocation } from '../arguments.js';
import { deliver, prepareOutput } from '../output.js';
import { type Terminal, wantsColour, withProgress } from '../terminal.js';

export async function scan(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const { paths, base: basePath } = invocation;
  const saved = await loadIfReport(paths, terminal.cwd);
  const { settings, config } = await loadSettings(invocation.settings, terminal.cwd, saved?.settings);
  const base = basePath === undefined ? undefined : await loadReport(basePath, terminal.cwd);
  prepareOutput(terminal, invocation.output);
  const head = saved ?? (await withProgress(terminal, invocation, settings, (options) => inspect(paths, options)));
  const outcome = assess(head, settings, { base, config, commit: saved?.commit });
  return present(terminal, invocation, {
    ...outcome,
    base: base && { commit: base.commit, file: basename(basePath!) },
  });
}

export async function diff(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  return present(terminal, invocation, await compare(invocation, terminal));
}

/** Judges the second of two paths against the first. */
export async function compare(invocation: Invocation, terminal: Terminal): Promise<Leg> {
  const [basePath, headPath] = invocation.paths as [string, string];
  const savedBase = await loadIfReport([basePath], terminal.cwd);
  const savedHead = await loadIfReport([headPath], terminal.cwd);
  const { settings, config } = await loadSettings(invocation.settings, terminal.cwd, savedHead?.settings);
  prepareOutput(terminal, invocation.output);
  const read = (path: string): Promise<Inventory> => {
    const name = statSync(resolve(terminal.cwd, path), { throwIfNoEntry: false })?.isDirectory() ? '' : basename(path);
    return withProgress(terminal, invocation, settings, (options) => inspect([{ path, name }], options));
  };
  const base = savedBase ?? (await read(basePath));
  const head = savedHead ?? (await read(headPath));
  const outcome = assess(head, settings, { base, config, commit: savedHead?.commit });
  return { ...outcome, base: { commit: savedBase?.commit, file: basename(basePath) } };
}

async function present(terminal: Terminal, { format, output }: Invocation, leg: Leg): Promise<boolean> {
  const { passed } = leg.report;
  const pieces = await RENDERERS[format](leg, { color: !output && wantsColour(terminal) });
  await deliver(terminal, pieces, output, `${passed ? 'Passed' : 'Failed'}: ${verdictOf([leg]).headline}. `);
  return passed;
}
