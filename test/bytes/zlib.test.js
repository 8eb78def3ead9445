import { deflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { codeObject, concat, flip, gzip, noise, tar } from '../support/build/index.js';
import { scanInProcess } from '../support/in-process.js';
import { GOOD } from '../support/samples.js';

test('the estimate of what compressing saves is near the truth, and the same on every Node', async () => {
  const bytes = concat(codeObject('gfx942'), noise(5000), 'text'.repeat(5000));
  const [{ compressible, size }] = (await scanInProcess({ 'k.hsaco': bytes })).files;
  expect(compressible).toBe(Math.floor(0.8 * size));
  expect(compressible / size).toBeCloseTo(1 - deflateSync(bytes).length / size, 1);
});

test("a message holds none of the decoder's own words", async () => {
  const { findings } = await scanInProcess({ p: flip(gzip(tar({ 'a.so': GOOD })), -8) });
  expect(findings[0].message).toBe('The file is damaged: its gzip data does not decode or fails its checksum.');
});
