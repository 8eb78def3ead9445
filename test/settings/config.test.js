import { describe, expect, test } from 'vitest';
import { ar, ccob, concat, flip, hostOnly, library, object, unit, zip } from '../support/build/index.js';
import { applyEdit, expectRefusal, folderWith, reportOf, run, scan, sides } from '../support/cli.js';
import { unfolded } from '../support/comment.js';
import { alarmsOf, findingsOf, pathsWithCode, rulesOf } from '../support/report.js';
import { GOOD, libraryOf, tensileFiles, TWO, UNEVEN } from '../support/samples.js';

const FILE = '.github/fatcheck.yml';
const LISTED = 'targets: [gfx942, gfx1100]\n';
const NARROW = libraryOf({ gemm: ['gfx942'] });
const configured = (text, tree, ...flags) => scan({ [FILE]: text, ...tree }, ...flags);

/** Stores a report of `base` under its own config, then changes the folder to `head` and scans against that. */
async function pullRequest([baseConfig, base], [headConfig, head], ...flags) {
  const stored = JSON.stringify(await configured(baseConfig, base));
  const folder = folderWith({ [FILE]: headConfig, ...head, 'base.json': stored });
  const args = ['scan', '.', '--base', 'base.json', ...flags];
  return {
    report: await reportOf(folder, args),
    comment: async () => (await run(folder, [...args, '--format', 'markdown'])).stdout,
  };
}

const FULL = `targets: [gfx942, gfx1100]        # or one string
exclude: ['**/test/**']
max-growth: 5%
overrides:
  - path: '**/libck_attention.so'
    coverage: any-bundle
  - path: '**/hipblaslt/**'
    targets: [gfx942]
    max-size: 500 MiB
waivers:
  - { rule: missing-target, target: gfx1100, reason: CDNA only }
`;

test.each([
  ['plain', FULL],
  ['with a BOM and CRLF', `\ufeff${FULL.replaceAll('\n', '\r\n')}`],
  ['as UTF-16, which PowerShell writes', Buffer.from(`\ufeff${FULL}`, 'utf16le')],
  [
    'with quoted values',
    FULL.replace('5%', '"5%"').replace('500 MiB', "'500 MiB'").replace('any-bundle', '"any-bundle"'),
  ],
  [
    'with the targets as one string',
    FULL.replace('[gfx942, gfx1100]', '"GFX942;gfx1100"').replace('[gfx942]', 'gfx94X-dcgpu'),
  ],
])('the report holds the settings of a file saved %s', async (_, text) => {
  const { settings } = await configured(text, { 'a.so': GOOD });
  expect({ ...settings, targets: settings.targets.toSorted() }).toMatchObject({
    targets: TWO.toSorted(),
    exclude: ['**/test/**'],
    maxGrowth: { percent: 5 },
    failOn: 'error',
    kernels: true,
    overrides: [
      { path: '**/libck_attention.so', coverage: 'any-bundle' },
      { path: '**/hipblaslt/**', targets: ['gfx942'], maxSize: 500 * 2 ** 20 },
    ],
    waivers: [{ rule: 'missing-target', target: 'gfx1100', reason: 'CDNA only' }],
  });
});

test.each(['', '# nothing yet\n'])('the file may be %j', async (text) => {
  expect((await configured(text, { 'a.so': GOOD })).findings).toEqual([]);
});

test('numbers in a list of CUDA architectures keep their meaning', async () => {
  const { settings } = await configured('targets: [8.0, 8.6, 10.0, 90-real]', { 'a.so': GOOD });
  expect(settings.targets.toSorted()).toEqual(['sm_100', 'sm_80', 'sm_86', 'sm_90']);
});

test('--config replaces the usual file', async () => {
  const report = await configured('not: valid', { 'a.so': UNEVEN, 'other.yml': LISTED }, '--config', 'other.yml');
  expect(rulesOf(report)).toEqual(['missing-target']);
});

