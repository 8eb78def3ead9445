import { expect, test } from 'vitest';
import { formatSize } from '../../src/util/words.ts';
import {
  bundle,
  ccob,
  codeObject,
  codeOf,
  cubin,
  cudaLibrary,
  entryId,
  fatbin,
  flip,
  library,
  ptx,
  unit,
} from '../support/build/index.js';
import * as tensile from '../support/build/tensile.js';
import { diff, run, scan, sides } from '../support/cli.js';
import { unfolded } from '../support/comment.js';
import { fixture, fixtureTable } from '../support/fixtures.js';
import { bundlesOf, kernelsOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';
import { under } from '../support/tree.js';

const BOTH = ['gfx1100', 'gfx942'];
const real = (name) => ({ 'a.so': fixture(`loading/${name}.so`) });
const changed = async (...args) => (await diff(...args)).comparison.changedTargets;
const imagesOf = (kernelsByTarget) => ({
  'a.so': library([
    bundle(Object.entries(kernelsByTarget).map(([target, kernels]) => [entryId(target), codeObject(target, kernels)])),
  ]),
});
const edited = (name) => ({ name, code: 'other' });
const markdown = async (base, head) =>
  (await run(sides(base, head), ['diff', 'base', 'head', '--format', 'markdown'])).stdout;

test.each([
  ['plain', 'reordered', []],
  ['plain', 'kernel-edited', BOTH],
  ['plain', 'function-edited', BOTH],
  ['plain', 'table-edited', BOTH],
  ['plain', 'traps', ['gfx1100']],
  ['cuda-here', 'cuda-there', []],
])('from %s to %s, %j changed', async (base, head, targets) => {
  expect(await changed(real(base), real(head))).toEqual(targets);
});

test.each([
  ['hipfb', 'gfx942'],
  ['cubin', 'sm_80'],
])('in a %s, functions that swap their callees have changed', async (form, target) => {
  const [base, head] = ['thrice', 'sevenfold'].map((name) => ({ calls: fixture(`loading/calls-${name}.${form}`) }));
  expect(await changed(base, head)).toEqual([target]);
  expect(await changed(head, head)).toEqual([]);
});

test("a kernel that takes on a namesake's code has changed", async () => {
  const folder = (...codes) =>
    Object.fromEntries(codes.map((code, i) => [`k/${'abc'[i]}.co`, codeObject('gfx942', [{ name: 'k', code }])]));
  expect(await changed(folder('one', 'two', 'two'), folder('one', 'one', 'two'))).toEqual(['gfx942']);
});

test('a file that loses a kernel has changed, though an untouched file has a copy', async () => {
  const folder = (...names) => ({
    'k/a.co': codeObject('gfx942', names),
    'k/b.co': codeObject('gfx942', ['copy']),
  });
  expect(await changed(folder('own', 'copy'), folder('own'))).toEqual(['gfx942']);
});

test('any flipped bit in a kernel changes its target alone', async () => {
  const [good, code] = [library([unit(TWO, ['gemm'])]), codeOf('gemm', 64)];
  for (let bit = 0; bit < 8 * code.length; bit += 13)
    expect(await changed({ a: good }, { a: flip(good, good.indexOf(code) + (bit >> 3), 1 << (bit % 8)) })).toEqual([
      'gfx942',
    ]);
});

test.each([
  ['compression', library([unit(TWO, ['gemm'])]), GOOD, []],
  ['a new name', GOOD, library([unit(TWO, [{ name: 'matmul', code: 'gemm' }])]), []],
  [
    'two kernels that swap their code',
    library([unit(TWO, ['a', 'b'])]),
    library([
      unit(TWO, [
        { name: 'a', code: 'b' },
        { name: 'b', code: 'a' },
      ]),
    ]),
    BOTH,
  ],
  [
    'one of two copies',
    library([unit(TWO, ['k']), unit(TWO, ['k'])]),
    library([unit(TWO, ['k']), unit(TWO, [edited('k')])]),
    BOTH,
  ],
  ['a kernel that went', library([unit(TWO, ['gemm']), unit(['gfx942'], ['b'])]), GOOD, ['gfx942']],
  ['damage', GOOD, library([flip(ccob(unit(TWO, ['other'])), 99), ccob(unit(TWO, ['gemm']))]), BOTH],
])('%s', async (_, base, head, targets) => {
  expect(await changed({ 'a.so': base }, { 'a.so': head })).toEqual(targets);
});

test('without kernels, nothing is known to be the same', async () => {
  expect(await changed({ a: GOOD }, { a: GOOD }, '--no-kernels')).toEqual(BOTH);
});

test('a list names the GPUs that use the changed image', async () => {
  const side = (generic) => imagesOf({ gfx942: ['k'], gfx1100: ['k'], 'gfx11-generic': [generic] });
  expect(await changed(side('k'), side(edited('k')))).toEqual(['gfx11-generic']);
  expect(await changed(side('k'), side(edited('k')), '--targets', 'gfx942 gfx1100 gfx1151')).toEqual(['gfx1151']);

  const cuda = (prelude) => ({
    a: cudaLibrary([
      fatbin([
        { target: 'sm_80', image: cubin('sm_80') },
        { target: 'compute_80', image: ptx('compute_80', undefined, { prelude }) },
      ]),
    ]),
  });
  expect(await changed(cuda(''), cuda('.global .u32 x;\n'), '--targets', 'sm_80 sm_90')).toEqual(['sm_90']);
});

test('a GPU that falls back to a generic image has changed', async () => {
  const base = imagesOf({ gfx942: ['k'], gfx1100: ['k'], 'gfx11-generic': ['k'] });
  const head = imagesOf({ gfx942: ['k'], 'gfx11-generic': ['k'] });
  expect(await changed(base, head)).toEqual(['gfx11-generic']);
  expect(await changed(base, head, '--targets', 'gfx942 gfx1100 gfx1151')).toEqual(['gfx1100']);
  expect(await changed(head, base, '--targets', 'gfx942 gfx1100 gfx1151')).toEqual(['gfx1100']);
});

test("a listed generic target has changed if one of its GPUs' own code has", async () => {
  const side = (own) => imagesOf({ gfx1100: [own], 'gfx11-generic': ['k'] });
  expect(await changed(side('k'), side(edited('k')), '--targets', 'gfx11-generic')).toEqual(['gfx11-generic']);
});

const whole = { 'libm.so': library([unit(TWO, ['a', 'b']), unit(TWO, ['c']), unit(TWO, [])]) };
const part = (target, c = 'c') => library([unit([target], ['a', 'b']), unit([target], [c]), unit([target], [])]);

test.each([
  ['a library is split by GPU', { 'libm_cdna.so': part('gfx942'), 'libm_rdna.so': part('gfx1100') }, []],
  [
    'one part of a split is edited',
    { 'libm.so': part('gfx942'), 'libm_rdna.so': part('gfx1100', edited('c')) },
    ['gfx1100'],
  ],
  [
    'a kernel moves to another library',
    { 'libm.so': library([unit(TWO, ['a', 'c'])]), 'libn.so': library([unit(TWO, ['b'])]) },
    [],
  ],
  ['a target goes from the whole build', { 'libm.so': part('gfx942') }, ['gfx1100']],
  ['a library becomes an empty file', { 'libm.so': '' }, BOTH],
])('%s', async (_, head, targets) => {
  expect(await changed(whole, head)).toEqual(targets);
});

test('a library that goes has changed, even if another has the same code', async () => {
  expect(await changed({ 'a.so': GOOD, 'b.so': GOOD }, { 'a.so': GOOD })).toEqual(BOTH);
});

test('static kernels that swap their code have changed, even if their units gain and lose kernels', async () => {
  const side = (first, second) => ({ 'a.so': library([unit(TWO, first), unit(TWO, second)]) });
  const base = side(['k', 'a1', 'a2', 'a3', 'm'], [edited('k'), 'b1', 'b2', 'b3']);
  const head = side([edited('k'), 'a1', 'a2', 'a3'], ['k', 'b1', 'b2', 'b3', 'm']);
  expect(await changed(base, head)).toEqual(BOTH);
});

test.each([
  ['swap their code', ['a1', 'two', 'b2', 'one'], BOTH],
  ['keep their code', ['a1', 'one', 'b2', 'two'], []],
  ['get new hashes, and so may have swapped their code', ['c3', 'two', 'd4', 'one'], BOTH],
])('device-linked static kernels of one name that %s', async (_, head, targets) => {
  const kernel = (hash, code) => ({ name: `_ZL4initPf.intern.${hash}`, code });
  const side = (a, first, b, second) => ({ 'a.so': library([unit(TWO, [kernel(a, first), kernel(b, second)])]) });
  expect(await changed(side('a1', 'one', 'b2', 'two'), side(...head))).toEqual(targets);
});

test("a Tensile index changes its own GPU's answer", async () => {
  const folder = tensile.lazy(TWO);
  const shard = Object.keys(folder).find((name) => /Type.*gfx1100\.dat$/.test(name));
  const retuned = {
    ...folder,
    [shard]: Buffer.from(Buffer.from(folder[shard]).toString('latin1').replace('Cijk', 'Dijk'), 'latin1'),
  };
  expect(await changed(under('library', folder), under('library', folder))).toEqual([]);
  expect(await changed(under('library', folder), under('library', retuned))).toEqual(['gfx1100']);
});

test('the comment says where how many kernels changed, and is still green', async () => {
  const base = imagesOf({ gfx90a: ['a', 'b'], gfx942: ['a', 'b'], gfx1100: ['a', 'b'] });
  const head = imagesOf({
    gfx90a: ['a', 'b'],
    gfx942: [edited('a'), { name: 'b', size: 68 }],
    gfx1100: [edited('a'), 'b'],
  });
  const comment = unfolded(await markdown(base, head));
  expect(comment).toMatch(/^### ✅ GPU code: no target lost/);
  expect(comment).toContain('GPU code changed for gfx942 and gfx1100, in up to 2 kernels each. Unchanged: gfx90a.');
});

test('occupancy is what the compiler says it is', async () => {
  const [bundle] = bundlesOf(await scan({ k: fixture('loading/busy.hipfb') }));
  const found = bundle.images.flatMap((image) =>
    kernelsOf(bundle, image).map(({ name, occupancy }) => ({ target: image.target, name, occupancy })),
  );
  expect(new Set(found)).toEqual(new Set(fixtureTable('loading/occupancy.tsv')));
});

test('the line on registers gives occupancy where it changed', async () => {
  const side = (vgprs) => imagesOf({ gfx942: [{ name: 'attend', vgprs }] });
  expect(await markdown(side(64), side(130))).toMatch(/`attend` on gfx942: occupancy 8 → 3, VGPRs 64 → 130/);
});

test.each([
  [999, '999 B'],
  [1000.2 * 2 ** 10, '1.0 MiB'],
  [302.5 * 2 ** 20, '302.5 MiB'],
  [1000.2 * 2 ** 20, '0.977 GiB'],
  [12.345 * 2 ** 30, '12.3 GiB'],
])('%d bytes are %s', (bytes, text) => {
  expect(formatSize(bytes)).toBe(text);
});
