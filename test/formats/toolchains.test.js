import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith, reportOf, run } from '../support/cli.js';
import { fixture, fixtures, fixtureTable } from '../support/fixtures.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, findingsOf, imagesOf, kernelsOf, rulesOf, targetsOf } from '../support/report.js';

const images = fixtureTable('images.tsv');
const files = [...new Set(images.map(({ file }) => file))];
const scan = (...args) => reportOf(fixtures, ['scan', ...args]);
const byTarget = (a, b) => (a.target < b.target ? -1 : 1);

const FINDINGS = {
  'builds/head/lib/librocfoo.so.1.3': ['uneven-targets'],
  'libs/uneven.so': ['uneven-targets'],
  'device/stripped.hsaco': ['runtime-hazard'],
  // It was linked without OpenMP's device runtime.
  'offload/openmp.so': ['missing-symbol', 'missing-symbol'],
  'libs/debug.so': ['debug-info'],
};

describe("what the producer's own tools list", () => {
  test.each(files)('%s', async (file) => {
    const rows = images.filter((row) => row.file === file);
    const units = [...new Set(rows.map(({ unit }) => unit))].map((unit) => rows.filter((row) => row.unit === unit));
    const expected = units.map((unit) =>
      unit
        .map(({ target, size, kernels }) => ({
          target,
          ...(size && { size }),
          ...(kernels >= 0 && { kernelCount: kernels }),
        }))
        .sort(byTarget),
    );
    const report = await scanInProcess({ [file]: fixture(file) });
    const found = bundlesOf(report).map((bundle) => bundle.images.toSorted(byTarget));

    // Which OffloadBinary comes first is the driver's choice.
    const ordered = (list) => (file.startsWith('offload/') ? list.toSorted((a, b) => byTarget(a[0], b[0])) : list);
    expect(ordered(found)).toMatchObject(ordered(expected));
    expect(rulesOf(report)).toEqual(FINDINGS[file] ?? []);
    for (const { parts, size } of imagesOf(report)) expect(Object.values(parts).reduce((a, b) => a + b)).toBe(size);
  });

  test('extract gives the same bytes', async () => {
    const out = folderWith();
    expect(await run(fixtures, ['extract', ...files, '--out', out])).toMatchObject({ exit: 0 });
    const written = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const hashOf = (entry) =>
      createHash('sha256')
        .update(readFileSync(join(entry.parentPath, entry.name)))
        .digest('hex');
    const expected = images.flatMap(({ sha256 }) => sha256 ?? []);
    const found = written.map((entry) => hashOf(entry).slice(0, 16)).filter((hash) => expected.includes(hash));
    const byText = (a, b) => a.localeCompare(b);
    expect(found.sort(byText)).toEqual(expected.sort(byText));
    expect(written).toHaveLength(images.length);
  });

  const kernels = fixtureTable('kernels.tsv');
  test.each([...new Set(kernels.map(({ file }) => file))])('the kernels of %s', async (file) => {
    const found = bundlesOf(await scan(file)).flatMap((bundle) =>
      bundle.images.flatMap((image) =>
        kernelsOf(bundle, image).map((kernel) => ({ file, target: image.target, ...kernel })),
      ),
    );
    const sorted = (rows) => rows.toSorted((a, b) => (a.target + a.name < b.target + b.name ? -1 : 1));
    expect(sorted(found)).toMatchObject(sorted(kernels.filter((row) => row.file === file)));
  });
});

test.each([
  [
    'libs/plain.so',
    { format: 'plain' },
    { fileType: 'elf', triple: 'amdgcn-amd-amdhsa', offloadKind: 'hip', codeObjectVersion: 6 },
  ],
  [
    'libs/packed.so',
    { format: 'ccob', version: 3, compression: 'zstd' },
    { id: expect.stringMatching(/^hipv4-amdgcn-amd-amdhsa--gfx/) },
  ],
  ['libs/packed-v2.so', { format: 'ccob', version: 2 }, { codeObjectVersion: 5 }],
  ['libs/spirv.so', { format: 'ccob' }, { fileType: 'spirv', triple: 'spirv64-amd-amdhsa' }],
  ['hosts/rdc.o', { format: 'rdc' }, { fileType: 'bitcode', offloadKind: 'hip' }],
  ['device/v4.hsaco', { format: 'code-object', storedSize: 5840 }, { codeObjectVersion: 4 }],
  ['device/stripped.hsaco', { format: 'code-object' }, { stripped: true }],
  ['offload/openmp.o', { format: 'offload-binary' }, { fileType: 'bitcode', offloadKind: 'openmp' }],
  [
    'offload/openmp.so',
    { format: 'offload-binary' },
    { fileType: 'elf', offloadKind: 'openmp', triple: 'amdgcn-amd-amdhsa' },
  ],
  ['offload/hip-19.o', { format: 'offload-binary' }, { offloadKind: 'hip' }],
  ['offload/hip-22.o', { format: 'offload-binary' }, { offloadKind: 'hip' }],
  ['nvidia/rdc.o', { format: 'fatbin' }, { fileType: 'cubin', offloadKind: 'cuda' }],
])('describes the bundles and images of %s', async (file, bundle, image) => {
  const [first] = bundlesOf(await scan(file));
  expect(first).toMatchObject(bundle);
  expect(first.images[0]).toMatchObject(image);
  if (['bitcode', 'spirv'].includes(image.fileType)) expect(first.images[0]).not.toHaveProperty('kernelCount');
});

