import { assess } from '../../assess.js';
import type { Inventory } from '../../inventory/inventory.js';
import type { Outcome } from '../../judge/outcome.js';
import { showingProgress } from '../../render/progress.js';
import { renderText } from '../../render/text.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import type { Settings } from '../../settings/settings.js';
import { messageOf } from '../../util/errors.js';
import { quote } from '../../util/words.js';
import { downloadBuilds } from '../artifacts/builds.js';
import { type LegFile, writeReport } from '../artifacts/files.js';
import { store } from '../artifacts/store.js';
import { findBaseline, type Named } from '../base/baseline.js';
import { builtCommitOf } from '../checkout.js';
import { fail, warn } from '../log.js';
import { exclusionsOf, expandPaths, reportedName } from '../paths.js';
import { annotateFindings } from '../publish/annotations.js';
import { postComment, withdrawOwnComment } from '../publish/comment.js';
import { extendHistory } from '../publish/history.js';
import { gate, publishResults } from '../publish/results.js';
import { failsForBaseline, legOf, verdictOf } from '../publish/verdict.js';
import type { Step } from '../run.js';
import { withScratchFolder } from '../temp.js';

/** Runs `mode: all` and `mode: scan`. */
export async function scanMode(step: Step): Promise<void> {
  const { inputs } = step;
  const { outcome, legFile } = await check(step);
  const reportPath = await writeReport(outcome.report);
  const { isNameTaken, mapUrl } = await store(step, outcome, reportPath, legFile);

  const leg = legOf(legFile, outcome, mapUrl);
  const verdict = verdictOf(step, [leg]);
  process.stdout.write(`${renderText(leg).trimEnd()}\n`);
  // No comment is posted if another step has the same `name`, since it would overwrite that step's comment.
  const problems = isNameTaken
    ? [sharedName(inputs.name)]
    : await postComment(step, verdict, inputs.name, legFile.comment);
  await publishResults(verdict, problems, reportPath);
  annotateFindings(outcome.findings);
  if (isNameTaken) fail(problems);
  else gate([leg]);
}

async function check(step: Step): Promise<{ outcome: Outcome; legFile: LegFile }> {
  const { inputs, run } = step;
  const paths = expandPaths(inputs.paths, 'path');
  const exclude = [...(inputs.settings.exclude ?? []), ...exclusionsOf(inputs.negatedPaths, paths)];
  const { settings, config } = await loadSettings({ ...inputs.settings, exclude }, process.cwd());

  const notes = [];
  let built = run.sha;
  try {
    if (run.pull) built = await builtCommitOf(step, run.pull, paths);
  } catch (error) {
    if (settings.failOn !== 'never') throw error;
    notes.push(messageOf(error));
    warn(messageOf(error));
    await withdrawOwnComment(step, messageOf(error));
    run.pull = undefined;
  }

  const { head, baseline } = await withScratchFolder(async (folder) => {
    const named = [
      ...paths.map((path) => ({ path, name: reportedName(path) })),
      ...(await downloadBuilds(step, folder)),
    ];
    const inventory = await scan(named, settings);
    const scanned = { inputs: named, inventory, scan: (others: Named[]) => scan(others, settings) };
    return { head: inventory, baseline: await findBaseline(step, built, scanned) };
  });
  const { build, standIns, ...facts } = baseline;
  const pull = run.pull?.number;
  const outcome = assess(head, settings, { base: build, standIns, config, commit: built, pull });
  const legFile: LegFile = {
    ...facts,
    name: inputs.name,
    comment: inputs.mode === 'all' ? inputs.comment : 'never',
    threshold: inputs.threshold,
    pull,
    job: inputs.job,
    notes: [...notes, ...facts.notes],
    history: extendHistory(baseline, outcome, built),
  };
  legFile.lacksBaseline = failsForBaseline(step, legFile, outcome.report);
  return { outcome, legFile };
}

function scan(inputs: Named[], { exclude, kernels }: Settings): Promise<Inventory> {
  return showingProgress(process.stdout, false, (onProgress) => inspect(inputs, { exclude, kernels, onProgress }));
}

function sharedName(name: string): string {
  return (
    `Another step of this run already uses the name ${quote(name)}, so this report was not stored. ` +
    'Set `name` to something different for each matrix leg and each step. ' +
    'A reusable workflow that is called twice must take the name as an input.'
  );
}
