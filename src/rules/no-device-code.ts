import { WHOLE_SCAN } from '../report/finding.js';
import { plural } from '../util/words.js';
import type { Rule } from './rule.js';

export const noDeviceCode: Rule = {
  id: 'no-device-code',
  severity: 'error',
  *check(context) {
    const { files } = context;
    // What could not be read has an error of its own, and may be where the code is.
    if (
      context.hasUnread() ||
      files.some(
        ({ bundles, kpack }) => kpack || bundles.some(({ images, unreadable }) => unreadable || images.length > 0),
      )
    )
      return;
    const read = files.filter(({ skipped }) => !skipped).length;
    yield {
      path: WHOLE_SCAN,
      message: `No GPU code was found. ${read === 0 ? 'The paths hold no binary that could be inspected.' : `${plural(read, 'binary file')} had none.`}`,
      help: 'Check the path and `exclude`, and that the build did not fall back to the CPU, as it does when a HIP option is misspelt or renamed.',
    };
  },
};
