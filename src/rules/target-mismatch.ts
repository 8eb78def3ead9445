import { misnamedAs, namedTarget } from '../build/components.js';
import type { Rule } from './rule.js';

export const targetMismatch: Rule = {
  id: 'target-mismatch',
  severity: 'error',
  *check({ files }) {
    for (const file of files) {
      const { path, bundles } = file;
      for (const { offset, images } of bundles) {
        for (const { target, compiledFor } of images) {
          if (!compiledFor) continue;
          yield {
            path,
            target,
            offset,
            declared: target,
            measured: compiledFor,
            message: `An entry is labelled ${target}, but its code was compiled for ${compiledFor}. Its bundle is at offset ${offset}.`,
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
