import { sum } from '../util/collections.js';
import { bundlesOf } from '../build/components.js';
import type { Bundle } from '../inventory/code.js';
import { formatCount, formatSize, plural } from '../util/words.js';
import type { Rule } from './rule.js';

export const compressionLost: Rule = {
  id: 'compression-lost',
  severity: 'warning',
  needsBase: true,
  *check({ pairing }) {
    for (const { base, head, paired, baseOnly, headOnly } of pairing?.pairs ?? []) {
      // A folder's files are counted like units that do not pair.
      const isFolder = head.kind === 'folder';
      const groups = isFolder
        ? [[bundlesOf(base), bundlesOf(head)]]
        : [
            ...paired.map(([from, to]) => [from.bundles, to.bundles]),
            [baseOnly, headOnly].map((units) => bundlesOf({ units })),
          ];
      const losses = groups.map(([before, after]) => lossBetween(before!, after!)).filter(({ count }) => count > 0);
      if (losses.length === 0) continue;

      const total = isFolder ? bundlesOf(head).length : head.units.length;
      const count = Math.min(
        total,
        sum(losses, (loss) => loss.count),
      );
      const added = sum(losses, (loss) => loss.added);
      const flag = bundlesOf(head).some(({ format }) => format === 'fatbin')
        ? '`-Xfatbin=-compress-all`'
        : '`--offload-compress`';
      yield {
        path: head.path,
        units: count,
        compared: true,
        message: `${formatCount(count)} of ${plural(total, isFolder ? 'file' : 'unit')} ${count === 1 ? 'is' : 'are'} no longer compressed.${added > 0 ? ` That adds ${formatSize(added)}.` : ''}`,
        help:
          head.kind === 'file'
            ? `Check that ${flag} reaches the compiler.`
            : 'Check the compression option of the tool that writes these files.',
      };
    }
  },
};

function lossBetween(before: Bundle[], after: Bundle[]): { count: number; added: number } {
  const packed = (bundles: Bundle[]): number => bundles.filter(({ compression }) => compression).length;
  const plain = (bundles: Bundle[]): number =>
    bundles.filter(({ compression, unreadable }) => !compression && !unreadable).length;
  const stored = (bundles: Bundle[]): number => sum(bundles, ({ storedSize }) => storedSize);
  return {
    count: Math.min(packed(before) - packed(after), plain(after) - plain(before)),
    added: stored(after) - stored(before),
  };
}
