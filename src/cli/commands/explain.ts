import { assess } from '../../assess.js';
import { explainBuild } from '../../explain/explain.js';
import { renderExplanation } from '../../render/explain.js';
import { loadIfReport } from '../../report/load.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import { parseTargetList } from '../../targets/list.js';
import type { Invocation } from '../arguments.js';
import { prepareOutput, print, writeOutput } from '../output.js';
import { remark, type Terminal, wantsColour, withProgress } from '../terminal.js';

export async function explain(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const { paths, output, target, kernel } = invocation;
  const targets = target === undefined ? undefined : parseTargetList(target, '--target');
  const saved = paths.length === 1 ? await loadIfReport(paths[0]!, terminal.cwd) : undefined;
  // A config file that leaves kernels out, or turns a rule off, does so for the check.
  const given = { ...invocation.settings, kernels: invocation.settings.kernels ?? true };
  const settings = { ...(await loadSettings(given, terminal.cwd, saved?.settings)).settings, rules: undefined };
  if (output) prepareOutput(terminal, output);
  const head = saved ?? (await withProgress(terminal, invocation, settings, (options) => inspect(paths, options)));

  const outcome = assess(head, settings);
  const explanation = explainBuild(outcome, { targets, kernel });
  const text = renderExplanation(explanation, outcome, !output && wantsColour(terminal));
  if (output) {
    writeOutput(terminal, output, [text]);
    remark(terminal, `Wrote ${output}.`);
  } else {
    await print(terminal, [text]);
  }
  return settings.failOn === 'never' || explanation.isAnswered;
}
