import { groupBy } from '../../../util/collections.js';
import { shorten } from '../../../util/words.js';
import { differences, withoutNamespaces } from './differences.js';
import type { Tile } from './layout.js';
import { countOfRows, type Model } from './slices.js';
import { nameOfStep } from './zoom.js';

/** Shortens each tile's name to the part that tells it from its neighbours. */
export function tileNames(tiles: Tile[], model: Model): string[] {
  const { level } = tiles[0]!.step;
  const single = tiles.filter(({ run }) => run.length === 1);
  let names = single.map(({ step }) => nameOfStep(step, model));
  if (level === 'kernel') names = differences(names).map((name) => name.replace(/^…[ _]/, ''));
  if (level === 'family') names = names.map(withoutNamespaces);
  if (level === 'family' || level === 'group' || level === 'file') names = withoutCommonStart(names);
  return tiles.map((tile) => {
    if (tile.run.length === 1) return shorten(names[single.indexOf(tile)]!, 400);
    const isRemoved = tile.group.head === 0 && tile.group.base > 0;
    return countOfRows(tile.run, level, model, isRemoved ? 'removed ' : 'more ');
  });
}

/** Drops the words that most names start with, such as `rocblas_` or `TensileLibrary_Type_`. */
function withoutCommonStart(names: string[]): string[] {
  let start = '';
  for (;;) {
    const longer = names.flatMap((name) =>
      name.startsWith(start) ? (/^[^_/]*[_/](?=\w)/.exec(name.slice(start.length))?.[0] ?? []) : [],
    );
    const common = [...groupBy(longer, (word) => word)].find(
      ([, { length }]) => length > Math.max(1, names.length / 2),
    );
    if (!common) return names.map((name) => (start && name.startsWith(start) ? `…${name.slice(start.length)}` : name));
    start += common[0];
  }
}
