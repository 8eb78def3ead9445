import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadSettings } from '../../settings/load.js';
import { UserError } from '../../util/errors.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { Settings } from '../../settings/settings.js';
import { quote } from '../../util/words.js';
import { renderHtml } from '../../render/html/page.js';
import { renderJson } from '../../report/json.js';
import { progressReporter } from '../../render/progress.js';
import { renderText } from '../../render/text.js';
import { assess } from '../../assess.js';
import { inspect } from '../../scan/inspect.js';
import { downloadBuilds } from '../artifacts/builds.js';
import { type LegFile, REPORT_FILE } from '../artifacts/leg-file.js';
import { store } from '../artifacts/store.js';
import { findBaseline } from '../base/baseline.js';
import { builtCommit } from '../base/commit.js';
import { expandPaths } from '../paths.js';
import { annotateFindings } from '../publish/annotations.js';
import { postComment } from '../publish/comment.js';
import { gate } from '../publish/gate.js';
import { setOutputs } from '../publish/outputs.js';
import { writeSummary } from '../publish/summary.js';
import { legOf, verdictOf } from '../publish/verdict.js';
import type { Step } from '../step.js';
import { jobFolder, withScratchFolder } from '../temp.js';

/** `mode: all` and `mode: scan`. */
export async function scanMode(step: Step): Promise<void> {
  const { inputs, run } = step;
  const settings = await loadSettings(inputs.settings, process.cwd());
  const head = await scan(step, settings);
  const baseline = await findBaseline(step);
  const outcome = assess(head, settings, baseline.report, builtCommit(step));
  const { report } = outcome;

  const reportPath = join(await jobFolder(), REPORT_FILE);
  await writeFile(reportPath, renderJson(report));
  const legFile: LegFile = {
    name: inputs.name,
    comment: inputs.mode === 'all' ? inputs.comment : 'never',
    pull: run.pull?.number,
    search: baseline.search,
    base: baseline.source,
    notes: baseline.notes,
  };
  const { nameTaken, mapUrl } = await store(step, reportPath, legFile, () => renderHtml(outcome));

  const leg = legOf(legFile, outcome, mapUrl);
  const verdict = verdictOf(run, [leg]);
  process.stdout.write(`${renderText(leg).trimEnd()}\n`);
  // Under a shared name, the comment is the other step's.
  const problems = nameTaken
    ? [sharedName(inputs.name)]
    : await postComment(step, verdict, inputs.name, legFile.comment);
  await writeSummary(verdict, problems);
  await setOutputs(verdict, reportPath);
  annotateFindings(report);
  if (nameTaken) throw new UserError(sharedName(inputs.name));
  gate([leg]);
}

async function scan(step: Step, { exclude, kernels }: Settings): Promise<Inventory> {
  const paths = await expandPaths(step.inputs.paths);
  return withScratchFolder(async (folder) => {
    const builds = await downloadBuilds(step, folder);
    const progress = progressReporter((text) => process.stdout.write(text), false);
    try {
      return await inspect([...paths, ...builds], { exclude, kernels, onProgress: (state) => progress.update(state) });
    } finally {
      progress.finish();
    }
  });
}

function sharedName(name: string): string {
  return (
    `Another step of this run already uses the name ${quote(name)}, so this report was not stored. ` +
    'Set `name` to something different for each matrix leg and each step.'
  );
}
