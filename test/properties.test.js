import fc from 'fast-check';
import { expect, test } from 'vitest';
import { caseOf } from './fuzz/inputs.js';
import { judge } from './fuzz/judge.js';
import {
  ar,
  ccob,
  concat,
  deb,
  dll,
  flip,
  gzip,
  library,
  object,
  tar,
  unit,
  xz,
  zip,
  zstd,
  codeObject,
} from './support/build/index.js';
import { folderWith } from './support/cli.js';
import { fixture } from './support/fixtures.js';
import { fatcheck } from './support/library.js';
import { bundlesOf, imagesOf, kernelsOf, rulesOf } from './support/report.js';
import { TWO } from './support/samples.js';
import { writeTree } from './support/tree.js';

const SEED = 20_240_229;
const PROCESSORS = ['gfx906', 'gfx90a', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1201'];

function inspector() {
  const root = folderWith();
  return (bytes) => {
    writeTree(root, { file: bytes });
    return fatcheck.inspect(['file'], { root, jobs: 1 });
  };
}

const targetSets = fc.uniqueArray(fc.constantFrom(...PROCESSORS), { minLength: 1, maxLength: 3 });
const kernelLists = fc.uniqueArray(
  fc.record({ name: fc.stringMatching(/^k\w{1,20}$/), size: fc.integer({ min: 4, max: 3000 }) }),
  {
    selector: ({ name }) => name,
    maxLength: 4,
  },
);
const headers = fc.option(fc.record({ version: fc.constantFrom(2, 3), method: fc.constantFrom('zstd', 'zlib') }));
const HOSTS = {
  elf: (bundles) => library(bundles),
  tight: (bundles) => library(bundles, { align: 1, pointers: 'addend' }),
  dll: (bundles) => dll(bundles),
  archive: (bundles) => ar(bundles.map((bundle, i) => [`${i}.o`, object(bundle)])),
  loose: (bundles) => concat(bundles),
};
const PACKAGES = {
  zip: (file) => zip({ file }),
  zip64: (file) => zip({ file }, { zip64: true, method: 0 }),
  tar: (file) => tar({ file }),
  tgz: (file) => gzip(tar({ file })),
  xz: (file) => xz(tar({ file }), { blockSize: 7777 }),
  deb: (file) => deb(zstd(tar({ file })), 'data.tar.zst'),
};

test('whatever the builders make passes, with exact totals', async () => {
  const inspect = inspector();
  const units = fc.array(fc.record({ kernels: kernelLists, header: headers }), { minLength: 1, maxLength: 4 });
  const packages = fc.array(fc.constantFrom(...Object.keys(PACKAGES)), { maxLength: 3 });
  const property = fc.asyncProperty(
    targetSets,
    units,
    fc.constantFrom(...Object.keys(HOSTS)),
    packages,
    async (targets, specs, host, layers) => {
      const bundles = specs.map(({ kernels, header }) =>
        header ? ccob(unit(targets, kernels), header) : unit(targets, kernels),
      );
      const report = fatcheck.check(
        await inspect(layers.reduce((inner, name) => PACKAGES[name](inner), HOSTS[host](bundles))),
        { targets },
      );
      const byName = (a, b) => (a.name < b.name ? -1 : 1);
      expect(report.findings).toEqual([]);
      expect(
        bundlesOf(report).map((bundle) => ({
          ...bundle,
          images: bundle.images.map((image) => ({ ...image, kernels: kernelsOf(bundle, image) })),
        })),
      ).toMatchObject(
        specs.map(({ kernels }, i) => ({
          storedSize: bundles[i].length,
          images: targets
            .toSorted()
            .map((target) => ({ target, size: codeObject(target, kernels).length, kernels: kernels.toSorted(byName) })),
        })),
      );
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});

test.each([
  ['version 3', fixture('device/v3.hipfb'), 32],
  ['version 2', fixture('device/v2.hipfb'), 24],
  ['zlib', ccob(unit(TWO), { method: 'zlib' }), 32],
])('a flipped bit in a %s CCOB is one error, unless it still decodes to the same', async (_, good, headerSize) => {
  const inspect = inspector();
  const reportOn = async (middle) => fatcheck.check(await inspect(library([good, middle, good])), { targets: TWO });
  const original = await reportOn(good);
  const check = async (bit) => {
    const report = await reportOn(flip(good, bit >> 3, 1 << (bit % 8)));
    const errors = report.findings.filter(({ severity }) => severity === 'error');
    expect(bundlesOf(report), `bit ${bit}`).toEqual([
      bundlesOf(original)[0],
      expect.anything(),
      bundlesOf(original)[2],
    ]);
    if (bit < 8 * headerSize || errors.length > 0) expect(errors, `bit ${bit}`).toHaveLength(1);
    else expect(imagesOf(report), `bit ${bit}`).toEqual(imagesOf(original));
  };
  for (let bit = 0; bit < 8 * (headerSize + 10); bit++) await check(bit);
  await fc.assert(fc.asyncProperty(fc.noBias(fc.nat(8 * good.length - 1)), check), { seed: SEED, numRuns: 100 });
});

test('a target is lost exactly when a unit had it and now lacks it, in any order of units', async () => {
  const inspect = inspector();
  const units = fc.array(fc.record({ base: targetSets, head: targetSets, place: fc.nat() }), {
    minLength: 1,
    maxLength: 5,
  });
  const property = fc.asyncProperty(units, async (specs) => {
    const named = specs.map((spec, i) => ({ ...spec, kernels: ['shared', `own${i}`] }));
    const base = fatcheck.check(await inspect(library(named.map((spec) => unit(spec.base, spec.kernels)))));
    const head = await inspect(
      library(named.toSorted((a, b) => a.place - b.place).map((spec) => unit(spec.head, spec.kernels))),
    );
    const lost = fatcheck.check(head, {}, base).findings.filter(({ rule }) => rule === 'lost-target');
    const counts = PROCESSORS.map((target) => [
      target,
      specs.filter((spec) => spec.base.includes(target) && !spec.head.includes(target)).length,
    ]);
    expect(Object.fromEntries(lost.map(({ target, units }) => [target, units]))).toEqual(
      Object.fromEntries(counts.filter(([, count]) => count > 0)),
    );
    expect(rulesOf(fatcheck.check(base, {}, base)).filter((rule) => rule !== 'uneven-targets')).toEqual([]);
  });
  await fc.assert(property, { seed: SEED, numRuns: 100 });
});

test('no mutation throws, gives a report that does not read back, or drops a bundle in silence', async () => {
  const folder = folderWith();
  for (let number = 0; number < 600; number++) {
    const mutated = caseOf(SEED, number);
    await expect(judge(mutated, folder), mutated.description).resolves.toBeUndefined();
  }
});
