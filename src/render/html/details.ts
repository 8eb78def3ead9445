// Compresses the size map's data, naming as many kernels as fit in the page.
import { gzipSync } from 'node:zlib';
import { firstRows } from '../../changes/ranking.js';
import { editedTargets } from '../../compare/kernels.js';
import type { ComponentSides } from '../../compare/types.js';
import type { Outcome } from '../../judge/outcome.js';
import { sum } from '../../util/collections.js';
import { formatCount, plural } from '../../util/words.js';
import { Labels, type RankedKernel } from './labels.js';
import type { Packed, PageData } from './page-data.js';
import { placesOf } from './places.js';

const MAX_KERNELS = 250_000;
/** The limit on the compressed data, in bytes. With the script and the summary, it keeps a page under 8 MB. */
const MAX_PACKED = 7_000_000;
const ITEMS_A_PIECE = 5000;

export function detailsOf(outcome: Outcome, rows: ComponentSides[]): Pick<PageData, 'details' | 'omissions'> {
  const readable = rows.filter(({ state }) => state !== 'unreadable');
  let kernels = firstRows(kernelsIn(readable), (a, b) => b.change - a.change || b.size - a.size, MAX_KERNELS).rows;
  for (;;) {
    const labels = new Labels(kernels);
    const places = pack(placesOf(outcome, rows, labels));
    const details = { places, labels: pack(labels.all), families: pack([...labels.families.keys()]) };
    if (sum(Object.values(details).flat(), ({ length }) => length) > MAX_PACKED && kernels.length > 0) {
      kernels = kernels.slice(0, Math.floor(labels.listed.size / 2));
      continue;
    }
    const unlisted = sum(readable, (pair) => sum(namesIn(pair), ([name]) => Number(!labels.listed.has(name))));
    const which = outcome.diff ? 'those that changed most, and then the largest' : 'the largest';
    const omission =
      `This build has more kernels than a page can hold. It names ${formatCount(labels.listed.size)}: ${which}. ` +
      `The bytes of ${plural(unlisted, 'other kernel')} are in every total, but search does not find them. ` +
      '`fatcheck explain --kernel` does.';
    return { details, omissions: unlisted > 0 ? [omission] : [] };
  }
}

function* kernelsIn(pairs: ComponentSides[]): Generator<RankedKernel> {
  for (const pair of pairs) {
    for (const [name, was] of namesIn(pair)) {
      const before = pair.base?.kernels().get(was ?? name) ?? [];
      const after = pair.head?.kernels().get(name) ?? [];
      const size = sum(after, (kernel) => kernel.size);
      const change =
        Math.abs(size - sum(before, (kernel) => kernel.size)) || Number(editedTargets(before, after).length > 0);
      yield { name, was, change, size, copies: sum([...before, ...after], ({ copies }) => copies) };
    }
  }
}

function* namesIn(pair: ComponentSides): Iterable<[name: string, was?: string]> {
  const newNames = pair.kernels?.().newNames ?? new Map<string, string>();
  const oldNames = new Map([...newNames].map(([was, is]) => [is, was]));
  const head = pair.head?.kernels();
  for (const name of head?.names() ?? []) yield [name, oldNames.get(name)];
  for (const name of pair.base?.kernels().names() ?? []) if (!head?.has(name) && !newNames.has(name)) yield [name];
}

function pack(list: unknown[]): Packed {
  return Array.from({ length: Math.ceil(list.length / ITEMS_A_PIECE) }, (_, piece) => {
    const items = list.slice(piece * ITEMS_A_PIECE, (piece + 1) * ITEMS_A_PIECE);
    return gzipSync(JSON.stringify(items)).toString('base64');
  });
}
