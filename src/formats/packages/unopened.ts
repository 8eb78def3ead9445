import { hasMagic } from '../../bytes/fields.js';
import { unsupported } from '../../bytes/format-error.js';
import { baseName } from '../../util/paths.js';
import { type Format, HEAD_SIZE } from '../format.js';

/** Packages that we know by sight and cannot open. They may hold anything, so they must not pass. */
const FORMS: [name: string, matches: (head: Buffer) => boolean][] = [
  ['7-Zip', (head) => hasMagic(head, "7z\xbc\xaf'\x1c")],
  ['RAR', (head) => hasMagic(head, 'Rar!\x1a\x07')],
  ['LZ4 frames', (head) => hasMagic(head, '\x04\x22\x4d\x18') || hasMagic(head, '\x02\x21\x4c\x18')],
  ['lzip', (head) => hasMagic(head, 'LZIP\x01')],
  ['lzop', (head) => hasMagic(head, '\x89LZO\0')],
  ['Unix compress', (head) => hasMagic(head, '\x1f\x9d\x90')],
  ['a Windows cabinet', (head) => hasMagic(head, 'MSCF\0\0\0\0')],
  ['SquashFS', (head) => hasMagic(head, 'hsqs') && hasMagic(head, '\x04\0\0\0', 28)],
  ['the old cpio format', (head) => /^070707[0-7]{70}/.test(head.toString('latin1', 0, 76))],
];

export const unopened: Format = {
  kind: 'package',
  matches: (head) => FORMS.some(([, matches]) => matches(head)),
  read(source) {
    const head = source.peek(0, 128);
    throw unsupported(`${FORMS.find(([, matches]) => matches(head))![0]}, which fatcheck does not open`);
  },
};

/** A stream that holds less than a file's head is no longer than this. */
const MAX_TINY_LZMA = 2 * HEAD_SIZE;

/** Data files use this form too, so only one that holds a binary or an archive is refused. */
export const oldLzma: Format = {
  kind: 'package',
  matches: (head, path) =>
    hasMagic(head, '\x5d\0') && head[13] === 0 && (hasMagic(head, '\xff'.repeat(8), 5) || /\.(lzma|tlz)$/.test(path)),
  async read(source, file): Promise<'foreign'> {
    const name = baseName(file.record.path)
      .replace(/\.lzma$/, '')
      .replace(/\.tlz$/, '.tar');
    const start = (await import('../../bytes/xz-block.js')).startOfLzma(source, HEAD_SIZE);
    const isKnown = start.length > 0 || source.size <= MAX_TINY_LZMA;
    if (isKnown && !file.recognises(start, name)) return 'foreign';
    throw unsupported('the old .lzma format, which fatcheck does not open');
  },
};
