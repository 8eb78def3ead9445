// tar, cpio and ar declare no count of members, so the limit on members is met while they are read.
import { expect, test } from 'vitest';
import { ar, concat, cpio, gzip, rpm, tar, zeros, zstd } from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { pathsWithCode, rulesOf } from '../support/report.js';
import { GOOD } from '../support/samples.js';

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

test.each(FORMS)('%s with one member too many is refused', async (_, build) => {
  const report = await scan({ file: build(1_000_001), 'other.so': GOOD });
  expect(report.findings).toMatchObject([{ rule: 'limit-exceeded', message: expect.stringContaining('"members"') }]);
  expect(pathsWithCode(report)).toContain('other.so');
});

test.each([...FORMS, ['a tar in zstd', (count) => zstd(archiveOf('tar', count))]])(
  '%s with many members is read to its end',
  async (_, build) => {
    const report = await scan({ file: build(26_000) });
    expect(rulesOf(report)).toEqual([]);
    expect(pathsWithCode(report)).toEqual(['file!/b.so']);
  },
);
