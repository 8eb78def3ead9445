import type { Unit } from '../build/unit.js';
import type { Bundle } from '../inventory/code.js';
import { sum } from '../util/collections.js';
import { formatCount, formatSize, plural } from '../util/words.js';
import type { Rule } from './rule.js';

export const compressionLost: Rule = {
  title: 'compression lost',
  kind: 'size',
  severity: 'warning',
  needsBase: true,
  *check({ diff }) {
    for (const { base, head, paired, baseOnly, headOnly } of diff?.pairs ?? []) {
      // A folder's files are counted like units that do not pair.
      const isFolder = head.traits.isFolder;
      const groups = isFolder
        ? [[base.bundles, head.bundles]]
        : [
            ...paired.map(([from, to]) => [from.bundles, to.bundles]),
            [baseOnly, headOnly].map((units: Unit[]) => units.flatMap(({ bundles }) => bundles)),
          ];
      const losses = groups.map(([before, after]) => lossBetween(before!, after!)).filter(({ count }) => count > 0);
      if (losses.length === 0) continue;

      const total = isFolder ? head.bundles.length : head.units.length;
      const count = Math.min(
        total,
        sum(losses, (loss) => loss.count),
      );
      const added = sum(losses, (loss) => loss.added);
      const flag = head.bundles.some(({ format }) => format === 'fatbin')
        ? '`-Xfatbin=-compress-all`'
        : '`--offload-compress`';
      yield {
        path: head.path,
        component: head,
        units: count,
        compared: true,
        message: `${formatCount(count)} of ${plural(total, isFolder ? 'file' : 'unit')} ${count === 1 ? 'is' : 'are'} no longer compressed.${added > 0 ? ` That adds ${formatSize(added)}.` : ''}`,
        help: head.traits.isCompiled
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
