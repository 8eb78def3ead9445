// tar, cpio and ar declare no count of members, so an archive with very many is counted before it is read.
import { expect, test } from 'vitest';
import { ByteSource } from '../../src/bytes/source.js';
import { identify } from '../../src/formats/registry.js';
import { ar, concat, cpio, gzip, noise, overwrite, rpm, tar, zeros, zstd } from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { pathsWithCode, rulesOf } from '../support/report.js';
import { GOOD } from '../support/samples.js';

const LONG = 'long-name-'.repeat(20);
const CPIO_END = cpio({}).length;
/** For each format: what it starts with, one member's bytes, and what it ends with. */
const PARTS = {
  tar: ['', (name, data) => tar({ [name]: data }).subarray(0, -1024), zeros(1024)],
  cpio: ['', (name, data) => cpio({ [name]: data }).subarray(0, -CPIO_END), cpio({})],
  ar: ['!<arch>\n', (name, data) => ar({ [name]: data }).subarray(8), ''],
};

/** An archive of empty files, with a library after the first 25,000. */
function archiveOf(format, count) {
  const [start, member, end] = PARTS[format];
  const empty = (times) => Buffer.alloc(times * member('a', '').length, member('a', ''));
  return Buffer.concat([concat(start), empty(25_000), member('b.so', GOOD), empty(count - 25_001), concat(end)]);
}

const FORMS = [
  ['a compressed tar', (count) => gzip(archiveOf('tar', count))],
  ['an rpm', (count) => rpm(gzip(archiveOf('cpio', count)))],
  ['a static library', (count) => archiveOf('ar', count)],
];

test.each(FORMS)('%s with one member too many is refused before most are read', async (_, build) => {
  const report = await scan({ file: build(1_000_001), 'other.so': GOOD });
  expect(report.findings).toMatchObject([{ rule: 'limit-exceeded', message: expect.stringContaining('"members"') }]);
  expect(pathsWithCode(report)).toEqual(['other.so']);
});

test.each([...FORMS, ['a tar in zstd', (count) => zstd(archiveOf('tar', count))]])(
  '%s that is counted and within the limit is read to its end',
  async (_, build) => {
    const report = await scan({ file: build(26_000) });
    expect(rulesOf(report)).toEqual([]);
    expect(pathsWithCode(report)).toEqual(['file!/b.so']);
  },
);

/** The same letters keep the header's checksum right. */
const withoutMagic = (name) => overwrite(tar({ [name]: '' }), 257, concat('ratsu')).subarray(0, 512);
const FILES = { a: 'odd', [LONG]: noise(70_001), 'inner.tar': tar({ x: '', y: '' }), z: '' };

test.each([
  ['GNU tar', tar({ ...FILES, 'folder/': '', link: { link: LONG }, pipe: { type: '6' } }), 6],
  ['pax', tar(FILES, { style: 'pax' }), 4],
  ['the oldest tar', concat(withoutMagic('a'), withoutMagic('z'), zeros(1024)), 2],
  ['cpio', cpio(FILES), 4],
  ['ar', ar({ a: 'odd', [LONG]: noise(70_001), z: 'last' }), 3],
  ['a cut tar', tar(FILES).subarray(0, 3000), 2],
])('the count of %s leaves out what is no member', async (_, bytes, count) => {
  let counted;
  const file = { record: { path: 'file' }, enter: async (_members, countThem) => (counted = await countThem()) };
  await identify(bytes.subarray(0, 512), 'file').read(ByteSource.ofBytes(bytes), file);
  expect(counted).toBe(count);
});
