import { type Build, outermostOf } from '../analysis/build.js';
import type { Problem, Words } from '../analysis/problem.js';
import { isRepackaged } from '../changes/comparison.js';
import { WHOLE_SCAN } from '../report/finding.js';
import { roundedUp } from '../settings/limits.js';
import type { Budget, Growth } from '../settings/settings.js';
import { sum } from '../util/collections.js';
import { pathMatcher } from '../util/globs.js';
import { formatChange, formatGrowth, formatSize } from '../util/words.js';
import type { Check, Rule, Scene } from './rule.js';

type Filter = (path: string) => boolean;

interface Excess extends Problem {
  weight: number;
  limit: number;
}

/** Finds builds over `max-size`. If base was over it too, the problem counts as new only if the size has grown. */
const overTotal: Check<Excess> = {
  *detect({ build, asked }) {
    for (const { path, override, maxSize, isIncluded } of budgetsIn(asked)) {
      const size = maxSize === undefined ? 0 : shippedSize(build, isIncluded);
      if (maxSize !== undefined && size > maxSize)
        yield { path, weight: size, limit: maxSize, raised: { maxSize: roundedUp(size), override } };
    }
  },
  describe: (excess) => describeExcess('The files with GPU code total', excess, 'max-size'),
};

const overFileSize: Check<Excess> = {
  *detect({ build, asked: { maxFileSize: limit = Infinity } }) {
    for (const { path, size } of build.outermost)
      if (size > limit) yield { path, weight: size, limit, raised: { maxFileSize: roundedUp(size) } };
  },
  describe: (excess) => describeExcess('The file is', excess, 'max-file-size'),
};

const overGrowth: Check<{ before: number; after: number; limit: Growth }> = {
  *detect({ diff, asked }) {
    for (const { path, override, maxGrowth: limit, isIncluded } of budgetsIn(asked)) {
      if (!limit || !diff) continue;
      const sizeOf = isRepackaged(diff) ? installedSize : shippedSize;
      // A file of base is matched by its path in the head, since the version in its name may have changed.
      const before = sizeOf(diff.base, (each) => isIncluded(diff.pathNow(each)));
      const after = sizeOf(diff.head, isIncluded);
      const growth = after - before;
      if (growth <= ('percent' in limit ? (before * limit.percent) / 100 : limit.bytes)) continue;
      const maxGrowth =
        'percent' in limit ? { percent: Math.ceil((100 * growth) / before) } : { bytes: roundedUp(growth) };
      // If base's size is zero, no percentage would allow the growth, so no higher limit is suggested.
      yield { path, change: 'other', before, after, limit, raised: before > 0 ? { maxGrowth, override } : undefined };
    }
  },
  describe: ({ before, after, limit }) => ({
    message: `The files with GPU code grew by ${formatChange(before, after)}, more than the \`max-growth\` of ${formatGrowth(limit)}.`,
    help: helpFor('max-growth'),
  }),
};

export const sizeBudget: Rule = {
  title: 'over budget',
  severity: 'error',
  checks: [overTotal, overGrowth, overFileSize],
};

function budgetsIn(asked: Scene['asked']): (Budget & { path: string; override?: string; isIncluded: Filter })[] {
  const own = asked.overrides.filter(({ maxSize, maxGrowth }) => (maxSize ?? maxGrowth) !== undefined);
  return [
    { ...asked, path: WHOLE_SCAN, isIncluded: () => true },
    ...own.map((override) => ({ ...override, override: override.path, isIncluded: pathMatcher([override.path]) })),
  ];
}

function describeExcess(start: string, { weight: size, limit }: Excess, key: string): Words {
  const message = `${start} ${formatSize(size)}, ${formatSize(size - limit)} over the \`${key}\` of ${formatSize(limit)}.`;
  return { message, help: helpFor(key) };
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
