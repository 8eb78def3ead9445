import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  ar,
  ccob,
  codeObject,
  concat,
  hostOnly,
  kpack,
  library,
  noise,
  object,
  splitLibrary,
  unit,
  zip,
} from '../support/build/index.js';
import * as t from '../support/build/tensile.js';
import { checkInProcess } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';
import { TWO } from '../support/samples.js';
import { under } from '../support/tree.js';

const KIB = 1024;
const kernel = (name, size = 40 * KIB) => ({ name, size });
const one = (...bundles) => ({ 'a.so': library(bundles) });
const gemm = (n) => kernel(`_Z4gemmILi${n}EEvv`);
const total = (items, valueOf) => items.reduce((sum, item) => sum + valueOf(item), 0);
const sizeOf = (tree) => total(Object.values(tree), ({ length }) => length);
const compare = async (base, head, settings) => (await checkInProcess(head, settings, base)).comparison;
const BASE = unit(TWO, [gemm(1)]);
const named = (...bundles) => ({ 'a.so': library(bundles, { sources: ['gemm.hip', 'attn.hip'] }) });
const tensile = (...kernels) =>
  under(
    'rocblas/library',
    t.replace(t.lazy(), /HH.*gfx1100\.co/, codeObject('gfx1100', [t.kernelName('H', 32), ...kernels])),
  );

test.each([
  ['gfx1201 added', one(BASE), one(unit([...TWO, 'gfx1201'], [gemm(1)])), 40],
  ['gfx1100 dropped', one(BASE), one(unit(['gfx942'], [gemm(1)])), -40],
  [
    'gfx90a:xnack+ added',
    one(unit(['gfx90a'], [gemm(1)])),
    one(unit(['gfx90a:xnack+', 'gfx90a:xnack-'], [gemm(1)])),
    40,
  ],
  [
    '`attn.hip`, now built for gfx1100',
    named(BASE, unit(['gfx942'], [kernel('attn')])),
    named(BASE, unit(TWO, [kernel('attn')])),
    40,
  ],
  ['`gemm<…>`, 1 → 3 instances', one(BASE), one(unit(TWO, [1, 2, 3].map(gemm))), 160],
  ['`gemm<…>`, 1 → 3 copies, one for each source file that compiles it', one(BASE), one(BASE, BASE, BASE), 160],
  ['GPU debug info', one(BASE), one(unit(TWO, [gemm(1)], { debug: 50 * KIB })), 100],
  [
    'host code and data in `a.so`',
    { ...one(BASE), 'b.so': library([BASE]) },
    { 'a.so': concat(library([BASE]), noise(90 * KIB)), 'b.so': library([BASE]) },
    90,
  ],
  ['`b.so`, new', one(BASE), { ...one(BASE), 'b.so': library([BASE]) }, library([BASE]).length / KIB],
  [
    'Tensile kernels for gfx1100, from 7 to 9, mostly in 2 `Type_HH` files',
    tensile(),
    tensile(kernel('Cijk_x'), kernel('Cijk_y')),
    80,
  ],
])('the first cause is %s', async (label, base, head, kib) => {
  const { causes, installed } = await compare(base, head);
  expect(causes[0].label).toBe(label);
  expect(causes[0].bytes / KIB / kib).toBeCloseTo(1, 0.7);
  expect(installed).toEqual({ base: sizeOf(base), head: sizeOf(head) });
  expect(total(causes, ({ bytes }) => bytes)).toBe(sizeOf(head) - sizeOf(base));
});

test('a kernel that grew in three copies of a library is one cause', async () => {
  const copies = (each) => Object.fromEntries(['x', 'y', 'z'].map((folder) => [`${folder}/a.so`, library([each])]));
  const { causes } = await compare(copies(BASE), copies(unit(TWO, [1, 2, 3].map(gemm))));
  expect(causes.filter(({ label }) => label.includes('gemm')).map(({ label }) => label)).toEqual([
    '`gemm<…>` in 3 files, 1 → 3 instances',
  ]);
});

