import { hasGpuCode } from '../inventory/gpu-code.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { baseName } from '../util/paths.js';
import { plural, quote } from '../util/words.js';
import type { Rule } from './rule.js';

export const noDeviceCode: Rule = {
  title: 'no device code',
  kind: 'damage',
  severity: 'error',
  remark: 'none',
  *check(context) {
    const { components, inventory } = context.build;
    const hasCode = components.some(
      ({ traits, state, files }) => traits.demand !== 'none' && (state !== 'read' || files.some(hasGpuCode)),
    );
    // What could not be read has an error of its own, and may be where the code is.
    if (hasCode || context.hasUnread()) return;
    const read = inventory.files.filter(({ skipped, unread }) => !skipped && !unread).length;
    const found =
      read === 0 ? 'The paths hold no binary that could be inspected.' : `${plural(read, 'binary file')} had none.`;
    const compiler = inventory.files.find(({ compilesAtRunTime }) => compilesAtRunTime);
    yield {
      path: WHOLE_SCAN,
      message: `No GPU code was found. ${found}${compiler ? ` ${quote(baseName(compiler.path))} compiles its kernels at run time.` : ''}`,
      help: compiler
        ? 'If that is all the GPU code that it should have, there is nothing to check here: leave it out, or waive this rule. Otherwise check that the build did not fall back to the CPU.'
        : 'Check the path and `exclude`, and that the build did not fall back to the CPU, as it does when a HIP option is misspelt or renamed.',
    };
  },
};
