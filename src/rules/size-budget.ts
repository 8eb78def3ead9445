import { WHOLE_SCAN } from '../report/finding.js';
import { pathMatcher } from '../util/paths.js';
import { type Budget, formatGrowth } from '../settings/settings.js';
import { shippedSize } from '../build/sizes.js';
import { formatChange, formatSize } from '../util/words.js';
import type { Context, Draft, Rule } from './rule.js';

export const sizeBudget: Rule = {
  id: 'size-budget',
  severity: 'error',
  *check(context) {
    yield* checkBudget(context, context.settings, WHOLE_SCAN, () => true);
    for (const override of context.settings.overrides)
      yield* checkBudget(context, override, override.path, pathMatcher([override.path]));
  },
};

function* checkBudget(
  { files, pairing }: Context,
  { maxSize, maxGrowth }: Budget,
  path: string,
  isIncluded: (path: string) => boolean,
): Generator<Draft> {
  if (maxSize === undefined && !maxGrowth) return;
  const size = shippedSize(files, isIncluded);
  const help = (key: string): string => `Look for the cause among the largest files and kernels, or raise \`${key}\`.`;
  if (maxSize !== undefined && size > maxSize) {
    const message = `The files with GPU code total ${formatSize(size)}, ${formatSize(size - maxSize)} over the \`max-size\` of ${formatSize(maxSize)}.`;
    yield { path, message, help: help('max-size') };
  }
  if (!maxGrowth || !pairing) return;

  // A base file counts if it is now one that matches, whatever version its name had.
  const current = new Map([...pairing.files].map(([from, to]) => [from.path, to.path]));
  const before = shippedSize(pairing.base, (each) => isIncluded(current.get(each) ?? each));
  if (size - before > ('percent' in maxGrowth ? (before * maxGrowth.percent) / 100 : maxGrowth.bytes)) {
    const message = `The files with GPU code grew by ${formatChange(before, size)}, more than the \`max-growth\` of ${formatGrowth(maxGrowth)}.`;
    yield { path, message, help: help('max-growth'), compared: true };
  }
}
