import { assess } from '../../assess.js';
import type { Inventory } from '../../inventory/inventory.js';
import { renderHtml } from '../../render/html/page.js';
import { progressReporter } from '../../render/progress.js';
import { renderText } from '../../render/text.js';
import type { Outcome } from '../../judge/outcome.js';
import { inspect } from '../../scan/inspect.js';
import { loadSettings } from '../../settings/load.js';
import type { Settings } from '../../settings/settings.js';
import { messageOf } from '../../util/errors.js';
import { quote } from '../../util/words.js';
import { downloadBuilds } from '../artifacts/builds.js';
import { fitReport, TOO_LARGE, writeReport } from '../artifacts/fit.js';
import type { LegFile } from '../artifacts/leg-file.js';
import { hasArtifactService } from '../artifacts/service.js';
import { store, type Stored } from '../artifacts/store.js';
import { findBaseline } from '../base/baseline.js';
import type { Named } from '../base/given.js';
import { builtCommitOf } from '../checkout.js';
import { fail, info, warn } from '../log.js';
import { exclusionsOf, expandPaths, reportedName } from '../paths.js';
import { annotateFindings } from '../publish/annotations.js';
import { postComment, withdrawOwnComment } from '../publish/comment.js';
import { extendHistory } from '../publish/history.js';
import { gate, publishResults } from '../publish/results.js';
import { failsForBaseline, legOf, verdictOf } from '../publish/verdict.js';
import type { Step } from '../step.js';
import { withScratchFolder } from '../temp.js';

/** `mode: all` and `mode: scan`. */
export async function scanMode(step: Step): Promise<void> {
  const { inputs } = step;
  const { outcome, legFile } = await check(step);
  const reportPath = await writeReport(outcome.report);
  const { nameTaken, mapUrl } = await keep(step, outcome, reportPath, legFile);

  const leg = legOf(legFile, outcome, mapUrl);
  const verdict = verdictOf(step, [leg]);
  process.stdout.write(`${renderText(leg).trimEnd()}\n`);
  // Under a shared name, the comment is the other step's.
  const problems = nameTaken
    ? [sharedName(inputs.name)]
    : await postComment(step, verdict, inputs.name, legFile.comment);
  await publishResults(verdict, problems, reportPath);
  annotateFindings(outcome.findings);
  if (nameTaken) fail(problems);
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
  const outcome = assess(head, settings, {
    base: baseline.build,
    standIns: baseline.standIns,
    config,
    commit: built,
    pull: run.pull?.number,
  });
  const legFile: LegFile = {
    name: inputs.name,
    comment: inputs.mode === 'all' ? inputs.comment : 'never',
    threshold: inputs.threshold,
    pull: run.pull?.number,
    job: inputs.job,
    search: baseline.search,
    base: baseline.source,
    notes: [...notes, ...baseline.notes],
    isOutOfReach: baseline.isOutOfReach,
    wholeAt: baseline.wholeAt,
    history: extendHistory(baseline, outcome, built),
  };
  legFile.lacksBaseline = failsForBaseline(step, legFile, outcome.report);
  return { outcome, legFile };
}

async function scan(inputs: Named[], { exclude, kernels }: Settings): Promise<Inventory> {
  const progress = progressReporter((text) => process.stdout.write(text), false);
  try {
    return await inspect(inputs, { exclude, kernels, onProgress: (state) => progress.update(state) });
  } finally {
    progress.finish();
  }
}

/** Stores as much of the report as a later run will read, and notes in `leg` what was left out. */
async function keep(step: Step, outcome: Outcome, reportPath: string, leg: LegFile): Promise<Stored> {
  if (!hasArtifactService()) {
    info('The report is not stored on GitHub Enterprise Server. Keep the file at `report-path` to use as `baseline`.');
    return {};
  }
  const fitted = await fitReport(outcome.report, reportPath);
  if (!fitted) {
    const problem = `Even without kernels the report is ${TOO_LARGE}, so it is not stored and is no baseline. Split the scan into steps with a \`name\` each.`;
    warn(problem);
    leg.notes.push(problem);
    return {};
  }
  leg.trimmed = fitted.trimmed;
  if (fitted.trimmed) {
    leg.notes.push(`The report is ${TOO_LARGE}, so it is stored without kernel detail. The verdict is not affected.`);
  }
  return store(step, { report: outcome.report, path: fitted.path, leg, drawMap: () => renderHtml(outcome) });
}

function sharedName(name: string): string {
  return (
    `Another step of this run already uses the name ${quote(name)}, so this report was not stored. ` +
    'Set `name` to something different for each matrix leg and each step. ' +
    'A reusable workflow that is called twice must take the name as an input.'
  );
}
