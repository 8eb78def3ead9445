import { assess } from '../../assess.js';
import { explainBuild } from '../../explain/explain.js';
import { renderExplanation } from '../../render/explain.js';
import { loadIfReport } from '../../report/load.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import { parseTargetList } from '../../targets/list.js';
import type { Invocation } from '../arguments.js';
import { deliver, prepareOutput } from '../output.js';
import { type Terminal, wantsColour, withProgress } from '../terminal.js';

export async function explain(invocation: Invocation, terminal: Terminal): Promise<boolean> {
  const { paths, output, target, kernel } = invocation;
  const targets = target === undefined ? undefined : parseTargetList(target, '--target');
  const saved = await loadIfReport(paths, terminal.cwd);
  // The config's `kernels` and `rules` are ignored, since they are meant for the check.
  const given = { ...invocation.settings, kernels: invocation.settings.kernels ?? true };
  const settings = { ...(await loadSettings(given, terminal.cwd, saved?.settings)).settings, rules: undefined };
  prepareOutput(terminal, output);
  const head = saved ?? (await withProgress(terminal, invocation, settings, (options) => inspect(paths, options)));

  const outcome = assess(head, settings);
  const explanation = explainBuild(outcome, { targets, kernel });
  await deliver(terminal, [renderExplanation(explanation, outcome, !output && wantsColour(terminal))], output);
  return settings.failOn === 'never' || explanation.isAnswered;
}
