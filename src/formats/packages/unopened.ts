import { hasMagic } from '../../bytes/fields.js';
import { unsupported } from '../../bytes/format-error.js';
import type { Format } from '../format.js';

/** Packages that we know by sight and cannot open. They may hold anything, so they must not pass. */
const FORMS: [name: string, matches: (head: Buffer) => boolean][] = [
  ['7-Zip', (head) => hasMagic(head, "7z\xbc\xaf'\x1c")],
  ['RAR', (head) => hasMagic(head, 'Rar!\x1a\x07')],
  ['LZ4 frames', (head) => hasMagic(head, '\x04\x22\x4d\x18') || hasMagic(head, '\x02\x21\x4c\x18')],
  ['lzip', (head) => hasMagic(head, 'LZIP\x01')],
  ['lzop', (head) => hasMagic(head, '\x89LZO\0')],
  [
    'the old .lzma format',
    (head) => hasMagic(head, '\x5d\0\0') && hasMagic(head, '\xff\xff\xff\xff\xff\xff\xff\xff\0', 5),
  ],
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