test.each([
  ['libs/features.so', 'gfx90a gfx90a:xnack+ gfx942 gfx1100 gfx1151'],
  ['libs/spirv.so', 'gfx942 gfx1201'],
  ['hosts/rdc.o', 'gfx942 gfx1100'],
  ['hosts/gnu.a', 'gfx942 gfx1100'],
  ['offload/openmp.o', 'gfx942 gfx1100'],
  ['kpack', 'gfx942 gfx1100'],
  ['nvidia/mixed.so', 'sm_80 sm_86 sm_90a sm_120 compute_90'],
  ['nvidia/family.o', 'sm_100f sm_103'],
  ['nvidia/with-stub.so', 'sm_80 sm_90a compute_90'],
])('%s serves %s', async (file, targets) => {
  const report = await scan(file, '--targets', targets);
  expect(findingsOf(report).filter((finding) => !finding.startsWith('unexpected-target'))).toEqual([]);
});

test("nvcc's device-link stub does not stand in for real code", async () => {
  const { findings } = await scan('nvidia/with-stub.so', '--targets', 'sm_75 sm_80 sm_90a compute_90');
  expect(findings).toMatchObject([{ rule: 'missing-target', target: 'sm_75', units: 1 }]);
});

test('LTO-IR is listed from its header, though its payload is obfuscated', async () => {
  const report = await scan('nvidia/lto.fatbin');
  expect(
    imagesOf(report)
      .map(({ fileType }) => fileType)
      .sort(),
  ).toEqual(['cubin', 'lto-ir']);
  expect(report.findings).toEqual([]);
});

test.each([
  ['libs/host-only.so', ['no-device-code']],
  ['hosts/packed.so.debug', ['no-device-code']],
  ['hosts/lto.o', ['no-device-code', 'not-inspected']],
  ['hosts/thin.a', ['no-device-code', 'not-inspected']],
  ['kpack/lib', ['external-code']],
])('%s holds no bundle', async (file, rules) => {
  const report = await scan(file);
  expect({ rules: rulesOf(report), bundles: bundlesOf(report) }).toEqual({ rules, bundles: [] });
});

describe('packages', () => {
  const UNSUPPORTED = ['bcj.tar.xz', 'encrypted.zip'];
  const expected = images
    .filter(({ file }) => file === 'libs/packed.so')
    .map(({ target, size }) => `${target} ${size}`);

  test.each(readdirSync(join(fixtures, 'packages')).filter((name) => !UNSUPPORTED.includes(name)))(
    '%s',
    async (name) => {
      const report = await scan(`packages/${name}`);
      expect(
        imagesOf(report)
          .map(({ target, size }) => `${target} ${size}`)
          .sort(),
      ).toEqual(expected.sort());
      expect(report.findings).toEqual([]);
      expect(report.files.find((file) => file.bundles.length > 0).path).toMatch(
        /^packages\/[^/]+!\/(.+\/)?usr\/lib\/libdemo\.so\.1/,
      );
      expect(report.files.find(({ path }) => path === `packages/${name}`)).toMatchObject({
        size: readFileSync(join(fixtures, 'packages', name)).length,
        bundles: [],
      });
    },
  );

  test.each(UNSUPPORTED)('%s is unsupported, and not also blamed for having no code', async (name) => {
    const report = await scan(`packages/${name}`);
    expect([...new Set(rulesOf(report))]).toEqual(['unsupported-format']);
    expect(targetsOf(report)).toEqual([]);
  });
});
