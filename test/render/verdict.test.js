import { describe, expect, test } from 'vitest';
import { ar, ccob, flip, hostOnly, library, noise, object, unit, zip } from '../support/build/index.js';
import { diff, expectRefusal, folderWith, run, scan } from '../support/cli.js';
import { rulesOf } from '../support/report.js';
import { GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';

const LIST = ['--targets', TWO.join()];
const DAMAGED = library([flip(ccob(unit(TWO)), 24)]);

test.each([
  ['an error', DAMAGED, { error: false, warning: false, never: true }],
  ['a warning', UNEVEN, { error: true, warning: false, never: true }],
  ['a notice', library([unit(TWO, ['k'], { debug: 99 })]), { error: true, warning: true, never: true }],
])('--fail-on decides whether %s passes', async (_, bytes, expected) => {
  for (const [level, passed] of Object.entries(expected)) {
    expect(await scan({ 'a.so': bytes }, '--fail-on', level), level).toMatchObject({ passed, findings: [{}] });
  }
});

describe('--fail-on new', () => {
  const gaps = (...narrow) =>
    libraryOf(Object.fromEntries(['a', 'b', 'c'].map((name) => [name, narrow.includes(name) ? ['gfx942'] : TWO])));

  test.each([
    ['the same gap', { 'a.so': gaps('a') }, { 'a.so': gaps('a') }, true],
    ['a smaller gap', { 'a.so': gaps('a', 'b') }, { 'a.so': gaps('a') }, true],
    ['the same gap under a new version', { 'a.so.1': gaps('a') }, { 'a.so.2': gaps('a') }, true],
    ['the same damage', { 'a.so': DAMAGED }, { 'a.so': DAMAGED }, true],
    [
      'the same damage in a renamed package',
      { 'p-1.0.whl': zip({ 'a.so': DAMAGED }) },
      { 'p-1.1.whl': zip({ 'a.so': DAMAGED }) },
      true,
    ],
    ['a gap in more units', { 'a.so': gaps('a') }, { 'a.so': gaps('a', 'b') }, false],
    ['a gap in another file', { 'a.so': gaps('a'), 'b.so': GOOD }, { 'a.so': gaps('a'), 'b.so': UNEVEN }, false],
    [
      'a gap for another target',
      { 'a.so': libraryOf({ a: ['gfx942'] }) },
      { 'a.so': libraryOf({ a: ['gfx1100'] }) },
      false,
    ],
    [
      'damage to more bundles',
      { 'a.so': DAMAGED },
      { 'a.so': library(['a', 'b'].map((name) => flip(ccob(unit(TWO, [name])), 24))) },
      false,
    ],
    ['new damage', { 'a.so': GOOD }, { 'a.so': DAMAGED }, false],
  ])('%s (%#)', async (_, base, head, passed) => {
    const report = await diff(base, head, ...LIST, '--fail-on', 'new');
    expect(report.passed).toBe(passed);
    expect(report.findings.filter(({ severity }) => severity === 'error').every(({ onBase }) => onBase)).toBe(passed);
    expect(report.findings).not.toEqual([]);
  });

  test('what comes from comparing is always new', async () => {
    expect((await diff({ 'a.so': gaps('a') }, { 'a.so': gaps('b') }, '--fail-on', 'new')).passed).toBe(false);
  });

  test('growth is new, though base was over its size budget too', async () => {
    const grown = libraryOf({ a: TWO, b: TWO });
    expect(
      (await diff({ 'a.so': GOOD }, { 'a.so': grown }, '--fail-on', 'new', '--max-size', '1KiB', '--max-growth', '1%'))
        .passed,
    ).toBe(false);
  });

  test.each([
    ['a gap', UNEVEN, true],
    ['damage', DAMAGED, false],
    ['no device code', hostOnly(), false],
  ])('with no base, %s (%#), and it says so', async (_, bytes, passed) => {
    const { exit, stdout } = await run(folderWith({ 'a.so': bytes }), ['scan', '.', ...LIST, '--fail-on', 'new']);
    expect(exit).toBe(passed ? 0 : 1);
    expect(stdout).toMatch(/no base/i);
  });

  test('an error that base had still fails by default', async () => {
    expect(await diff({ 'a.so': UNEVEN }, { 'a.so': UNEVEN }, ...LIST)).toMatchObject({
      passed: false,
      findings: [{ onBase: true }],
    });
  });
});

describe('size-budget', () => {
  const wheel = zip({ 'a.so': GOOD, 'inner.zip': zip({ 'b.so': GOOD }), data: noise(5000) });
  const archive = ar({ 'k.o': object(unit(TWO)) });

  test.each([
    [
      'libraries, without host files',
      { 'a.so': GOOD, 'b.so': GOOD, 'c.so': { link: 'a.so' }, 'host.so': hostOnly(), data: noise(5000) },
      2 * GOOD.length,
    ],
    ['a package as shipped, once', { 'p.whl': wheel, 'host.whl': zip({ 'host.so': hostOnly() }) }, wheel.length],
    ['a static archive, once', { 'lib.a': archive }, archive.length],
  ])('counts %s', async (_, tree, size) => {
    expect(rulesOf(await scan(tree, '--max-size', String(size)))).toEqual([]);
    expect((await scan(tree, '--max-size', String(size - 1))).findings).toMatchObject([
      { rule: 'size-budget', severity: 'error' },
    ]);
  });

  const sized = (size) => ({ 'a.so': Buffer.concat([GOOD], size) });
  test.each([
    ['5%', 105_000, []],
    ['5%', 105_001, ['size-budget']],
    ['0.5 %', 100_501, ['size-budget']],
    ['1 KiB', 101_024, []],
    ['1 KiB', 101_025, ['size-budget']],
    ['0', 100_001, ['size-budget']],
    ['0%', 90_000, []],
  ])('--max-growth %s, from 100,000 bytes to %i', async (budget, size, rules) => {
    expect(rulesOf(await diff(sized(100_000), sized(size), '--max-growth', budget))).toEqual(rules);
  });

  test('growth is not judged without a base', async () => {
    expect((await scan({ 'a.so': GOOD }, '--max-growth', '0')).findings).toEqual([]);
  });

  test.each([
    ['500 MiB', 500 * 2 ** 20],
    ['1.5GiB', 1.5 * 2 ** 30],
    ['10kib', 10_240],
    ['2 MB', 2e6],
  ])('--max-size %s is %i bytes', async (text, maxSize) => {
    expect((await scan({ 'a.so': GOOD }, '--max-size', text)).settings).toMatchObject({ maxSize });
  });

  test.each([
    ['--max-size', ''],
    ['--max-size', 'big'],
    ['--max-size', '5%'],
    ['--max-size', '1,5 GiB'],
    ['--max-size', '5 parsecs'],
    ['--max-growth', '%'],
    ['--max-growth', '-5%'],
  ])('%s=%j is refused', async (flag, text) => {
    expectRefusal(await run(folderWith({ 'a.so': GOOD }), ['scan', '.', `${flag}=${text}`]), flag.slice(2));
  });
});
