import { describe, expect, test } from 'vitest';
import {
  ar,
  bitcode,
  codeObject,
  cubin,
  ET,
  flip,
  noise,
  offloadBinary,
  offloadHost,
  patch,
} from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { scanInProcess } from '../support/in-process.js';
import { bundlesOf, findingsOf, imagesOf, rulesOf } from '../support/report.js';
import { TWO } from '../support/samples.js';

const entry = (arch, fields) => ({ arch, image: codeObject(arch), ...fields });
const binary = (arch, fields) => offloadBinary([entry(arch, fields)]);
const targetsIn = (report) =>
  imagesOf(report)
    .map(({ target }) => target)
    .sort();

test.each([
  ['one binary per target', offloadHost(TWO.map((arch) => binary(arch)))],
  [
    'a section known only by its type',
    offloadHost(
      TWO.map((arch) => binary(arch)),
      { name: '.llvm.offloading.images' },
    ),
  ],
  [
    'version 2 with several entries',
    offloadHost([
      offloadBinary(
        TWO.map((arch) => entry(arch)),
        { version: 2 },
      ),
    ]),
  ],
  [
    'version 2 with an entry that is only metadata',
    offloadHost([
      offloadBinary([entry('', { image: Buffer.of(), flags: 1 }), ...TWO.map((arch) => entry(arch))], { version: 2 }),
    ]),
  ],
  ['images of kind 0', offloadHost(TWO.map((arch) => binary(arch, { imageKind: 0 })))],
  ['a binary inside a binary', offloadHost(TWO.map((arch) => binary(arch, { image: binary(arch) })))],
  ['a loose file', Buffer.concat(TWO.map((arch) => binary(arch)))],
])('%s is one unit', async (_, bytes) => {
  const report = await scan({ file: bytes }, '--targets', TWO.join());
  expect({ findings: report.findings, targets: targetsIn(report) }).toEqual({ findings: [], targets: TWO.toSorted() });
});

test('each offload kind is named, HIP under both of its numbers', async () => {
  const report = await scan({
    file: offloadHost([1, 2, 3, 4].map((offloadKind) => binary('gfx942', { offloadKind }))),
  });
  expect(imagesOf(report).map(({ offloadKind }) => offloadKind)).toEqual(['openmp', 'cuda', 'hip', 'hip']);
});

test('one file may offload to both vendors', async () => {
  const nvidia = binary('sm_80', { triple: 'nvptx64-nvidia-cuda', image: cubin('sm_80'), imageKind: 3 });
  const report = await scan({ file: offloadHost([binary('gfx942'), nvidia]) }, '--targets', 'gfx942,sm_86');
  expect(report.passed).toBe(true);
  expect(imagesOf(report)[1]).toMatchObject({ target: 'sm_80', triple: 'nvptx64-nvidia-cuda', fileType: 'cubin' });
});

test('in an archive, each object is a unit', async () => {
  const objectFor = (targets) =>
    offloadHost(
      targets.map((arch) => binary(arch, { image: bitcode() })),
      { type: ET.REL },
    );
  const report = await scan(
    { 'lib.a': ar({ 'a.o': objectFor(TWO), 'b.o': objectFor(['gfx942']) }) },
    '--targets',
    TWO.join(),
  );
  expect(findingsOf(report)).toEqual(['missing-target lib.a gfx1100']);
});

describe('a damaged binary is one finding, and the next one is read', () => {
  const good = binary('gfx942');
  test.each([
    ['version 3', 'unsupported-format', patch(good, 4, 4, 3)],
    ['a damaged magic', 'corrupt-bundle', flip(good, 0)],
    ['a total size of zero', 'total-size|corrupt-bundle', patch(good, 8, 8, 0)],
    ['a total size past the section', 'total-size|corrupt-bundle', patch(good, 8, 8, 2 ** 40)],
    ['a total size that cuts the image', 'total-size|corrupt-bundle', patch(good, 8, 8, (n) => n - 64)],
    [
      'a total size that covers the next binary',
      'total-size|corrupt-bundle',
      patch(good, 8, 8, (n) => n + binary('gfx1100').length),
    ],
    ['an entry past the end', 'corrupt-bundle', patch(good, 16, 8, 2 ** 30)],
    ['2^50 strings', 'corrupt-bundle', patch(good, 48, 8, 2 ** 50)],
    ['a string past the end', 'corrupt-bundle', patch(good, 72, 8, 2 ** 30)],
    ['an image past the end', 'corrupt-bundle', patch(good, 64, 8, 2 ** 30)],
    ['2^50 entries', 'corrupt-bundle', patch(offloadBinary([entry('gfx942')], { version: 2 }), 24, 8, 2 ** 50)],
    ['an image of no known kind', 'corrupt-image', binary('gfx942', { image: noise(200) })],
    ['an image for another processor', 'target-mismatch', binary('gfx942', { image: codeObject('gfx90a') })],
  ])('%s is %s', async (_, rules, bytes) => {
    const report = await scanInProcess({ file: offloadHost([bytes, binary('gfx1100')]) }, TWO);
    expect(rulesOf(report)).toEqual([expect.stringMatching(`^(${rules})$`)]);
    expect(bundlesOf(report)[0].offset).toBeLessThan(bytes.length);
    expect(targetsIn(report)).toContain('gfx1100');
  });
});
