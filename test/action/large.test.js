import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { codeObject } from '../support/build/index.js';
import { editJson, filesOf, test, verdict } from './harness.js';

const FILES = ['a', 'b', 'c', 'd', 'e', 'f'];

/** 48 MiB of kernel names that do not compress, in code objects for one target. */
function noisyBuild(target) {
  const noise = (seed) => createHash('shake256', { outputLength: 6144 }).update(seed).digest('base64url');
  const names = (file) => Array.from({ length: 1024 }, (_, i) => `k${noise(`${file} ${i}`)}`);
  return Object.fromEntries(FILES.map((file) => [`lib/${file}_${target}.co`, codeObject(target, names(file))]));
}

test('a report past the limit is stored without kernels, says so, and still fails a PR that loses a target', async ({
  github,
}) => {
  const push = github.push();
  const inputs = { path: 'lib', 'size-map': 'none' };
  const first = await github.step(push, inputs, { files: noisyBuild('gfx942') });
  expect(first).toMatchObject({ code: 0, summary: expect.stringContaining('stored without kernel detail') });
  expect(statSync(first.outputs['report-path']).size).toBeGreaterThan(48 * 2 ** 20);
  const stored = (await filesOf(github.reportsOf(push)[0]))['report.json'];
  expect(stored).not.toContain('kernelNames');
  expect(JSON.parse(stored).files[0].bundles[0].images[0]).toMatchObject({ target: 'gfx942', kernelCount: 1024 });

  const files = Object.fromEntries(FILES.map((file) => [`lib/${file}_gfx90a.co`, codeObject('gfx90a')]));
  const step = await github.step(github.pullRun(), inputs, { files });
  expect(step).toMatchObject({ code: 1, outputs: { 'missing-targets': 'gfx942' } });
  expect(verdict(github.comment)).toContain('❌');
  expect(github.comment).toContain('kernels are not compared');
});

test('a large leg is merged with its verdict, and handed on whole', async ({ github }) => {
  const run = github.pullRun();
  await github.seed(run, 'host-only', 'failing');
  await editJson(await github.seed(run, 'packed', 'large'), 'report.json', (report) => {
    report.files[0].bundles[0].kernelNames[0] += 'x'.repeat(2 ** 25);
    return report;
  });
  const step = await github.report(run);
  expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('failed in `failing`')] });
  expect(step.outputs.targets).toBe('gfx1100;gfx942');
  const folder = step.outputs['report-path'];
  expect(readdirSync(folder).map((name) => statSync(join(folder, name)).size > 2 ** 25)).toEqual([false, true]);
});
