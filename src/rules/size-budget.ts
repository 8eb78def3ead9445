import { type Build, outermostOf } from '../build/build.js';
import { isRepackaged } from '../compare/comparison.js';
import { WHOLE_SCAN } from '../report/finding.js';
import type { Budget } from '../settings/settings.js';
import { sum } from '../util/collections.js';
import { pathMatcher } from '../util/globs.js';
import { formatChange, formatGrowth, formatSize } from '../util/words.js';
import type { Context, Draft, Rule } from './rule.js';

type Filter = (path: string) => boolean;

export const sizeBudget: Rule = {
  title: 'over budget',
  kind: 'size',
  severity: 'error',
  *check(context) {
    const { settings, build } = context;
    yield* checkBudget(context, settings, WHOLE_SCAN, () => true);
    for (const override of settings.overrides)
      yield* checkBudget(context, override, override.path, pathMatcher([override.path]));

    const { maxFileSize = Infinity } = settings;
    for (const { path, size } of build.outermost.filter((file) => file.size > maxFileSize)) {
      const message = `It is ${formatSize(size)}, ${formatSize(size - maxFileSize)} over the \`max-file-size\` of ${formatSize(maxFileSize)}.`;
      yield { path, message, help: helpFor('max-file-size'), key: 'max-file-size', weight: size };
    }
  },
};

function* checkBudget(
  { build, diff }: Context,
  { maxSize, maxGrowth }: Budget,
  path: string,
  isIncluded: Filter,
): Generator<Draft> {
  const size = maxSize === undefined ? 0 : shippedSize(build, isIncluded);
  if (maxSize !== undefined && size > maxSize) {
    const message = `The files with GPU code total ${formatSize(size)}, ${formatSize(size - maxSize)} over the \`max-size\` of ${formatSize(maxSize)}.`;
    // A base that was over the budget excuses its own size, and no more.
    yield { path, message, help: helpFor('max-size'), weight: size };
  }
  if (!maxGrowth || !diff) return;

  // A base file counts if it is now one that matches, whatever version its name had.
  const current = new Map([...diff.files].map(([from, to]) => [from.path, to.path]));
  const sizeOf = isRepackaged(diff) ? installedSize : shippedSize;
  const [before, after] = [
    sizeOf(diff.base, (each) => isIncluded(current.get(each) ?? each)),
    sizeOf(build, isIncluded),
  ];
  if (after - before > ('percent' in maxGrowth ? (before * maxGrowth.percent) / 100 : maxGrowth.bytes)) {
    const message = `The files with GPU code grew by ${formatChange(before, after)}, more than the \`max-growth\` of ${formatGrowth(maxGrowth)}.`;
    yield { path, message, help: helpFor('max-growth'), compared: true };
  }
}

function shippedSize({ counted }: Build, isIncluded: Filter): number {
  return sum(outermostOf(counted.filter(({ path }) => isIncluded(path))), ({ size }) => size);
}

function installedSize({ rows }: Build, isIncluded: Filter): number {
  return Math.round(sum(rows, ({ path, installed }) => (isIncluded(path) ? installed : 0)));
}

function helpFor(key: string): string {
  return `\`fatcheck explain\` shows what would save space. If the size is intended, raise \`${key}\`.`;
}
