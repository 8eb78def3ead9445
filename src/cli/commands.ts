import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { assess } from '../assess.js';
import { FAULT_RULES, type Inventory } from '../inventory/inventory.js';
import { logText } from '../render/escape.js';
import { progressReporter } from '../render/progress.js';
import { RENDERERS } from '../render/registry.js';
import { renderFinding } from '../render/text.js';
import { verdictOf } from '../render/verdict.js';
import { isReport, loadReport } from '../report/load.js';
import type { Outcome } from '../report/outcome.js';
import type { Report } from '../report/report.js';
import { extract } from '../scan/extract.js';
import { inspect } from '../scan/inspect.js';
import type { InspectOptions } from '../scan/options.js';
import { loadSettings } from '../settings/load.js';
import type { Settings } from '../settings/settings.js';
import { listOf, plural } from '../util/words.js';
import type { Invocation } from './arguments.js';
import { prepareOutput, print, writeOutput } from './output.js';

/** Each gives whether the check passed. */
export const commands: Record<Invocation['command'], (invocation: Invocation) => Promise<boolean>> = {
  async scan(invocation) {
    const { paths, output } = invocation;
    const saved = paths.length === 1 && isReport(paths[0]!) ? await loadReport(paths[0]!) : undefined;
    const settings = await loadSettings(invocation.settings, '.', saved?.settings);
    const base = invocation.base === undefined ? undefined : await loadReport(invocation.base);
    if (output) prepareOutput(output);
    const head = saved ?? (await withProgress(invocation, settings, (options) => inspect(paths, options)));
    return present(invocation, assess(head, settings, base, saved?.commit), base, invocation.base);
  },

  async diff(invocation) {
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
  },

  async extract(invocation) {
    const { paths, out, target } = invocation;
    const settings = await loadSettings(invocation.settings, '.');
    const { written, ...inventory } = await withProgress(invocation, settings, (options) =>
      extract(paths, { ...options, out: out!, target }),
    );
    const { findings, build } = assess(inventory, { ...settings, rules: undefined });
    const damage = findings.filter(({ rule, waived }) => !waived && [...FAULT_RULES, 'no-device-code'].includes(rule));
    const found = listOf([...build.targets.keys()]);
    const result =
      written.length > 0
        ? `Wrote ${plural(written.length, 'image')} to ${out}.`
        : `No image${target ? ` for ${target}` : ''} was found.${found && ` There is code for ${found}.`}`;
    await print([...damage.map((finding) => `${renderFinding(finding).join('\n')}\n\n`), `${logText(result)}\n`]);
    return settings.failOn === 'never' || (written.length > 0 && damage.length === 0);
  },
};

async function withProgress<T>(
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

function wantsColour(): boolean {
  const { FORCE_COLOR, NO_COLOR } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : process.stdout.isTTY && process.env.TERM !== 'dumb';
}
