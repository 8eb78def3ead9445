// The two commands that judge a build.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { assess } from '../../assess.js';
import type { Inventory } from '../../inventory/inventory.js';
import { logText } from '../../render/escape.js';
import { RENDERERS } from '../../render/registry.js';
import { verdictOf } from '../../render/verdict.js';
import { isReport, loadReport } from '../../report/load.js';
import type { Outcome } from '../../report/outcome.js';
import type { Report } from '../../report/report.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import type { Invocation } from '../arguments.js';
import { prepareOutput, print, writeOutput } from '../output.js';
import { wantsColour, withProgress } from '../terminal.js';

export async function scan(invocation: Invocation): Promise<boolean> {
  const { paths, output } = invocation;
  const saved = paths.length === 1 && isReport(paths[0]!) ? await loadReport(paths[0]!) : undefined;
  const settings = await loadSettings(invocation.settings, '.', saved?.settings);
  const base = invocation.base === undefined ? undefined : await loadReport(invocation.base);
  if (output) prepareOutput(output);
  const head = saved ?? (await withProgress(invocation, settings, (options) => inspect(paths, options)));
  return present(invocation, assess(head, settings, base, saved?.commit), base, invocation.base);
}

export async function diff(invocation: Invocation): Promise<boolean> {
  const [basePath, headPath] = invocation.paths as [string, string];
  const savedBase = isReport(basePath) ? await loadReport(basePath) : undefined;
  const savedHead = isReport(headPath) ? await loadReport(headPath) : undefined;
  const settings = await loadSettings(invocation.settings, '.', savedHead?.settings);
  if (invocation.output) prepareOutput(invocation.output);
  const read = (path: string): Promise<Inventory> => {
    const name = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? '' : basename(path);
    return withProgress(invocation, settings, (options) => inspect([{ path, name }], options));
  };
  const base = savedBase ?? (await read(basePath));
  const outcome = assess(savedHead ?? (await read(headPath)), settings, base, savedHead?.commit);
  return present(invocation, outcome, base, basePath);
}

async function present(
  { format, output }: Invocation,
  outcome: Outcome,
  base?: Inventory | Report,
  basePath?: string,
): Promise<boolean> {
  const commit = base && 'commit' in base ? base.commit : undefined;
  const { report } = outcome;
  const leg = { ...outcome, base: base && { commit, file: basename(basePath!) } };
  const pieces = await RENDERERS[format](leg, { color: !output && wantsColour() });
  if (output) {
    writeOutput(output, pieces);
    process.stderr.write(
      `${logText(`${report.passed ? 'Passed' : 'Failed'}: ${verdictOf([outcome]).headline}. Wrote ${output}.`)}\n`,
    );
  } else {
    await print(pieces);
  }
  return report.passed;
}
