import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { codeObject, zip } from '../support/build/index.js';
import { editJson, filesOf, test, verdict } from './harness.js';

// These run side by side, and each moves hundreds of megabytes.
vi.setConfig({ testTimeout: 400_000 });

const FILES = ['a', 'b', 'c', 'd', 'e', 'f'];

const noiseText = (seed, outputLength) => createHash('shake256', { outputLength }).update(seed).digest('base64url');

/** 48 MiB of kernel names that do not compress, in code objects for one target. */
function noisyBuild(target) {
  const names = (file) => Array.from({ length: 1024 }, (_, i) => `k${noiseText(`${file} ${i}`, 6144)}`);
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

/** Stores `count` legs that are copies of a real one, with `edit` applied to the text of its report. */
async function seedCopies(github, run, count, edit = (text) => text) {
  const files = await filesOf(await github.seed(run));
  const report = edit(files['report.json']);
  for (let i = 0; i < count; i++) {
    const name = `leg${i}`;
    const hash = createHash('sha256').update(name).digest('hex').slice(0, 10);
    const leg = JSON.stringify({ ...JSON.parse(files['leg.json']), name });
    github.addArtifact(run, `fatcheck-report-${name}-${hash}-1`, zip({ 'leg.json': leg, 'report.json': report }));
  }
}

test('more legs than a matrix can have fail the merge', async ({ github }) => {
  const run = github.pullRun();
  await seedCopies(github, run, 256);
  expect(await github.report(run)).toMatchObject({ code: 1, errors: [expect.stringContaining('more than 256')] });
});

test('legs that are too large together, even without kernels, fail the merge', async ({ github }) => {
  const run = github.pullRun();
  await seedCopies(github, run, 3, (text) => {
    const report = JSON.parse(text);
    report.otherFiles = Array.from({ length: 4400 }, (_, i) => [`${i}`.padEnd(2 ** 16, 'x'), 1]);
    return JSON.stringify(report);
  });
  const step = await github.report(run);
  expect(step.code).toBe(1);
  expect(step.errors.join()).toMatch(
    /`leg2` cannot be read\. The other legs' reports already take more than .* Split the legs/,
  );
});

test('a report that is too large even without kernels is not stored, and the step says so', async ({ github }) => {
  const names = Array.from({ length: 12_000 }, (_, i) => `${noiseText(`${i}`, 2970)}.so`);
  const files = {
    'all.zip': zip({ 'a.co': codeObject('gfx942'), ...Object.fromEntries(names.map((name) => [name, 'text'])) }),
  };
  const push = github.push();
  const step = await github.step(push, { path: 'all.zip', 'size-map': 'none' }, { files });
  expect([...step.errors, ...step.warnings].join()).toContain('Even without kernels');
  expect(github.reportsOf(push)).toEqual([]);
});
