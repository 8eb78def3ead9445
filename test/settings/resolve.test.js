import { describe, expect, test } from 'vitest';
import { concat, noise, zip } from '../support/build/index.js';
import { expectRefusal, folderWith, run, scan } from '../support/cli.js';
import { checkInProcess as check } from '../support/in-process.js';
import { fatcheck } from '../support/library.js';
import { alarmsOf, findingsOf } from '../support/report.js';
import { GOOD, libraryOf, TWO } from '../support/samples.js';

const FILE = '.github/fatcheck.yml';
const NARROW = libraryOf({ gemm: ['gfx942'] });
const settingsOf = (given) => fatcheck.check({ files: [] }, given).settings;

test("check() expands families and case in an override's and a waiver's targets, as the file does", async () => {
  const overrides = [{ path: '**', targets: ['GFX110X-dgpu'] }];
  const report = await check(
    { 'a.so': NARROW },
    { overrides, waivers: [{ rule: 'missing-target', target: 'gfx110X-igpu RX7600', reason: 'r' }] },
  );
  expect(
    report.findings.filter(({ rule }) => rule === 'missing-target').map(({ target, waived }) => `${target} ${waived}`),
  ).toEqual(['gfx1100 undefined', 'gfx1101 undefined', 'gfx1102 r']);
});

test('the file, the flags and check() give the same settings', async () => {
  const file = await scan({
    [FILE]: 'targets: MI300X 89-real\nmax-size: 0,050 MB\nmax-file-size: 1,500\nmin-rocm: 7.10\nmax-growth: 0,5%\n',
  });
  const flags = await scan(
    {},
    '--targets=MI300X 89-real',
    '--max-size=0,050 MB',
    '--max-file-size=1,500',
    '--min-rocm=7.10',
    '--max-growth=0,5%',
  );
  const expected = {
    targets: ['gfx942', 'sm_89'],
    cubins: ['sm_89'],
    aliases: ['MI300X', '89-real'],
    maxSize: 50_000,
    maxFileSize: 1500,
    minRocm: '7.10',
    maxGrowth: { percent: 0.5 },
  };
  expect(file.settings).toMatchObject(expected);
  expect(flags.settings).toEqual(file.settings);
  expect(settingsOf(expected)).toEqual(file.settings);
});

test.each([
  ['max-growth: 0.05', '"5%"'],
  ['max-growth: 2.5', '"2.5%"'],
  ['max-size: 1.5', '500 MiB'],
  ['min-rocm: latest', '6.2'],
  ['targets: gfx11', /generation.*gfx1100, gfx1101/],
  ['rules: { corrupt-bundle: warning }', 'cannot be lowered'],
  ['rules: { removed-files: error }', '"removed-file"'],
  ['rules: { removed-file: warn }', 'warning'],
  ['waivers: [{ rule: runtime-hazard, cause: striped, reason: r }]', '"stripped"'],
])('%s is refused, with what was probably meant', async (line, hint) => {
  expectRefusal(await run(folderWith({ [FILE]: `#\n${line}\n` }), ['scan', '.']), 'fatcheck.yml, line 2', hint);
});

test.each([
  [{ maxSize: NaN }, 'max-size'],
  [{ maxFileSize: -1 }, 'max-file-size'],
  [{ maxGrowth: { percent: NaN } }, 'max-growth'],
  [{ overrides: [{ path: 'a', maxSize: Infinity }] }, 'max-size'],
])('check() refuses %o', (given, name) => {
  expect(() => settingsOf(given)).toThrow(name);
});

describe('rules', () => {
  const [base, head] = [{ 'a.so': GOOD, 'b.so': GOOD }, { 'a.so': GOOD }];

  test.each([
    ['error', false, ['error']],
    ['notice', true, ['notice']],
    ['off', true, []],
  ])('removed-file: %s', async (level, passed, severities) => {
    const report = await check(head, { rules: { 'removed-file': level } }, base);
    expect([report.passed, report.findings.map(({ severity }) => severity)]).toEqual([passed, severities]);
  });

  test('a rule that is lowered does not hide a loss from another', async () => {
    const report = await check(
      { 'a.so': NARROW },
      { targets: TWO, rules: { 'missing-target': 'notice' } },
      { 'a.so': GOOD },
    );
    expect(alarmsOf(report)).toEqual(['lost-target a.so gfx1100']);
  });

  test('check() does not lower damage either', () => {
    expect(() => settingsOf({ rules: { 'total-size': 'off' } })).toThrow('cannot be lowered');
  });
});

test.each([
  [{}, { rules: { 'lost-target': 'warning' } }, [/`lost-target` went from error to warning/]],
  [{ rules: { 'removed-file': 'error' } }, {}, [/`removed-file` went from error to warning/]],
  [{}, { rules: { 'removed-file': 'error' } }, []],
  [{ minRocm: '7.9' }, { minRocm: '7.10' }, [/min-rocm/]],
  [{ minRocm: '7.10' }, { minRocm: '7.9' }, []],
  [{ maxFileSize: 1000 }, {}, [/max-file-size/]],
  [{ targets: ['89-real'] }, { targets: ['89'] }, [/PTX/]],
])('from %j to %j, the check is loosened by %s', (before, after, lines) => {
  const { comparison } = fatcheck.check({ files: [] }, after, fatcheck.check({ files: [] }, before));
  expect(comparison.loosened).toEqual(lines.map((line) => expect.stringMatching(line)));
});

test.each([
  ['7.1', ['`min-rocm` is now 7.1, and the base build needed only 7.0.']],
  ['7.0', []],
])('a first min-rocm of %s loosens the check by %j', async (minRocm, lines) => {
  const base = await check({ 'a.so': GOOD });
  expect(fatcheck.check(base, { minRocm }, base).comparison.loosened).toEqual(lines);
});

test('max-file-size limits each outermost file', async () => {
  const tree = { 'a.so': GOOD, 'b.so': GOOD, 'p.whl': zip({ 'a.so': GOOD, data: noise(2 * GOOD.length) }) };
  expect(findingsOf(await check(tree, { maxFileSize: GOOD.length }))).toEqual(['size-budget p.whl']);
});

test.each([
  [1, true],
  [2, false],
])('under fail-on new, a base one byte over max-size excuses a head %i over: %s', async (extra, passed) => {
  const sized = (bytes) => ({ 'a.so': concat(GOOD, noise(bytes)) });
  expect((await check(sized(extra), { failOn: 'new', maxSize: GOOD.length }, sized(1))).passed).toBe(passed);
});

test("unexpected-target follows an override's list", async () => {
  const report = await check(
    { 'a.so': GOOD, 'b.so': GOOD },
    { targets: TWO, overrides: [{ path: 'b.so', targets: ['gfx942'] }] },
  );
  expect(findingsOf(report)).toEqual(['unexpected-target b.so gfx1100']);
});
