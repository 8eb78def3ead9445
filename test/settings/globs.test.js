import fc from 'fast-check';
import picomatch from 'picomatch/posix.js';
import { expect, test } from 'vitest';
import { globIndex, pathMatcher } from '../../src/util/globs.ts';
import { lastingGlobs } from '../../src/util/lasting-glob.ts';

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

// Each row has the paths of one build. `{a|b}` is `a` in this release, and `b` in the next.
test.each([
  ['p-{1.0|1.1.dev3}+rocm7.1-cp312-linux.whl!/a.so', 'p-{1.0|1.1.dev3}+rocm7.10-cp312-linux.whl!/a.so'],
  ['cu126-cp311', 'cu126-cp312', 'cu130-cp311', 'cu130-cp312'].map((tags) => `p-{2.9|3.0}+${tags}-linux.whl!/p/a.so`),
  ['p-{1.0|2.0}-py3-none-linux_x86_64.whl!/a.so', 'p-{1.0|2.0}-py3-none-linux_aarch64.whl!/a.so'],
  [
    'p-{1.0|1.1}-cuda126py312h{d09622a_0|1f2e3d4_1}.conda!/a.so',
    'p-{1.0|1.1}-cuda130py312h{0a1b2c3|9988776}_0.conda!/a.so',
  ],
  ['liba_{6.4.3-1|7.0.0+dfsg-2~exp1}_amd64.deb!/usr/lib/k.so', 'libb_{6.4.3-1|7.0.0-1}_amd64.deb!/usr/lib/k.so'],
  ['rocm-6.{3.1|4.0}/p-{1.0|2.0}.tar.gz!/a.so', 'rocm-7.{0.0|1.0}/p-{1.0|2.0}.tar.gz!/a.so'],
  ['llama-b{6543|7001}-cuda.zip!/a.so', 'llama-b{6543|7001}-hip.zip!/a.so'],
  ['a.libs/libk-{1a2b3c4d|99ffee00}.so.{1.2|2}', 'b.libs/libk-{5e6f7a8b|00aa11bb}.so.{1.2|2}'],
  ['libk.so.1.{2.3|3.0}', 'libk.so.12.{0|1}', 'libk.so.debug'],
  ['libk-{1.0|1.1}.so', 'libk-extra.so'],
  ['_C.cpython-311-x86_64-linux-gnu.so', '_C.cpython-312-x86_64-linux-gnu.so'],
  ['计算-{1.0|1.1}/a.so', '图形-{1.0|1.1}/a.so', 'гпу/a.so', '🚀/a.so', '🐢/a.so'],
  ['a.so', 'x/a.so', 'x (copy)/a.so', 'x [copy]/a.so'],
  ['a-{1.0|1.1}.zip!/', 'b-{1.0|1.1}.zip!/'],
])('the globs for %s and its neighbours tell them apart in the next release too', (...row) => {
  const [now, next] = ['$1', '$2'].map((side) => row.map((path) => path.replace(/\{(.*?)\|(.*?)\}/g, side)));
  const globFor = lastingGlobs(now);
  for (const [at, path] of now.entries()) {
    expect([...now, ...next].filter(pathMatcher([globFor(path)])), globFor(path)).toEqual([path, next[at]]);
  }
});

test('the glob for a file matches it and no other, whatever their names', () => {
  const name = joined(
    'a',
    '1',
    '.0',
    '-',
    '+',
    '.so',
    '图',
    '🚀',
    ' ',
    '(',
    ')',
    '[',
    ']',
    '{',
    '}',
    ',',
    '!',
    '@',
    '$',
    '|',
    '?',
  );
  const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => `d/${names.join('/')}.so`);
  for (const paths of fc.sample(fc.uniqueArray(path, { minLength: 8, maxLength: 8 }), { seed: 1, numRuns: 60 })) {
    const globFor = lastingGlobs(paths);
    for (const each of paths) {
      const matched = paths
        .filter(pathMatcher([globFor(each)]))
        .filter((other) => !other.startsWith(each) || other === each);
      expect(matched, globFor(each)).toEqual([each]);
    }
  }
});
