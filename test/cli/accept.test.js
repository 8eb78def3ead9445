// `fatcheck accept`, and the same edit in the comment.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cudaLibrary, cudaUnit, hostOnly, library, unit } from '../support/build/index.js';
import { applyEdit, expectRefusal, folderWith, reportOf, run } from '../support/cli.js';
import { alarmsOf } from '../support/report.js';
import { libraryOf, TWO } from '../support/samples.js';
import { under, writeTree } from '../support/tree.js';

const CONFIG = '.github/fatcheck.yml';
const CDNA = ['gfx942'];
const THREE = [...TWO, 'gfx1201'];
const LIST = '# Our GPUs\ntargets: [gfx942, gfx1100]\n';
const REASON = ['--reason', 'Planned'];

/** `{ gemm: TWO }` is libgemm.so, with one kernel. */
const libraries = (gpusByName) =>
  Object.fromEntries(Object.entries(gpusByName).map(([name, gpus]) => [`lib${name}.so`, libraryOf({ [name]: gpus })]));
const BOTH = libraries({ gemm: TWO, rope: TWO });

/** A repository whose main branch has stored a report of `base`, and whose pull request builds `head`. */
async function repository(config, base, head, ...flags) {
  const cwd = folderWith({ ...under('dist', base), ...(config !== undefined && { [CONFIG]: config }) });
  const self = {
    cwd,
    merge: () => run(cwd, ['scan', 'dist', ...flags, '--format', 'json', '--output', 'main.json']),
    build(tree) {
      rmSync(join(cwd, 'dist'), { recursive: true });
      writeTree(cwd, under('dist', tree));
    },
    check: () => reportOf(cwd, ['scan', 'dist', '--base', 'main.json', ...flags]),
    comment: async () =>
      (await run(cwd, ['scan', 'dist', '--base', 'main.json', ...flags, '--format', 'markdown'])).stdout,
    /** The build is not at hand, so only the run's report is given. */
    async accept(...more) {
      writeFileSync(join(cwd, 'run.json'), JSON.stringify(await self.check()));
      return run(cwd, ['accept', 'run.json', ...more]);
    },
    config: () => (existsSync(join(cwd, CONFIG)) ? readFileSync(join(cwd, CONFIG), 'utf8') : undefined),
  };
  await self.merge();
  self.build(head);
  return self;
}

const hip = (major) => ({
  'libops.so': library([unit(TWO, ['gemm'], { version: 5 })], { linking: { needed: [`libamdhip64.so.${major}`] } }),
});
const cuda = (...targets) => ({ 'libops.so': cudaLibrary([cudaUnit(targets, ['gemm'])]) });
const GROWN = { ...BOTH, ...libraries({ more: TWO }) };