test('flags win over the file, and exclude lists add up', async () => {
  const text = `${LISTED}max-size: 1\nfail-on: never\nexclude: [a.so]\n`;
  const flags = ['--targets', 'gfx942', '--max-size', '1GiB', '--fail-on', 'warning', '--exclude', 'b.so'];
  const report = await configured(text, { 'a.so': GOOD, 'b.so': GOOD, 'c.so': NARROW }, ...flags);
  expect(report).toMatchObject({
    findings: [],
    settings: { targets: ['gfx942'], maxSize: 2 ** 30, failOn: 'warning' },
  });
  expect(pathsWithCode(report)).toEqual(['c.so']);
});

test.each([
  ['an unknown key', `${LISTED}max-grwoth: 5%\n`, ['max-grwoth', 'max-growth', /\b2\b/]],
  [
    'an unknown key in an override',
    'overrides:\n  - path: a\n    coverge: any-bundle\n',
    ['coverge', 'coverage', /\b3\b/],
  ],
  [
    'an unknown rule',
    'waivers:\n  - reason: x\n    rule: missing-targets\n',
    ['missing-targets', /missing-target(?!s)/, /\b3\b/],
  ],
  ['a waiver with no reason', '\nwaivers:\n  - rule: missing-target\n', ['reason', /\b3\b/]],
  ['a waiver with a blank reason', "waivers: [{ rule: missing-target, reason: ' ' }]", ['reason']],
  ['a waiver with a malformed target', 'waivers: [{ rule: missing-target, target: gxf942, reason: x }]', ['gxf942']],
  ['an override with no path', 'overrides: [{ coverage: any-bundle }]', ['path']],
  ['an unknown coverage', 'overrides: [{ path: a, coverage: any }]', ['any-bundle']],
  ['an empty list of targets', 'targets: []', ['targets']],
  ['targets with no value', 'targets:\n', ['targets']],
  ['a malformed target', '#\n#\ntargets:\n  - gfx942\n  - gxf1100\n', ['gxf1100', /\b[345]\b/]],
  ['a malformed size', '\n\nmax-size: huge\n', ['huge', /\b3\b/]],
  ['a repeated key', `${LISTED}${LISTED}`, [/\b2\b/]],
  ['a glob with no quotes', 'exclude:\n  - **/test/**\n', [/\b2\b/]],
  ['tabs', 'overrides:\n\t- path: a\n', [/\b2\b/]],
  ['a list at the top', '- gfx942\n', []],
  ['two documents', `${LISTED}---\nmax-size: 1\n`, []],
])('%s is refused, naming the file and the line', async (_, text, words) => {
  expectRefusal(await run(folderWith({ [FILE]: text, 'a.so': GOOD }), ['scan', '.']), 'fatcheck.yml', ...words);
});

describe('overrides', () => {
  const anyBundle = "overrides: [{ path: '**/a.so', coverage: any-bundle }]\n";

  test.each([
    ['lets units differ', LISTED + anyBundle, { 'a.so': UNEVEN }, []],
    ['applies inside packages and hidden folders', LISTED + anyBundle, { 'p.whl': zip({ '.libs/a.so': UNEVEN }) }, []],
    ['silences uneven-targets', anyBundle, { 'a.so': UNEVEN }, []],
    ['still needs one unit per target', LISTED + anyBundle, { 'a.so': NARROW }, ['missing-target a.so gfx1100']],
    [
      'leaves other files alone',
      LISTED + anyBundle,
      { 'a.so': UNEVEN, 'b.so': UNEVEN },
      ['missing-target b.so gfx1100'],
    ],
  ])('any-bundle %s', async (_, text, tree, findings) => {
    expect(findingsOf(await configured(text, tree))).toEqual(findings);
  });

  test('under any-bundle, a unit that had a target still loses it', async () => {
    const { report } = await pullRequest(
      [LISTED + anyBundle, { 'a.so': libraryOf({ gemm: TWO, axpy: TWO }) }],
      [LISTED + anyBundle, { 'a.so': UNEVEN }],
    );
    expect(findingsOf(report)).toEqual(['lost-target a.so gfx1100']);
  });

  const only = (targets) => `overrides: [{ path: '**/hipblaslt/**', targets: [${targets}] }]\n`;
  const tree = { 'lib/a.so': GOOD, ...tensileFiles('lib/hipblaslt/library', 'gfx942') };
  test.each([
    ['narrows the list', LISTED + only('gfx942'), tree, []],
    ['matches a folder by the files in it', LISTED + only('gfx942'), tensileFiles('lib/hipblaslt', 'gfx942'), []],
    ['cannot widen the list', LISTED + only('gfx942, gfx950'), tree, []],
    [
      'stands alone where there is no list',
      only('gfx942, gfx950'),
      tree,
      ['missing-target lib/hipblaslt/library gfx950'],
    ],
  ])('targets %s', async (_, text, files, findings) => {
    expect(alarmsOf(await configured(text, files))).toEqual(findings);
  });

  test.each([
    [2 * GOOD.length, []],
    [2 * GOOD.length - 1, ['size-budget']],
  ])('max-size %i counts the matching files together', async (size, rules) => {
    const text = `overrides: [{ path: 'big/**', max-size: ${size} }]`;
    expect(rulesOf(await configured(text, { 'big/a.so': GOOD, 'big/b.so': GOOD, 'c.so': GOOD }))).toEqual(rules);
  });

  test('max-size counts a member of a package', async () => {
    const text = `overrides: [{ path: '**/a.so', max-size: ${GOOD.length - 1} }]`;
    expect(rulesOf(await configured(text, { 'p.whl': zip({ 'a.so': GOOD }) }))).toEqual(['size-budget']);
  });

  test('max-growth follows a file across a version bump', async () => {
    const text = "overrides: [{ path: 'a.so*', max-growth: 100 }]";
    const judge = async (extra) =>
      (await pullRequest([text, { 'a.so.1': GOOD }], [text, { 'a.so.2': concat(GOOD, Buffer.alloc(extra)) }])).report;
    expect([rulesOf(await judge(100)), rulesOf(await judge(101))]).toEqual([[], ['size-budget']]);
  });
});