test('a renamed kernel is netted out, and called renamed', async () => {
  const { causes, kernels, unlisted } = await compare(
    one(unit(TWO, [kernel('old_name')])),
    one(unit(TWO, [{ ...kernel('new_name'), code: 'old_name' }])),
  );
  expect(causes).toEqual([]);
  expect(kernels).toMatchObject([{ name: 'new_name', renamed: 1, added: 0, removed: 0 }]);
  expect(unlisted.renamed).toBe(1);
});

test('a package is measured unpacked, with its other members', async () => {
  const [base, head] = [
    { ...one(BASE), notes: noise(100) },
    { ...one(BASE), notes: noise(100), 'model.bin': noise(70 * KIB) },
  ];
  const { causes, installed } = await compare({ 'p-1.whl': zip(base) }, { 'p-2.whl': zip(head) });
  expect(installed).toEqual({ base: sizeOf(base), head: sizeOf(head) });
  expect(causes).toEqual([{ label: '`model.bin`, new', bytes: 70 * KIB }]);
});

test("a member's size that no package could hold is not counted", async () => {
  const { files } = await checkInProcess({ 'p.whl': zip(one(BASE)) });
  const head = { files: [{ ...files[0], otherMembers: [['damaged', Number.MAX_SAFE_INTEGER]] }, files[1]] };
  const report = fatcheck.parseReport(JSON.stringify(fatcheck.check(head, {}, { files })));
  expect(report.comparison.installed.head).toBe(files[1].size);
});

test('a package against its own tree has not grown', async () => {
  const tree = one(unit(TWO, ['small']));
  expect((await checkInProcess(tree, { maxGrowth: { bytes: 0 } }, { 'p.whl': zip(tree) })).findings).toEqual([]);
});

test('whatever changes, installed is the size of the files and the causes add up to its change', async () => {
  const kernels = fc.uniqueArray(
    fc.record({ name: fc.constantFrom('a', 'b', 'c'), size: fc.integer({ min: 1, max: 999 }).map((n) => 4 * n) }),
    { selector: ({ name }) => name, minLength: 1 },
  );
  const bundle = fc
    .tuple(fc.subarray(['gfx90a', ...TWO], { minLength: 1 }), kernels, fc.boolean())
    .map(([targets, list, packed]) => (packed ? ccob(unit(targets, list)) : unit(targets, list)));
  const split = kernels.map((list) => ({
    'lib/libdemo.so': splitLibrary([0]),
    '.kpack/demo_lib_gfx942.kpack': kpack([{ target: 'gfx942', image: codeObject('gfx942', list) }]),
  }));
  const side = fc
    .tuple(fc.array(bundle, { minLength: 1, maxLength: 3 }), fc.option(bundle), fc.option(split), fc.boolean())
    .map(([bundles, member, parts, isPacked]) => {
      const tree = {
        ...one(...bundles),
        ...(member && { 'b.a': ar({ 'k.o': object(member), 'h.o': hostOnly() }) }),
        ...parts,
      };
      return { size: sizeOf(tree), tree: isPacked ? { 'p.whl': zip(tree) } : tree };
    });
  await fc.assert(
    fc.asyncProperty(side, side, fc.boolean(), async (base, head, kernels) => {
      const { causes, installed } = await compare(base.tree, head.tree, { kernels });
      expect(installed).toEqual({ base: base.size, head: head.size });
      expect(total(causes, ({ bytes }) => bytes)).toBe(head.size - base.size);
      // The last cause must not be what makes it add up.
      const rest = causes.find(({ count }) => count)?.bytes ?? 0;
      expect(Math.abs(rest)).toBeLessThanOrEqual(0.05 * total(causes, ({ bytes }) => Math.abs(bytes)) + 8);
    }),
    { seed: 2, numRuns: 40 },
  );
});