const EDITS = [
  ['a GPU is dropped', LIST, BOTH, libraries({ gemm: CDNA, rope: CDNA }), '# Our GPUs\ntargets: [gfx942]\n'],
  [
    'a GPU is added',
    LIST,
    BOTH,
    libraries({ gemm: THREE, rope: THREE }),
    '# Our GPUs\ntargets: [gfx942, gfx1100, gfx1201]\n',
  ],
  [
    'the only GPU is replaced',
    'targets: gfx942\n',
    libraries({ gemm: CDNA }),
    libraries({ gemm: ['gfx950'] }),
    'targets: gfx950\n',
  ],
  [
    'a new library has fewer GPUs',
    LIST,
    BOTH,
    { ...BOTH, ...libraries({ mfma: CDNA }) },
    `${LIST}overrides:\n  - path: '**/libmfma.so*'\n    targets: gfx942\n`,
  ],
  [
    'a library with an override loses another GPU',
    "targets: gfx942 gfx1100 gfx1201\noverrides:\n  - path: '**/librope.so' # slow\n    targets: [gfx942, gfx1100]\n",
    libraries({ gemm: THREE, rope: TWO }),
    libraries({ gemm: THREE, rope: CDNA }),
    "targets: gfx942 gfx1100 gfx1201\noverrides:\n  - path: '**/librope.so' # slow\n    targets: [gfx942]\n",
  ],
  [
    'the GPU that an override left out is dropped',
    `${LIST}overrides:\n  - { path: '**/librope.so', targets: gfx942 }\n`,
    libraries({ gemm: TWO, rope: CDNA }),
    libraries({ gemm: CDNA, rope: CDNA }),
    '# Our GPUs\ntargets: [gfx942]\n',
  ],
  [
    'one source file loses a GPU',
    LIST,
    { 'libops.so': libraryOf({ gemm: TWO, rope: TWO }) },
    { 'libops.so': libraryOf({ gemm: TWO, rope: CDNA }) },
    `${LIST}overrides:\n  - path: '**/libops.so*'\n    coverage: any-bundle\n` +
      "waivers:\n  - rule: lost-target\n    path: '**/libops.so*'\n    target: gfx1100\n    reason: WHY\n",
  ],
  [
    'a library is removed, with its override',
    `${LIST}overrides:\n  - { path: '**/librope.so', targets: gfx942 }\n  - { path: '**/libother_leg.so', targets: gfx942 }\n`,
    libraries({ gemm: TWO, rope: CDNA }),
    libraries({ gemm: TWO }),
    `${LIST}overrides:\n  - { path: '**/libother_leg.so', targets: gfx942 }\n` +
      "waivers:\n  - rule: removed-file\n    path: '**/librope.so*'\n    reason: WHY\n",
  ],
  [
    'there is no config, and a GPU leaves every library',
    undefined,
    BOTH,
    libraries({ gemm: CDNA, rope: CDNA }),
    'waivers:\n  - rule: lost-target\n    target: gfx1100\n    reason: WHY\n',
  ],
  ['the toolkit is newer', `${LIST}min-rocm: '6.4'   # LTS\n`, hip(6), hip(7), `${LIST}min-rocm: '7.0' # LTS\n`],
  ['the build grows', `${LIST}max-growth: 5%\n`, BOTH, GROWN, `${LIST}max-growth: 50%\n`],
  [
    'a family loses a member',
    'targets: MI300X, gfx120X-all\n',
    libraries({ gemm: ['gfx942', 'gfx1200', 'gfx1201'] }),
    libraries({ gemm: ['gfx942', 'gfx1201'] }),
    'targets: MI300X, gfx1201\n',
  ],
  ...[
    ['MI300X RX 7900 XTX gfx90a', 'MI300X RX 7900 XTX'],
    ['gfx90a MI300X; RX 7900 XTX', 'MI300X; RX 7900 XTX'],
  ].map(([was, is]) => [
    `a GPU is dropped from "${was}"`,
    `targets: ${was}\n`,
    libraries({ gemm: [...TWO, 'gfx90a'] }),
    libraries({ gemm: TWO }),
    `targets: ${is}\n`,
  ]),
  [
    'a CUDA architecture is dropped',
    'targets: "7.5 8.0 9.0"\n',
    cuda('sm_75', 'sm_80', 'sm_90'),
    cuda('sm_80', 'sm_90'),
    'targets: "8.0 9.0"\n',
  ],
];

describe.each(EDITS)('%s', (_, config, base, head, expected) => {
  test('accept makes it pass, once, and the next change hears nothing of it', async () => {
    const repo = await repository(config, base, head);
    expect(await repo.accept(...REASON)).toMatchObject({ exit: 0, stdout: expect.stringContaining(`+++ b/${CONFIG}`) });
    expect(repo.config()).toBe(expected.replace('WHY', 'Planned'));
    const again = await run(repo.cwd, ['accept', 'run.json', '--reason', 'Another']);
    expect(again).toMatchObject({ exit: 0, stdout: `${CONFIG} needs no edit.\n` });
    expect((await repo.check()).passed).toBe(true);

    await repo.merge();
    const next = await repo.check();
    expect(alarmsOf(next)).toEqual([]);
    expect(next.notes.filter((note) => !note.includes('libother_leg'))).toEqual([]);
  });

  test("the comment's diff is the same edit", async () => {
    const repo = await repository(config, base, head);
    const comment = await repo.comment();
    expect(comment).toMatch(/If this is intended.*fatcheck accept/);
    applyEdit(repo.cwd, comment);
    expect(repo.config().replace(/Intended in build \w{7}/, 'WHY')).toBe(expected);
  });
});

