import type { Component } from '../analysis/component.js';
import { keptIn } from '../compare/types.js';
import type { Bundle } from '../inventory/code.js';
import { sum } from '../util/collections.js';
import { formatCount, formatSize, plural, quote } from '../util/words.js';
import type { Check, Rule } from './rule.js';

const uncompressed: Check<{ component: Component; units: number; total: number; added: number }> = {
  *detect({ diff }) {
    for (const { base, head, units: pairs } of keptIn(diff)) {
      // Bundles with no counterpart in the other build, and all the files of a folder, are compared as one group.
      const paired = head.traits.isFolder ? [] : [...pairs];
      const counted = new Set(paired.flat());
      const restOf = ({ units, traits }: Component): Bundle[] =>
        units.flatMap((unit) => (counted.has(unit) || (unit.unreadable && !traits.isFolder) ? [] : unit.bundles));
      const losses = [
        ...paired.map(([from, to]) => lossBetween(from.bundles, to.bundles)),
        lossBetween(restOf(base), restOf(head)),
      ].filter(({ count }) => count > 0);
      if (losses.length === 0) continue;
      const total = head.traits.isFolder ? head.bundles.length : head.units.length;
      const count = sum(losses, (loss) => loss.count);
      const added = sum(losses, (loss) => loss.added);
      yield { path: head.path, component: head, change: 'other', units: Math.min(total, count), total, added };
    }
  },
  describe({ component: { bundles, traits }, units, total, added }) {
    const flag = bundles.some(({ format }) => format === 'fatbin') ? '-Xfatbin=-compress-all' : '--offload-compress';
    const share = `${formatCount(units)} of ${plural(total, traits.isFolder ? 'file' : 'source file')}`;
    return {
      message: `The GPU code ${total > 1 ? `of ${share} ` : ''}is no longer compressed.${added > 0 ? ` That adds ${formatSize(added)}.` : ''}`,
      help: traits.isCompiled
        ? `Check that ${quote(flag)} reaches the compiler.`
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

/** Counts the bundles that are no longer compressed, and the bytes that this adds. */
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
