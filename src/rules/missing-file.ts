import { type TensileHost, tensileHostsOf } from '../analysis/tensile-hosts.js';
import { targetsOf } from '../report/finding.js';
import { byTarget } from '../targets/target.js';
import { distinct } from '../util/collections.js';
import { baseName } from '../util/paths.js';
import { listOf, plural, quote, shorten } from '../util/words.js';
import { fromStores, type StoreProblem } from './from-stores.js';
import { unitsIn } from './gaps.js';
import { danglingLinks, goneLibraries } from './linking.js';
import type { Check, Rule } from './rule.js';

const inStores = fromStores('missing-file');

/** Finds files that a kernel store lacks. If base had the file, it is an error even if another package may have it. */
const filesOfStores: Check<StoreProblem & { mayBeElsewhere?: boolean }> = {
  *detect(scene) {
    for (const problem of inStores.detect(scene)) {
      const names = new Set(problem.files);
      const hadIt = scene.diff?.changeOf(problem.component)?.base?.files.some(({ path }) => names.has(baseName(path)));
      const mayBeElsewhere = problem.severity === 'notice';
      if (!hadIt || problem.severity === 'warning') yield problem;
      else yield { ...problem, severity: 'error', change: 'loss', mayBeElsewhere };
    }
  },
  describe(problem, gpus) {
    const help =
      'The base build had this file. Put it back. If it moved to another package, add that package to the scan.';
    return { ...problem.describe(gpus), ...(problem.mayBeElsewhere && { help }) };
  },
};

/** Finds a Tensile folder that was beside its library on base, and is now somewhere that the library does not look. */
const strayFolder: Check<{ host: TensileHost }> = {
  *detect({ diff }) {
    if (!diff) return;
    const hadFolder = new Set(
      tensileHostsOf(diff.base).flatMap(({ file, beside }) => (beside ? diff.files.next(file) : [])),
    );
    for (const host of tensileHostsOf(diff.head)) {
      const { file, folders, beside } = host;
      if (hadFolder.has(file) && !beside && folders.length > 0) yield { path: file.path, change: 'loss', host };
    }
  },
  describe({ host: { file, folders } }) {
    const place = `${file.loadsTensile!.toLowerCase()}/library`;
    return {
      subject: place,
      message: `The Tensile folder is no longer beside the library. ${file.loadsTensile} looks for ${quote(place)} in its own folder, and the scan has only ${quote(folders[0]!.path)}, so matrix multiplications will fail on every GPU.`,
      help: 'Install the folder beside the library again.',
    };
  },
};

export const missingFile: Rule = {
  title: 'missing file',
  severity: 'error',
  findsLosses: true,
  remark: 'file missing',
  headline(findings) {
    const { subject } = findings[0]!;
    const what = findings.length === 1 && subject ? quote(shorten(subject, 50)) : plural(unitsIn(findings), 'file');
    const gpus = listOf(distinct(findings.flatMap(targetsOf)).sort(byTarget), 3);
    return `${what} missing${gpus && ` for ${gpus}`}`;
  },
  checks: [filesOfStores, strayFolder, goneLibraries, danglingLinks],
};