test.each([
  ['CRLF', 'targets:\r\n  - gfx942\r\n  - gfx1100\r\n', 'targets:\r\n  - gfx942\r\n'],
  [
    'aligned comments',
    'fail-on:   error    # strict\n\ntargets:\n- MI300X    # fleet\n- RX 7900\n',
    'fail-on:   error    # strict\n\ntargets:\n- MI300X    # fleet\n',
  ],
  ['four spaces', 'targets:\n    - gfx1100\n    - gfx942\n', 'targets:\n    - gfx942\n'],
  ['a block of lines', 'targets: |\n  gfx1100\n  gfx942\n', 'targets: |\n  gfx942\n'],
  ['semicolons and no last line break', "targets: 'gfx942;gfx1100'", "targets: 'gfx942'\n"],
  [
    'an anchor',
    'targets: &all [gfx942, gfx1100]\noverrides:\n  - path: dist\n    targets: *all\n',
    'targets: &all [gfx942]\noverrides:\n  - path: dist\n    targets: [gfx942]\n',
  ],
])('a config with %s keeps its form', async (_, config, expected) => {
  const repo = await repository(config, BOTH, libraries({ gemm: CDNA, rope: CDNA }));
  await repo.accept();
  expect(repo.config()).toBe(expected);
});

test('a size limit rises to a round figure that the build fits', async () => {
  const repo = await repository(
    "max-size: 1 kB\noverrides:\n  - { path: '**/libmore.so', max-size: 1 }\n",
    BOTH,
    GROWN,
  );
  await repo.accept();
  expect(repo.config()).toMatch(/^max-size: \d\d0* (B|KiB)\n.*\n.*max-size: \d\d0* (B|KiB) }\n$/);
  expect((await repo.check()).passed).toBe(true);
});

test('a GPU that only some libraries have does not join the list', async () => {
  const repo = await repository(LIST, BOTH, libraries({ gemm: THREE, rope: TWO }));
  expect((await repo.accept()).stdout).toContain('needs no edit');
  expect(await repo.comment()).not.toContain('If this is intended');
});

describe('a second loss in the same place', () => {
  const sources = (...gpus) => ({ 'libops.so': libraryOf({ a: TWO, b: gpus[0], c: gpus[1] }) });
  const afterFirst = async () => {
    const repo = await repository(undefined, sources(TWO, TWO), sources(CDNA, TWO));
    await repo.accept(...REASON);
    await repo.merge();
    repo.build(sources(CDNA, CDNA));
    return repo;
  };

  test('needs a reason, and not that of the spent waiver', async () => {
    const repo = await afterFirst();
    const config = repo.config();
    expectRefusal(await repo.accept(), '--reason', 'lost-target');
    expectRefusal(await repo.accept(...REASON), 'another --reason');
    expect(repo.config()).toBe(config);
  });

  test('replaces the spent waiver', async () => {
    const repo = await afterFirst();
    const config = repo.config();
    await repo.accept('--reason', 'It is slow: see #12');
    expect(repo.config()).toBe(config.replace('Planned', '"It is slow: see #12"'));
    expect((await repo.check()).passed).toBe(true);
  });
});

test('the waiver of one needed library does not cover the next', async () => {
  const needed = ['libpool.so.1', 'libutil.so.2'];
  const user = { 'libops.so': library([unit(TWO, ['gemm'])], { linking: { needed } }) };
  const shipping = (...names) => ({
    ...user,
    ...Object.fromEntries(names.map((name) => [name, hostOnly({ linking: {} })])),
  });
  const repo = await repository(LIST, shipping(...needed), shipping('libutil.so.2'));
  await repo.accept(...REASON);
  expect((await repo.check()).passed).toBe(true);
  await repo.merge();
  repo.build(shipping());
  expect(await repo.check()).toMatchObject({ passed: false, findings: [{ rule: 'missing-file' }] });
});

test('under fail-on: warning a warning is accepted too, and not pointed out later', async () => {
  const repo = await repository('fail-on: warning\n', hip(6), hip(7));
  await repo.accept(...REASON);
  expect(repo.config()).toContain('cause: runtime-library');
  expect((await repo.check()).passed).toBe(true);
  await repo.merge();
  expect(await repo.check()).toMatchObject({ passed: true, notes: [] });
});

