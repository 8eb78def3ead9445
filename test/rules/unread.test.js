// A file that can no longer be read has not simply become smaller.
import { describe, expect, test } from 'vitest';
import { codeObject, library, noise, unit, zip } from '../support/build/index.js';
import { checkInProcess as check } from '../support/in-process.js';
import { alarmsOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const LFS = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 12345\n`;
const lost = (path, targets = TWO) => targets.map((target) => `lost-target ${path} ${target}`).sort();

describe.each([
  ['empty', '', /empty/],
  ['a Git LFS pointer', LFS, /LFS/],
  ['noise', noise(3000), /not recognisable/],
  ['an error page', '<html><body>404 Not Found</body></html>\n', /an error page|not recognisable/],
])('when it is now %s', (_, content, words) => {
  test.each([
    ['a library', 'lib/libb.so.1', (bytes) => ({ 'lib/libb.so.1': bytes }), GOOD],
    ['a program', 'bin/server', (bytes) => ({ 'bin/server': bytes }), GOOD],
    ['a wheel', 'p-1.0.whl', (bytes) => ({ 'p-1.0.whl': bytes }), zip({ 'a.so': GOOD, 'b.so': GOOD })],
    ['a member', 'p.whl!/b.so', (bytes) => ({ 'p.whl': zip({ 'a.so': GOOD, 'b.so': bytes }) }), GOOD],
  ])('%s has lost its targets', async (_, path, treeOf, whole) => {
    const report = await check({ 'keep.so': GOOD, ...treeOf(content) }, {}, { 'keep.so': GOOD, ...treeOf(whole) });
    expect(alarmsOf(report)).toEqual(lost(path));
    expect(report.findings[0].message).toMatch(words);
  });

  test('a code object has, although its folder has others for that GPU', async () => {
    const rest = { 'k/a_gfx942.co': codeObject('gfx942') };
    const report = await check(
      { ...rest, 'k/b_gfx942.co': content },
      {},
      { ...rest, 'k/b_gfx942.co': codeObject('gfx942') },
    );
    expect(alarmsOf(report)).toEqual(lost('k/b_gfx942.co', ['gfx942']));
  });
});

test('an unlisted target that other files still have is lost too, as a warning', async () => {
  const report = await check({ 'a.so': GOOD, 'b.so': '' }, { targets: ['gfx942'] }, { 'a.so': GOOD, 'b.so': GOOD });
  expect(report.findings.filter(({ rule }) => rule === 'lost-target')).toMatchObject([
    { severity: 'error', path: 'b.so', target: 'gfx942' },
    { severity: 'warning', path: 'b.so', target: 'gfx1100' },
  ]);
});

test('a linker script that base had beside a removed library has not replaced it', async () => {
  const rest = { 'a.so': GOOD, 'libb.so': 'INPUT(libb.so.1)\n' };
  expect(alarmsOf(await check(rest, {}, { ...rest, 'libb.so.1': GOOD }))).toEqual(['removed-file libb.so.1']);
});

test.each([
  ['', /empty/],
  [LFS, /LFS/],
])('with no base, a placeholder is a warning (%#)', async (content, words) => {
  const { findings } = await check({ 'a.so': GOOD, 'b.so': content });
  expect(findings).toMatchObject([
    { rule: 'not-inspected', severity: 'warning', path: 'b.so', message: expect.stringMatching(words) },
  ]);
});

test('a file that moved pairs although its kernels end in a hash of the build', async () => {
  const built = (targets, hash) => library([unit(targets, [`_ZL4fillv.intern.${hash}`])]);
  const report = await check(
    { 'keep.so': GOOD, 'new/_C.so': built(['gfx942'], '2b') },
    {},
    { 'keep.so': GOOD, 'old/_C.so': built(TWO, '1a') },
  );
  expect(alarmsOf(report)).toEqual(lost('new/_C.so', ['gfx1100']));
});
