import type { Component } from '../analysis/component.js';
import type { Problem } from '../analysis/problem.js';
import type { Unit } from '../analysis/unit.js';
import { keptIn } from '../compare/types.js';
import type { Bundle } from '../inventory/code.js';
import { sum } from '../util/collections.js';
import { formatCount, formatSize, plural } from '../util/words.js';
import type { Check, Rule } from './rule.js';

const uncompressed: Check<Problem & { component: Component; units: number; total: number; added: number }> = {
  *detect({ diff }) {
    for (const { base, head, units: pairs } of keptIn(diff)) {
      const bundlesOf = (units: Unit[]): Bundle[] => units.flatMap(({ bundles }) => bundles);
      // A folder's files are counted like units that do not pair.
      const groups = head.traits.isFolder
        ? [[base.bundles, head.bundles]]
        : [
            ...[...pairs].map(([from, to]) => [from.bundles, to.bundles]),
            [
              bundlesOf(base.units.filter((unit) => !unit.unreadable && !pairs.next(unit))),
              bundlesOf(head.units.filter((unit) => !unit.unreadable && !pairs.previous(unit))),
            ],
          ];
      const losses = groups.map(([before, after]) => lossBetween(before!, after!)).filter(({ count }) => count > 0);
      if (losses.length === 0) continue;
      const total = head.traits.isFolder ? head.bundles.length : head.units.length;
      const units = Math.min(
        total,
        sum(losses, ({ count }) => count),
      );
      yield {
        path: head.path,
        component: head,
        change: 'other',
        units,
        total,
        added: sum(losses, ({ added }) => added),
      };
    }
  },
  describe({ component: { bundles, traits }, units, total, added }) {
    const flag = bundles.some(({ format }) => format === 'fatbin')
      ? '`-Xfatbin=-compress-all`'
      : '`--offload-compress`';
    return {
      message: `${formatCount(units)} of ${plural(total, traits.isFolder ? 'file' : 'unit')} ${units === 1 ? 'is' : 'are'} no longer compressed.${added > 0 ? ` That adds ${formatSize(added)}.` : ''}`,
      help: traits.isCompiled
        ? `Check that ${flag} reaches the compiler.`
        : 'Check the compression option of the tool that writes these files.',
    };
  },
};

export const compressionLost: Rule = {
  title: 'compression lost',
  severity: 'warning',
  needsBase: true,
  checks: [uncompressed],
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