describe('waivers', () => {
  const waiver = (fields) => `waivers: [{ ${fields}, reason: CDNA only }]\n`;

  test.each([
    ['rule: missing-target', true],
    ['rule: missing-target, target: GFX1100', true],
    ["rule: missing-target, path: '**/a.so', target: gfx1100", true],
    ['rule: missing-target, target: gfx942', false],
    ['rule: missing-target, path: b.so', false],
    ['rule: corrupt-bundle', false],
  ])('{ %s } covers the gap: %s', async (fields, covers) => {
    const report = await configured(LISTED + waiver(fields), { 'lib/a.so': UNEVEN });
    expect(report.findings.map(({ rule, waived }) => [rule, waived])).toEqual([
      ['missing-target', covers ? 'CDNA only' : undefined],
    ]);
    expect(report.passed).toBe(covers);
    expect(report.notes.some((note) => /waiver/i.test(note))).toBe(!covers);
  });

  test('one target is waived without the other', async () => {
    const text = `targets: gfx942 gfx1100 gfx1201\n${waiver('rule: missing-target, target: gfx1100')}`;
    const { findings } = await configured(text, { 'a.so': NARROW });
    expect(findings.filter(({ waived }) => !waived)).toMatchObject([{ target: 'gfx1201' }]);
  });

  test.each([
    ['corrupt-bundle', library([flip(ccob(unit(TWO)), 24)])],
    ['no-device-code', hostOnly()],
    ['uneven-targets', UNEVEN],
  ])('%s can be waived, and stays visible with its reason', async (rule, bytes) => {
    const folder = folderWith({ [FILE]: waiver(`rule: ${rule}`), 'a.so': bytes });
    for (const format of ['text', 'markdown']) {
      const { exit, stdout } = await run(folder, ['scan', '.', '--fail-on', 'warning', '--format', format]);
      expect({ exit, stdout }).toEqual({ exit: 0, stdout: expect.stringContaining('CDNA only') });
    }
  });

  const lost = waiver('rule: lost-target, target: gfx1100');
  test.each([
    ['a new waiver covers a lost target', '', true],
    ['a waiver that base already had does not', lost, false],
  ])('%s', async (_, baseConfig, passed) => {
    const { report } = await pullRequest([baseConfig, { 'a.so': GOOD }], [lost, { 'a.so': NARROW }]);
    expect(report).toMatchObject({ passed, findings: [{ rule: 'lost-target' }] });
  });

  test('a waiver that base already had goes on covering an old gap', async () => {
    const text = LISTED + waiver('rule: missing-target, target: gfx1100');
    const { report } = await pullRequest([text, { 'a.so': UNEVEN }], [text, { 'a.so': UNEVEN }]);
    expect(report.passed).toBe(true);
  });

  test('in diff of two folders, a waiver covers a lost target', async () => {
    const folder = sides({ 'a.so': GOOD }, { 'a.so': NARROW }, { [FILE]: lost });
    expect((await reportOf(folder, ['diff', 'base', 'head'])).passed).toBe(true);
  });

  test("the comment's edit works for a path with brackets and a space", async () => {
    const folder = folderWith({ [FILE]: LISTED, 'lib/libdemo [x].so.1.2': UNEVEN, 'lib/other.so': GOOD });
    applyEdit(folder, (await run(folder, ['scan', '.', '--format', 'markdown'])).stdout);
    expect((await reportOf(folder, ['scan', '.'])).passed).toBe(true);
  });
});

