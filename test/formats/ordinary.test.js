// Files that lie beside GPU code and are no damage.
import { expect, test } from 'vitest';
import {
  BUNDLE_MAGIC,
  codeObject,
  concat,
  elf,
  flip,
  hostOnly,
  kpack,
  noise,
  STT,
  symbolSections,
} from '../support/build/index.js';
import { scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { findingsOf } from '../support/report.js';
import { GOOD, tensileFiles, TWO } from '../support/samples.js';

const LIST = ['--targets', TWO.join()];
const SYCL = elf([{ name: `${BUNDLE_MAGIC}sycl-spir64`, data: noise(99) }]);
const loader = (data) =>
  elf([
    { name: '.rodata', data },
    ...symbolSections([{ name: 'hipModuleLoadData', type: STT.FUNC }], { dynamic: true }),
  ]);
const cache = (gpus) =>
  Object.fromEntries(gpus.map((gpu, i) => [`cache/${'ABCD'[i].repeat(52)}/softmax.hsaco`, codeObject(gpu)]));
const engines = (gpus) =>
  Object.fromEntries(
    gpus.map((target) => [
      `engines/${target}/sdpa_${target}.kpack`,
      kpack([{ library: `fmha/${target}/fwd.co`, target, image: codeObject(target) }]),
    ]),
  );
const NUMBERS = fixture('loading/numbers.txt.lzma');

test.each([
  ['a SYCL library', { 'sycl.so': SYCL }, ['not-inspected sycl.so']],
  ['code as data', { 'asm.so': loader(concat(noise(8), codeObject('gfx942'))) }, ['not-inspected asm.so']],
  ['a loader that holds only magics', { 'jit.so': loader(`${BUNDLE_MAGIC}\0CCOB\0\x7fELF\0.version %d`) }, []],
  [
    'a code object in a file that loads none',
    { 'tool.so': elf([{ name: '.rodata', data: codeObject('gfx942') }]) },
    [],
  ],
  ['data in the old LZMA format', { 'numbers.txt.lzma': NUMBERS }, []],
  ['a package in that format', { 'p.lzma': fixture('loading/plain.tar.lzma') }, ['unsupported-format p.lzma']],
  [
    'a damaged package in that format',
    { 'p.tar.lzma': flip(fixture('loading/plain.tar.lzma'), 16) },
    ['unsupported-format p.tar.lzma'],
  ],
  ['a Triton cache', cache(TWO), []],
  ['a Triton cache for one GPU', cache(['gfx942', 'gfx942']), ['missing-target cache gfx1100']],
  ['kpack archives whose keys are paths', engines(TWO), []],
  ['such archives for one GPU', engines(['gfx942']), ['missing-target engines gfx1100']],
  [
    'a stray YAML index',
    {
      ...tensileFiles('rocblas/library', 'gfx942'),
      ...tensileFiles('rocblas/library', 'gfx1100'),
      'rocblas/TensileLibrary.yaml': 'a: 1',
    },
    [],
  ],
])('%s', async (_, tree, expected) => {
  expect(findingsOf(await scan({ 'a.so': GOOD, ...tree }, ...LIST))).toEqual(expected);
});

test('code that is not read is no GPU code', async () => {
  expect(findingsOf(await scan({ 'sycl.so': SYCL, 'b.so': hostOnly() }))).toEqual([
    'no-device-code .',
    'not-inspected sycl.so',
  ]);
});

test('rpm format 6, with links, a folder and a ghost', async () => {
  const { files, links, findings } = await scan({ p: fixture('loading/format-6.rpm') }, ...LIST);
  expect(findings).toEqual([]);
  expect(files).toMatchObject([
    { otherMembers: [['usr/lib64/README', 5]] },
    { path: 'p!/usr/lib64/libops.so.1.0', bundles: [{}] },
  ]);
  expect(links.map(({ path }) => path)).toEqual(['p!/usr/lib64/libhard.so', 'p!/usr/lib64/libops.so.1']);
});
