import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pairByPath } from '../../src/compare/pair-paths.ts';

const items = (paths) => paths.map((path) => ({ path }));
const pairsOf = (base, head, options) =>
  [...pairByPath(items(base), items(head), options)].map(([from, to]) => `${from.path} ${to.path}`).sort();

test.each([
  ['the exact path first', ['a.so.1', 'a.so.2'], ['a.so.2', 'a.so.3'], ['a.so.1 a.so.3', 'a.so.2 a.so.2']],
  ['the most alike of several', ['h_64.so.1'], ['h_256.so.2', 'h_64.so.2'], ['h_64.so.1 h_64.so.2']],
  ['the longest common end', ['x/blas/lib/k', 'x/fft/lib/k'], ['y/fft/lib/k'], ['x/fft/lib/k y/fft/lib/k']],
  ['not a last name alone', ['foo/_C.so'], ['bar/_C.so'], []],
  ['not another target', ['k_gfx942.co', 'k_sm_80.cubin'], ['k_gfx950.co', 'k_sm_90.cubin'], []],
])('pairs %s', (_, base, head, pairs) => {
  expect(pairsOf(base, head)).toEqual(pairs);
});

test('a last name is enough where the contents agree', () => {
  expect(pairsOf(['foo/_C.so'], ['bar/_C.so'], { isSame: () => true })).toEqual(['foo/_C.so bar/_C.so']);
});

test('nothing is paired twice, and a path that both sides have is paired with itself', () => {
  const path = fc
    .array(fc.constantFrom('lib', 'v1', 'v2', 'a.so', 'a.so.1', 'b2'), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/'));
  fc.assert(
    fc.property(fc.uniqueArray(path), fc.uniqueArray(path), (base, head) => {
      const pairs = [...pairByPath(items(base), items(head))];
      expect(new Set(pairs.map(([, to]) => to)).size).toBe(pairs.length);
      expect(pairs.filter(([from, to]) => from.path === to.path)).toHaveLength(
        base.filter((each) => head.includes(each)).length,
      );
    }),
    { seed: 1 },
  );
});
