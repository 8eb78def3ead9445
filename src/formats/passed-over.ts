import { hasMagic } from '../bytes/fields.js';
import type { SkipReason } from '../inventory/inventory.js';
import type { Format } from './format.js';
import { isBitcode } from './images/image.js';

/** Files that may hold device code which we cannot look at. Each kind becomes one notice. */
export const passedOver: Format[] = [
  skip('bitcode', isBitcode),
  skip('thin-archive', (head) => hasMagic(head, '!<thin>\n')),
  skip('aotriton', (head, path) => path.endsWith('.aks2') || (hasMagic(head, 'AKS2') && head.includes(0))),
  skip('miopen', (_, path) => /\.kdb(\.bz2)?$/.test(path)),
];

const DEVICE_OR_PACKAGE_NAME = /\.(hsaco|co|kpack|cubin|fatbin|dll|whl|deb|rpm|conda|zip|tgz|tar(\.\w+)?)$/i;
/** Linker scripts and other text have these names too. */
const HOST_NAME = /\.(so(\.\d+)*|a|o|obj|lib|pyd)$/;
/** UTF-8 without control characters. The head may end in the middle of a character. */
const TEXT = /^[\s!-~\xa0-\ufffc]+\ufffd?$/;
/** A member of a Windows import library, Mach-O in one or several architectures, and WebAssembly. */
const NO_GPU_CODE = ['\0\0\xff\xff\0\0', '\xcf\xfa\xed\xfe', '\xca\xfe\xba\xbe', '\0asm'];

/** For a name that promises a binary, when no format knows the content: an empty download, say. */
export const misnamed = skip('misnamed', (head, path) => {
  if (NO_GPU_CODE.some((magic) => hasMagic(head, magic))) return false;
  const isOrdinaryText = TEXT.test(head.toString()) && !hasMagic(head, 'version https://git-lfs');
  return DEVICE_OR_PACKAGE_NAME.test(path) || (HOST_NAME.test(path) && !isOrdinaryText);
});

function skip(reason: SkipReason, matches: Format['matches']): Format {
  return { kind: 'other', matches, read: (_, file) => void (file.record.skipped = reason) };
}
