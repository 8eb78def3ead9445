import { type FileRecord, hasGpuCode } from '../inventory/inventory.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { baseName } from '../util/paths.js';
import { plural, quote } from '../util/words.js';
import type { Check, Rule } from './rule.js';

const nothingFound: Check<{ read: number; compiler?: FileRecord }> = {
  *detect({ build: { components, inventory } }) {
    const isUnread = components.some(({ traits, state }) => traits.demand !== 'none' && state === 'uninspected');
    if (isUnread || inventory.files.some(hasGpuCode)) return;
    const read = inventory.files.filter(
      ({ skipped, unread, foreignCode }) => !skipped && !unread && !foreignCode,
    ).length;
    yield { path: WHOLE_SCAN, read, compiler: inventory.files.find(({ compilesAtRunTime }) => compilesAtRunTime) };
  },
  describe({ read, compiler }) {
    const found =
      read === 0
        ? 'The paths hold no binary that could be inspected.'
        : `${plural(read, 'binary file')} had no GPU code.`;
    return {
      message: `No GPU code was found. ${found}${compiler ? ` ${quote(baseName(compiler.path))} compiles its kernels at run time.` : ''}`,
      help: compiler
        ? 'If all kernels are compiled at run time, fatcheck has nothing to check here. Otherwise check that the build did not fall back to the CPU.'
        : 'Check the path and `exclude`, and that the build did not fall back to the CPU, as it does when a HIP option is misspelt or renamed.',
    };
  },
};

export const noDeviceCode: Rule = {
  title: 'no device code',
  severity: 'error',
  remark: 'none',
  checks: [nothingFound],
};