test.each([
  ['a folder of single-target files', { 'a.so': GOOD, ...tensileFiles('lib/tensile', 'gfx942') }, 'lib/tensile/**'],
  ['a member of a package', { 'a.so': GOOD, 'p.whl': zip({ 'demo/b.so': NARROW }) }, '**/demo/b.so'],
  ['a static archive', { 'a.so': GOOD, 'lib/b.a': ar({ 'k.o': object(unit(['gfx942'])) }) }, 'lib/*.a'],
])('one glob serves exclude, overrides and waivers alike: %s', async (_, tree, glob) => {
  const settings = [
    `exclude: ['${glob}']`,
    `overrides: [{ path: '${glob}', targets: gfx942 }]`,
    `waivers: [{ rule: missing-target, path: '${glob}', reason: r }]`,
  ];
  expect((await configured(LISTED, tree)).passed).toBe(false);
  for (const setting of settings) expect((await configured(LISTED + setting, tree)).passed, setting).toBe(true);
});

test("the head's exclude list applies to the base too", async () => {
  const { report } = await pullRequest(
    ['', { 'a.so': NARROW, 'test/t.so': GOOD, 'p.whl': zip({ 'a.so': GOOD }) }],
    ["exclude: ['test/**', '*.whl']", { 'a.so': NARROW }],
  );
  expect(report).toMatchObject({ findings: [], comparison: { size: { base: NARROW.length, head: NARROW.length } } });
});

describe('a setting that a PR loosens is shown unfolded', () => {
  test.each([
    [LISTED, 'targets: [gfx942]', /gfx1100/],
    [LISTED, '', /targets/],
    ['', "exclude: ['vendored/**']", /vendored/],
    ['', 'waivers: [{ rule: debug-info, reason: wanted }]', /debug-info/],
    [
      'waivers: [{ rule: debug-info, path: a.so, reason: wanted }]',
      'waivers: [{ rule: debug-info, reason: wanted }]',
      /debug-info/,
    ],
    [
      'waivers: [{ rule: lost-target, reason: old }]',
      'waivers: [{ rule: lost-target, reason: renewed }]',
      /lost-target/,
    ],
    ['max-size: 1 MiB', 'max-size: 2 MiB', /max-size/],
    ['max-growth: 1%', '', /max-growth/],
    ['max-growth: 1%', 'max-growth: 1 GiB', /max-growth/],
    ['', 'fail-on: never', /fail-on/],
    ['', 'overrides: [{ path: a.so, coverage: any-bundle }]', /a\.so/],
    [LISTED, `${LISTED}overrides: [{ path: a.so, targets: gfx942 }]`, /a\.so/],
    ['overrides: [{ path: a.so, max-size: 1 MiB }]', '', /a\.so/],
  ])('%j to %j', async (before, after, words) => {
    const { report, comment } = await pullRequest([before, { 'a.so': GOOD }], [after, { 'a.so': GOOD }]);
    expect(report.comparison.loosened.join('\n')).toMatch(words);
    expect(unfolded(await comment())).toMatch(words);
  });

  test.each([
    [FULL, FULL],
    ['targets: [gfx942]', LISTED],
  ])('but not one that is the same or stricter (%#)', async (before, after) => {
    const { report } = await pullRequest([before, { 'a.so': GOOD }], [after, { 'a.so': GOOD }]);
    expect(report.comparison.loosened).toEqual([]);
  });
});
