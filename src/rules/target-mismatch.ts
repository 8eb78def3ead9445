import { misnamedAs, namedTarget } from '../build/damage.js';
import { loadsAs } from '../build/unit.js';
import { plural } from '../util/words.js';
import type { Rule } from './rule.js';

export const targetMismatch: Rule = {
  title: 'mislabelled image',
  kind: 'damage',
  severity: 'error',
  remark: 'mislabelled',
  headline: (findings) => plural(findings.length, 'mislabelled image'),
  *check({ build }) {
    for (const file of build.inventory.files) {
      const { path, bundles } = file;
      for (const { offset, images } of bundles) {
        for (const image of images) {
          const { target, narrowedTo } = image;
          const actual = image.compiledFor ?? (loadsAs(image) === narrowedTo ? undefined : narrowedTo);
          if (!actual) continue;
          yield {
            path,
            target,
            offset,
            declared: target,
            measured: actual,
            message: `An entry is labelled ${target}, but its code was compiled for ${actual}. Its bundle is at offset ${offset}.`,
            help: 'The runtime chooses by the label and then fails to load the code. Check the order of `-targets` and `-input` in the bundling step.',
          };
        }
      }

      const [named, held] = [namedTarget(file), misnamedAs(file)];
      if (!held) continue;
      yield {
        path,
        target: named,
        declared: named,
        measured: held,
        message: `The file is named for ${named}, but holds code for ${held}.`,
        help: 'The loader chooses by the file name. Generate the file again, and check the step that copies or renames it.',
      };
    }
  },
};
