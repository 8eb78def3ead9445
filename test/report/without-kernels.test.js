import { expect, test } from 'vitest';
import { readable } from '../../src/report/without-kernels.ts';
import { scanInProcess } from '../support/in-process.js';
import { GOOD } from '../support/samples.js';

test('a report with more kernels than can be read back leaves them out, and says so', async () => {
  const report = await scanInProcess({ 'a.so': GOOD });
  expect(readable(report)).toBe(report);

  // One string many times over takes no memory, and 2 GiB as JSON.
  report.files[0].bundles[0].kernelNames = Array(2 ** 19).fill('k'.repeat(4096));
  const { files, notes, passed, settings } = readable(report);
  expect(JSON.stringify(files)).not.toMatch(/"kernelNames"|"kernels":\{/);
  expect({ notes, passed, kernels: settings.kernels }).toEqual({
    notes: [expect.stringContaining('left out')],
    passed: true,
    kernels: false,
  });
});
