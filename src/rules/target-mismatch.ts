import { misnamedAs, namedTarget } from '../analysis/damage.js';
import type { Problem } from '../analysis/problem.js';
import { loadsAs } from '../analysis/unit.js';
import { plural } from '../util/words.js';
import type { Check, Rule } from './rule.js';

interface Mismatch extends Problem {
  target: string;
  actual: string;
}

const mislabelledEntry: Check<Mismatch & { offset: number }> = {
  *detect({ build }) {
    for (const { path, bundles } of build.inventory.files) {
      for (const { offset, images } of bundles) {
        for (const image of images) {
          const actual = image.compiledFor ?? (loadsAs(image) === image.narrowedTo ? undefined : image.narrowedTo);
          if (actual) yield { path, target: image.target, actual, offset, gist: actual };
        }
      }
    }
  },
  describe: ({ target, actual, offset }) => ({
    offset,
    declared: target,
    measured: actual,
    message: `A bundle entry is labelled ${target}, but its code was compiled for ${actual}. The bundle is at offset ${offset}.`,
    help: 'The runtime chooses an entry by its label, and then fails to load the code. Check the order of `-targets` and `-input` in the bundling step.',
  }),
};

const misnamedFile: Check<Mismatch & { isByFolder: boolean }> = {
  *detect({ build }) {
    for (const file of build.inventory.files) {
      const actual = misnamedAs(file);
      if (actual)
        yield { path: file.path, target: namedTarget(file)!, actual, isByFolder: file.folderTarget !== undefined };
    }
  },
  describe: ({ target, actual, isByFolder }) => ({
    declared: target,
    measured: actual,
    message: `${isByFolder ? "The file's folder" : 'The file'} is named for ${target}, but ${isByFolder ? 'the file ' : ''}holds code for ${actual}.`,
    help: 'The loader chooses the file by that name. Generate the file again, and check the step that copies or renames it.',
  }),
};

export const targetMismatch: Rule = {
  title: 'mislabelled image',
  severity: 'error',
  remark: 'mislabelled',
  headline: (findings) => plural(findings.length, 'mislabelled image'),
  checks: [mislabelledEntry, misnamedFile],
};