test('a waiver goes once its fault is fixed, and one that never matched here stays', async () => {
  const other = "  - { rule: missing-target, path: '**/libother_leg.so', reason: Later }\n";
  const config = `${LIST}waivers:\n  # Until the port\n  - { rule: missing-target, path: '**/librope.so', reason: Later }\n${other}`;
  const repo = await repository(config, libraries({ gemm: TWO, rope: CDNA }), BOTH);
  await repo.accept();
  expect(repo.config()).toBe(`${LIST}waivers:\n${other}`);
});

describe('in a matrix', () => {
  const ALL = 'targets: gfx90a;gfx942;gfx1100\n';

  test('an input is not saved, and accept says what to change there', async () => {
    const repo = await repository(
      ALL,
      hip(6),
      { 'libops.so': libraryOf({ gemm: CDNA }) },
      '--targets',
      TWO.join(),
      '--max-size',
      '1',
    );
    const { exit, stdout } = await repo.accept();
    expect({ exit, config: repo.config() }).toEqual({ exit: 0, config: ALL });
    for (const text of [stdout, await repo.comment()]) {
      expect(text).toContain('In the `targets` input or flag, remove gfx1100.');
      expect(text).toContain('Raise the `max-size` input or flag to');
    }
  });

  test("an override keeps the other legs' GPUs", async () => {
    const repo = await repository(ALL, BOTH, libraries({ gemm: TWO, rope: CDNA }), '--targets', TWO.join());
    await repo.accept();
    expect(repo.config()).toBe(`${ALL}overrides:\n  - path: '**/librope.so*'\n    targets: gfx90a;gfx942\n`);
  });

  test('a GPU that neither build has stays', async () => {
    const repo = await repository(ALL, BOTH, BOTH);
    expect((await repo.accept(...REASON)).stdout).toContain('Neither build has code for gfx90a');
    expect(repo.config()).toBe(ALL);
  });
});

test('two builds will do, and --config may name a new file', async () => {
  const cwd = folderWith({ ...under('base', BOTH), ...under('head', libraries({ gemm: TWO })) });
  const args = ['base', 'head', '--config', 'ci/gpu.yml'];
  expect((await run(cwd, ['accept', ...args, ...REASON])).exit).toBe(0);
  expect((await run(cwd, ['diff', ...args])).exit).toBe(0);
});

test('damage is not accepted, and the comment offers no edit', async () => {
  const repo = await repository(LIST, BOTH, { 'libgemm.so': BOTH['libgemm.so'].subarray(0, 200) });
  expect(await repo.accept(...REASON)).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/libgemm\.so[^]*Nothing was written/),
  });
  expect(repo.config()).toBe(LIST);
  expect(await repo.comment()).not.toContain('If this is intended');
});

test.each(['null', '~'])('the reason %s is kept as text', async (reason) => {
  const repo = await repository(LIST, BOTH, libraries({ gemm: TWO }));
  expect((await repo.accept('--reason', reason)).exit).toBe(0);
  expect(await repo.check()).toMatchObject({ passed: true, settings: { waivers: [{ reason }] } });
});

test('a limit on growth is raised also if its unit changed since the run', async () => {
  const repo = await repository(`${LIST}max-growth: 5%\n`, BOTH, GROWN);
  writeTree(repo.cwd, { 'run.json': JSON.stringify(await repo.check()), [CONFIG]: `${LIST}max-growth: 1 KiB\n` });
  expect((await run(repo.cwd, ['accept', 'run.json'])).exit).toBe(0);
  expect(repo.config()).toBe(`${LIST}max-growth: 50%\n`);
});

test('a report that cannot be accepted is refused with the reason', async () => {
  const repo = await repository(LIST, BOTH, libraries({ gemm: CDNA, rope: CDNA }));
  expectRefusal(await run(repo.cwd, ['accept', 'main.json']), 'main.json holds no comparison');
  expectRefusal(await repo.accept('--targets', 'gfx942'), 'run.json is judged already');
  expectRefusal(await repo.accept('--config', 'other.yml'), 'other.yml lacks the `targets`');
  const old = { ...(await repo.check()), tool: { name: 'fatcheck', version: '1.2.0' }, edit: undefined };
  writeFileSync(join(repo.cwd, 'old.json'), JSON.stringify(old));
  expectRefusal(await run(repo.cwd, ['accept', 'old.json']), 'old.json', 'accept BASE HEAD');
});
