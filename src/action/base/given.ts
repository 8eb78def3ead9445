// The `baseline` input.
import { existsSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { mayHideCode } from '../../analysis/damage.js';
import { isDamaged } from '../../compare/mend.js';
import { hasGpuCode } from '../../inventory/gpu-code.js';
import type { Inventory } from '../../inventory/inventory.js';
import { isReport, loadReport } from '../../report/load.js';
import type { Report } from '../../report/report.js';
import { distinct } from '../../util/collections.js';
import { UserError } from '../../util/errors.js';
import { quote } from '../../util/words.js';
import { LEG_FILE, REPORT_FILE } from '../artifacts/leg-file.js';
import { hasDeviceCode } from '../artifacts/store.js';
import { expandPaths, reportedName } from '../paths.js';
import { NoneYet } from './problems.js';

/** A file or folder, and the path that the report has for it. */
export interface Named {
  path: string;
  name: string;
}

/** The build that is being checked, and how it was scanned. */
export interface Head {
  inputs: Named[];
  inventory: Inventory;
  scan: (inputs: Named[]) => Promise<Inventory>;
}

/** Throws a UserError that says why the lines give no baseline. */
export async function readGivenBaseline(lines: string[], head: Head): Promise<Inventory | Report> {
  const paths = expandPaths(lines, 'baseline', NoneYet).map(reportInDownload);
  if ((await Promise.all(paths.map(isReport))).includes(true)) {
    if (paths.length > 1) throw new UserError('It names a report and other files.');
    const [path] = paths as [string];
    const report = await loadReport(path).catch((error: unknown) => {
      // The message goes into the comment, where the runner's folders mean nothing.
      throw error instanceof UserError ? new UserError(error.message.replaceAll(path, reportedName(path))) : error;
    });
    if (hasDeviceCode(report)) return report;
  } else {
    const inventory = await head.scan(namedLike(head.inputs, paths));
    if (inventory.files.some(hasGpuCode)) return inventory;
    const unread = inventory.files.find((file) => isDamaged(file) || mayHideCode(file));
    if (unread) throw new UserError(`${quote(unread.path)} could not be read.`);
  }
  throw new NoneYet('That build has no GPU code.');
}

/** actions/download-artifact unpacks a stored report into a folder. */
function reportInDownload(path: string): string {
  return [REPORT_FILE, LEG_FILE].every((name) => existsSync(join(path, name))) ? join(path, REPORT_FILE) : path;
}

/** Reports the other build's files where the head has its own, so that exclusions and overrides apply to both. */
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
