import { expect, test } from 'vitest';
import { codeObject, concat, flip, gzip, noise, tar } from '../support/build/index.js';
import { folderWith, reportOf } from '../support/cli.js';
import { scanInProcess } from '../support/in-process.js';
import { preload } from '../support/preload.js';
import { GOOD } from '../support/samples.js';

test("the estimate of what compressing saves does not depend on Node's own encoder", async () => {
  const folder = folderWith({ 'k.hsaco': concat(codeObject('gfx942'), noise(5000), 'text'.repeat(5000)) });
  const otherEncoder = preload(`import zlib from 'node:zlib'; zlib.deflateRawSync = (bytes) => bytes;`);
  const { files } = await reportOf(folder, ['scan', '.']);
  expect(files[0].compressible / files[0].size).toBeCloseTo(0.75, 1);
  expect((await reportOf(folder, ['scan', '.'], otherEncoder)).files).toEqual(files);
});

test("a message holds none of the decoder's own words", async () => {
  const { findings } = await scanInProcess({ p: flip(gzip(tar({ 'a.so': GOOD })), -8) });
  expect(findings[0].message).toBe('The file is damaged: its gzip data does not decode or fails its checksum.');
});
