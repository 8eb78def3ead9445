import fc from 'fast-check';
import picomatch from 'picomatch/posix.js';
import { expect, test } from 'vitest';
import { globIndex } from '../../src/util/globs.ts';

const joined = (...parts) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 5 }).map((each) => each.join(''));
const NAMES = ['liba', 'libb', '.so', '/lib/', '.1'];

test('the index of globs finds what trying each glob finds', () => {
  const glob = joined(...NAMES, '*', '**/', '/**/', '?', '{liba,libb}', '[ab]', '@(liba|x)').filter(
    (each) => !each.endsWith('/'),
  );
  const found = fc
    .sample(fc.tuple(fc.array(glob, { minLength: 30, maxLength: 30 }), joined(...NAMES)), { seed: 1, numRuns: 200 })
    .flatMap(([globs, path]) => {
      const expected = globs.filter((each) => picomatch([each, `${each}/**`], { dot: true })(path));
      expect(globIndex(globs, (each) => each)(path)).toEqual(expected);
      return expected;
    });
  expect(found.length).toBeGreaterThan(100);
});
