// The two commands that judge a build.
import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { assess } from '../../assess.js';
import type { Inventory } from '../../inventory/inventory.js';
import { RENDERERS } from '../../render/registry.js';
import { verdictOf } from '../../render/verdict.js';
import { loadIfReport, loadReport } from '../../report/load.js';
import type { Report } from '../../report/report.js';
import type { Outcome } from '../../judge/outcome.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import type { Invocation } from '../arguments.js';
import { prepareOutput, print, writeOutput } from '../output.js';
import { remark, type Terminal, wantsColour, withProgress } from '../terminal.js';

export async function scan(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const { paths, output } = invocation;
  const saved = paths.length === 1 ? await loadIfReport(paths[0]!, terminal.cwd) : undefined;
  const { settings, config } = await loadSettings(invocation.settings, terminal.cwd, saved?.settings);
  const base = invocation.base === undefined ? undefined : await loadReport(invocation.base, terminal.cwd);
  if (output) prepareOutput(terminal, output);
  const head = saved ?? (await withProgress(terminal, invocation, settings, (options) => inspect(paths, options)));
  return present(
    terminal,
    invocation,
    assess(head, settings, { base, config, commit: saved?.commit }),
    base,
    invocation.base,
  );
}

export async function diff(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const { outcome, base } = await compare(invocation, terminal);
  return present(terminal, invocation, outcome, base, invocation.paths[0]);
}

/** Judges the second of two paths against the first. */
export async function compare(
  invocation: Invocation,
  terminal: Terminal,
): Promise<{ outcome: Outcome; base: Inventory | Report }> {
  const [basePath, headPath] = invocation.paths as [string, string];
  const savedBase = await loadIfReport(basePath, terminal.cwd);
  const savedHead = await loadIfReport(headPath, terminal.cwd);
  const { settings, config } = await loadSettings(invocation.settings, terminal.cwd, savedHead?.settings);
  if (invocation.output) prepareOutput(terminal, invocation.output);
  const read = (path: string): Promise<Inventory> => {
    const name = statSync(resolve(terminal.cwd, path), { throwIfNoEntry: false })?.isDirectory() ? '' : basename(path);
    return withProgress(terminal, invocation, settings, (options) => inspect([{ path, name }], options));
  };
  const base = savedBase ?? (await read(basePath));
  const head = savedHead ?? (await read(headPath));
  return { outcome: assess(head, settings, { base, config, commit: savedHead?.commit }), base };
}

async function present(
  terminal: Terminal,
  { format, output }: Invocation,
  outcome: Outcome,
  base?: Inventory | Report,
  basePath?: string,
): Promise<boolean> {
  const commit = base && 'commit' in base ? base.commit : undefined;
  const { report } = outcome;
  const leg = { ...outcome, base: base && { commit, file: basename(basePath!) } };
  const pieces = await RENDERERS[format](leg, { color: !output && wantsColour(terminal) });
  if (output) {
    writeOutput(terminal, output, pieces);
    remark(terminal, `${report.passed ? 'Passed' : 'Failed'}: ${verdictOf([outcome]).headline}. Wrote ${output}.`);
  } else {
    await print(terminal, pieces);
  }
  return report.passed;
}
