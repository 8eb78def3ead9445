import { existsSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix } from 'node:path';
import { mayHideCode } from '../../analysis/damage.js';
import { isDamaged } from '../../compare/mend.js';
import { hasGpuCode, type Inventory } from '../../inventory/inventory.js';
import { isReport, loadReport } from '../../report/load.js';
import type { Report } from '../../report/report.js';
import { distinct } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { listOf, plural, quote, shorten } from '../../util/words.js';
import { LEG_FILE, type LegFile, REPORT_FILE } from '../artifacts/files.js';
import { hasArtifactService } from '../artifacts/service.js';
import { canBeBaseline } from '../artifacts/store.js';
import { expandPaths } from '../paths.js';
import type { Step } from '../run.js';
import { chooseBaseCommit } from './commit.js';
import { NoBaselineError, warned } from './problems.js';
import { storedBaseline } from './stored.js';

const NO_SERVICE =
  'Reports are not stored on GitHub Enterprise Server. Set `baseline` to a report or a build of the base.';

/** What the head is compared with, and what leg.json records of the search for it. */
export interface Baseline extends Pick<LegFile, 'base' | 'search' | 'notes' | 'history' | 'wholeAt' | 'isOutOfReach'> {
  build?: Inventory | Report;
  /** Reports of earlier builds with intact copies of the files that are damaged in the baseline, nearest first. */
  standIns?: Report[];
}

/** Finds the baseline. A failure becomes a note, so that the build is still checked and the comment written. */
export async function findBaseline(step: Step, built: string, head: Head): Promise<Baseline> {
  try {
    if (step.inputs.baseline.length > 0) return await givenBaseline(step.inputs.baseline, head);
    if (!hasArtifactService()) return { notes: [NO_SERVICE] };
    return await storedBaseline(step, await chooseBaseCommit(step, built), head.inventory);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { isOutOfReach: !(error instanceof NoBaselineError), notes: warned([error.message]) };
  }
}

/** The `path` on disk of a file or folder to scan, and the `name` under which the report shows it. */
export interface Named {
  path: string;
  name: string;
}

/** The build that is being checked, and how it was scanned. */
interface Head {
  inputs: Named[];
  inventory: Inventory;
  scan: (inputs: Named[]) => Promise<Inventory>;
}

/** Loads the report, or scans the build, that the `baseline` input names. Throws a UserError if it is unusable. */
async function givenBaseline(lines: string[], head: Head): Promise<Baseline> {
  const names = lines.map((line) => (isAbsolute(line) ? basename(line) : line));
  const file = shorten(listOf(names, 3), 300);
  const build = await read(lines, head).catch((error: unknown) => {
    if (error instanceof UserError)
      error.message = `The baseline ${quote(file)} is not used. ${error.message} Set \`baseline\` to a report or a build of the base.`;
    throw error;
  });
  const damaged = build.files.filter(({ faults }) => faults?.length).length;
  const note = `The baseline has ${plural(damaged, 'file')} that could not be read whole, where a loss may not show.`;
  return { build, base: { file }, notes: damaged > 0 ? [note] : [] };
}

async function read(lines: string[], head: Head): Promise<Inventory | Report> {
  const paths = expandPaths(lines, 'baseline', NoBaselineError).map(reportInDownload);
  if ((await Promise.all(paths.map(isReport))).includes(true)) {
    if (paths.length > 1) throw new UserError('The input names a report and other files.');
    // The folder is passed separately so that errors name only the file. A runner's path is no use in a PR comment.
    const report = await loadReport(basename(paths[0]!), dirname(paths[0]!));
    if (canBeBaseline(report)) return report;
  } else {
    const inventory = await head.scan(namedLike(head.inputs, paths));
    if (inventory.files.some(hasGpuCode)) return inventory;
    const unread = inventory.files.find((file) => isDamaged(file) || mayHideCode(file));
    if (unread) throw new UserError(`${quote(unread.path)} could not be read.`);
  }
  throw new NoBaselineError('That build has no GPU code.');
}

/** Returns the path of report.json if `path` is a downloaded report artifact, and otherwise `path` itself. */
function reportInDownload(path: string): string {
  return [REPORT_FILE, LEG_FILE].every((name) => existsSync(join(path, name))) ? join(path, REPORT_FILE) : path;
}

/** Names the base's files as if they lay in the head's folder, so that exclusions and overrides match both. */
function namedLike(head: Named[], paths: string[]): Named[] {
  const places = isLoneFolder(head.map(({ path }) => path))
    ? [head[0]!.name]
    : distinct(head.map(({ name }) => posix.dirname(name)));
  const place = places.length === 1 && places[0] !== '.' ? places[0]! : '';
  return paths.map((path) => ({ path, name: isLoneFolder(paths) ? place : posix.join(place, basename(path)) }));
}

function isLoneFolder(paths: string[]): boolean {
  return paths.length === 1 && statSync(paths[0]!).isDirectory();
}
