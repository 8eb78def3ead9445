import { gzipSync } from 'node:zlib';
import type { ComponentSides } from '../../compare/types.js';
import type { Outcome } from '../../judge/outcome.js';
import { sum } from '../../util/collections.js';
import { formatCount, plural } from '../../util/words.js';
import { Labels } from './labels.js';
import type { Packed, PageData } from './page-data.js';
import { placesOf } from './places.js';
import { countUnlisted, rankKernels } from './ranking.js';

/** With the script and the summary, this keeps a page under 8 MB. */
const MAX_PACKED = 7_000_000;
const ITEMS_A_PIECE = 5000;

/** The map's data, with as many kernels by name as fit. `rest` is the index for files that are in no component. */
export function detailsOf(
  outcome: Outcome,
  sides: ComponentSides[],
  rest: number,
): Pick<PageData, 'details' | 'omissions'> {
  for (let kernels = rankKernels(sides); ;) {
    const labels = new Labels(kernels);
    const places = pack(placesOf(outcome, sides, rest, labels));
    const details = { places, labels: pack(labels.all), families: pack([...labels.families.keys()]) };
    if (sum(Object.values(details).flat(), ({ length }) => length) > MAX_PACKED && kernels.length > 0) {
      kernels = kernels.slice(0, Math.floor(labels.listed.size / 2));
      continue;
    }
    const unlisted = countUnlisted(sides, labels.listed);
    const which = outcome.diff ? 'those that changed most, and then the largest' : 'the largest';
    const omission =
      `This build has more kernels than a page can hold. It names ${formatCount(labels.listed.size)}: ${which}. ` +
      `The bytes of ${plural(unlisted, 'other kernel')} are in every total, but search does not find them. ` +
      '`fatcheck explain --kernel` does.';
    return { details, omissions: unlisted > 0 ? [omission] : [] };
  }
}

function pack(list: unknown[]): Packed {
  return Array.from({ length: Math.ceil(list.length / ITEMS_A_PIECE) }, (_, piece) => {
    const items = list.slice(piece * ITEMS_A_PIECE, (piece + 1) * ITEMS_A_PIECE);
    return gzipSync(JSON.stringify(items)).toString('base64');
  });
}
