import { assess } from '../../assess.js';
import { explainBuild } from '../../explain/explain.js';
import { logText } from '../../render/escape.js';
import { renderExplanation } from '../../render/explain.js';
import { isReport, loadReport } from '../../report/load.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import { parseTargetList } from '../../targets/list.js';
import type { Invocation } from '../arguments.js';
import { prepareOutput, print, writeOutput } from '../output.js';
import { wantsColour, withProgress } from '../terminal.js';

export async function explain(invocation: Invocation): Promise<boolean> {
  const { paths, output, target, kernel } = invocation;
  const targets = target === undefined ? undefined : parseTargetList(target, '--target');
  const saved = paths.length === 1 && isReport(paths[0]!) ? await loadReport(paths[0]!) : undefined;
  // A config file that leaves kernels out, or turns a rule off, does so for the check.
  const given = { ...invocation.settings, kernels: invocation.settings.kernels ?? true };
  const settings = { ...(await loadSettings(given, '.', saved?.settings)), rules: undefined };
  if (output) prepareOutput(output);
  const head = saved ?? (await withProgress(invocation, settings, (options) => inspect(paths, options)));

  const outcome = assess(head, settings);
  const explanation = explainBuild(outcome, { targets, kernel });
  const text = renderExplanation(explanation, outcome, !output && wantsColour());
  if (output) {
    writeOutput(output, [text]);
    process.stderr.write(`${logText(`Wrote ${output}.`)}\n`);
  } else {
    await print([text]);
  }
  return settings.failOn === 'never' || explanation.isAnswered;
}
