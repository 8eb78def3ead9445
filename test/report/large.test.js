import { expect, test } from 'vitest';
import { readReport } from '../../src/report/read.ts';
import { MiB } from '../support/build/index.js';
import { scanInProcess } from '../support/in-process.js';
import { GOOD } from '../support/samples.js';

const NAME = 'r.json';

/** `piece` may be a function of how many came before. */
async function* endless(start, piece) {
  yield Buffer.from(start);
  const bytes = typeof piece === 'string' && Buffer.from(piece.repeat(MiB / piece.length));
  for (let count = 0; ; count++) yield bytes || Buffer.from(piece(count));
}

test('a report that no string could hold', async () => {
  const report = await scanInProcess({ 'a.so': GOOD });
  async function* padded() {
    yield Buffer.from('{');
    for (let i = 0, blank = Buffer.alloc(MiB, ' '); i < 520; i++) yield blank;
    yield Buffer.from(JSON.stringify(report).slice(1));
  }
  expect(await readReport(padded(), NAME)).toEqual(report);
});

test.each([
  ['2,147,483,648 characters', '{', ' '],
  ['50,000,000 values', '{"x":[', `[${'0,'.repeat(2046)}0],`],
  ['10,000,000 lists and objects', '{"files":[', '[],'],
  ['67,108,864 characters in one value', '{"x":"', 'x'],
  [
    '100,000 fields in one object',
    '{',
    (count) => Array.from({ length: 30_000 }, (_, i) => `"k${count}_${i}":0,`).join(''),
  ],
  ['16 levels of nesting', '{"x":', '['],
])('an endless stream is refused at %s', async (limit, start, piece) => {
  await expect(readReport(endless(start, piece), NAME)).rejects.toThrow(`${NAME} is over the limit of ${limit} for`);
});
