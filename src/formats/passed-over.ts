import { hasMagic } from '../bytes/fields.js';
import type { SkipReason } from '../model/inventory.js';
import type { Format } from './format.js';
import { isBitcode } from './images/image.js';

/** Files that may hold device code which we cannot look at. Each kind becomes one notice. */
export const passedOver: Format[] = [
  skip('bitcode', isBitcode),
  skip('thin-archive', (head) => hasMagic(head, '!<thin>\n')),
  skip('aotriton', (head, path) => path.endsWith('.aks2') || (hasMagic(head, 'AKS2') && head.includes(0))),
  skip('miopen', (_, path) => /\.kdb(\.bz2)?$/.test(path)),
];

/** For a name that promises a binary, when no format knows the content: an empty download, say. */
export const misnamed = skip('misnamed', (_, path) =>
  /\.(hsaco|co|kpack|cubin|fatbin|dll|whl|deb|rpm|conda|zip|tgz|tar(\.\w+)?)$/i.test(path));

function skip(reason: SkipReason, matches: Format['matches']): Format {
  return { kind: 'other', matches, read: (_, file) => void (file.record.skipped = reason) };
}
