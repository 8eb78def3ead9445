import { readFileSync } from 'node:fs';
import { describe, expect } from 'vitest';
import { flip, zip } from '../support/build/index.js';
import { FORK } from '../support/github/repository.js';
import { against, editJson, filesOf, refill, reportOf, short, test } from './harness.js';

describe('the base commit', () => {
  test("is the test merge's first parent, so a loss on main is not blamed on the PR", async ({ github }) => {
    await github.stored();
    const pull = github.openPull();
    const newer = await github.stored('uneven');
    expect((await github.scan(github.pullRun(pull), 'uneven')).code).toBe(0);
    expect(github.comment).toContain(against(newer));
  });

  test('is `before` on a push of several commits', async ({ github }) => {
    const before = await github.stored();
    const step = await github.scan(github.push({ commits: 3 }), 'uneven');
    expect(step.code).toBe(1);
    expect(step.summary).toContain(against(before));
    expect(step.summary).not.toContain('commits between');
  });

  test('is the first parent on a new branch', async ({ github }) => {
    const parent = await github.stored();
    expect((await github.scan(github.push({ branch: 'release' }), 'packed')).summary).toContain(against(parent));
  });

  test('is the previous entry in a merge queue, where there is no comment', async ({ github }) => {
    await github.stored('uneven');
    const previous = github.queueRun();
    await github.seed(previous);
    const step = await github.scan(github.queueRun(previous.sha), 'uneven');
    expect(step.code).toBe(1);
    expect(step.summary).toContain(against(previous));
    expect(github.calls.filter((call) => call.startsWith('issues/'))).toEqual([]);
  });

  test.for([
    ['base-ref: merge-base', { 'base-ref': 'merge-base' }, () => ({})],
    ['a detached checkout of the head', {}, (sha) => ({ '.git/HEAD': `${sha}\n` })],
    [
      'a checkout of its branch',
      {},
      (sha) => ({ '.git/HEAD': 'ref: refs/heads/x\n', '.git/refs/heads/x': `${sha}\n` }),
    ],
    [
      'a checkout of the head in a subfolder, beside another repository',
      {},
      (sha) => ({ '.git/HEAD': 'f'.repeat(40), 'work/src/.git/HEAD': `${sha}\n` }),
    ],
  ])('is the merge base with %s', async ([, inputs, checkout], { github }) => {
    const forkPoint = await github.stored('uneven');
    const pull = github.openPull();
    await github.stored();
    const step = await github.scan(github.pullRun(pull), 'uneven', inputs, { files: checkout(pull.head.sha) });
    expect(step.code).toBe(0);
    expect(reportOf(step).commit).toBe(pull.head.sha);
    expect(github.comment).toContain(against(forkPoint));
  });

  test('follows the checkout that holds the build, where there are two', async ({ github }) => {
    const run = github.pullRun();
    const files = { '.git/HEAD': run.headSha, 'lib/.git/HEAD': run.sha };
    expect(reportOf(await github.scan(run, 'packed', {}, { files })).commit).toBe(run.sha);
  });

  test('is the one that `base-ref` names', async ({ github }) => {
    const release = await github.stored('packed', { branch: 'release/1.x' });
    await github.stored('uneven');
    expect((await github.scan(github.pullRun(), 'uneven', { 'base-ref': 'release/1.x' })).code).toBe(1);
    expect(github.comment).toContain(against(release));
  });

  test('cannot be looked for when `base-ref` names nothing', async ({ github }) => {
    const step = await github.scan(github.pullRun(), 'packed', { 'base-ref': 'mian' });
    expect(step).toMatchObject({ code: 1, warnings: [expect.stringContaining('`mian`, which is no branch')] });
  });

  test('falls back to `base.sha` without `contents: read`, and fails since that may be too old', async ({ github }) => {
    const base = await github.stored();
    const step = await github.scan(
      github.pullRun(),
      'packed',
      {},
      { permissions: ['actions: read', 'pull-requests: write'] },
    );
    expect(step).toMatchObject({ code: 1, warnings: [expect.stringContaining('lacks `contents: read`')] });
    expect(github.comment).toContain(against(base));
  });
});

describe('an ancestor', () => {
  test('stands in for a base with no report, gates, and is named with its distance', async ({ github }) => {
    await github.stored('uneven');
    const nearest = await github.stored();
    github.commit();
    const building = github.push();
    expect((await github.scan(github.pullRun(), 'uneven')).code).toBe(1);
    expect(github.comment).toContain(against(nearest));
    expect(github.comment).toMatch(new RegExp(`${short(building)}.*2 commits earlier.*commits between`));
  });

  test('is never a commit of a merged branch', async ({ github }) => {
    const trunk = await github.stored();
    const side = await github.stored('uneven', { branch: 'side' });
    github.commits.get(github.commit()).push(side.sha);
    await github.scan(github.pullRun(), 'packed');
    expect(github.comment).toContain(against(trunk));
  });
});

describe('a baseline', () => {
  test("never comes from a PR's run, a fork, another workflow or another name", async ({ github }) => {
    const push = github.push();
    await github.seed(push, 'packed', 'other');
    await github.seed(github.startRun({ event: 'pull_request' }));
    await github.seed(github.startRun({ event: 'push', headRepository: FORK }));
    await github.seed(github.startRun({ event: 'push', workflow: 'other.yml' }));
    const step = await github.scan(github.pullRun(), 'uneven');
    expect(step).toMatchObject({ code: 0, outputs: { 'size-delta': '' } });
    expect(github.count('actions/download-artifact')).toBe(0);
  });

  test('is the newest by creation time, whatever its id', async ({ github }) => {
    const push = github.push();
    const older = await github.seed(github.startRun({ event: 'merge_group' }), 'uneven');
    const newer = await github.seed(push, 'packed');
    expect(newer.id).toBeLessThan(older.id);
    expect((await github.scan(github.pullRun(), 'uneven')).code).toBe(1);
  });

  test('is found behind 150 other artifacts, in the run of `base-workflow`', async ({ github }) => {
    const push = github.push({ workflow: 'main.yml' });
    for (let i = 0; i < 150; i++) github.addArtifact(push, `log-${i}`, Buffer.alloc(1));
    await github.seed(push);
    await github.scan(github.pullRun(), 'packed', { 'base-workflow': '.github/workflows/main.yml' });
    expect(github.comment).toContain(against(push));
  });

  test('cannot be looked for when `base-workflow` names nothing, unless the PR adds that file', async ({ github }) => {
    const misspelt = await github.scan(github.pullRun(), 'packed', { 'base-workflow': 'mian.yml' });
    expect(misspelt).toMatchObject({ code: 1, warnings: [expect.stringContaining('no workflow `mian.yml`')] });
    const files = { '.github/workflows/main.yml': 'on: push' };
    const added = await github.scan(github.pullRun(), 'packed', { 'base-workflow': 'main.yml' }, { files });
    expect(added).toMatchObject({ code: 0, warnings: [] });
  });

  test('that has expired is not fetched, and the comment says how to get a new one', async ({ github }) => {
    await github.stored();
    for (const artifact of github.artifacts) artifact.expired = true;
    for (let i = 0; i < 30; i++) github.push();
    expect((await github.scan(github.pullRun(), 'uneven')).code).toBe(0);
    expect(github.comment).toMatch(/has expired.*by hand.*`workflow_dispatch`/);
    expect(github.count('actions/download-artifact')).toBe(0);
  });

  test('with no device code is passed over', async ({ github }) => {
    const good = await github.stored();
    await github.stored('host-only');
    expect((await github.scan(github.pullRun(), 'uneven')).code).toBe(1);
    expect(github.comment).toContain(against(good));
  });

  const withReport = (report) => async (artifact) =>
    refill(artifact, zip({ ...(await filesOf(artifact)), 'report.json': report }));
  test.for([
    ['fails its digest', (artifact) => (artifact.bytes = flip(artifact.bytes, 100)), /digest/],
    ['is no zip', (artifact) => refill(artifact, Buffer.from('gone')), /not an intact zip/],
    ['is too large', (artifact) => (artifact.size = 2 ** 31), /GiB, over the limit/],
    [
      'unpacks to too much',
      withReport({ data: Buffer.from('{}'), size: 2 ** 31 }),
      /report\.json is [\d.]+ GiB, over the limit/,
    ],
    ['unpacks to more than it declares', withReport({ data: Buffer.alloc(2 ** 20), size: 9 }), /not an intact zip/],
    [
      'breaks the schema',
      (artifact) => editJson(artifact, 'report.json', (report) => ({ ...report, files: [7] })),
      /report\.json/,
    ],
    [
      'has a newer format',
      (artifact) => editJson(artifact, 'report.json', (report) => ({ ...report, schemaVersion: 2 })),
      /newer/,
    ],
  ])('that %s is reported, and fails the PR', async ([, damage, cause], { github }) => {
    await damage(await github.seed(github.push()));
    const step = await github.scan(github.pullRun(), 'uneven');
    expect(step).toMatchObject({ code: 1, outputs: { 'size-delta': '' } });
    expect(step.warnings[0]).toMatch(cause);
    expect(github.comment).toContain('could not be read');
    expect(github.comment).not.toContain('There is no baseline');
  });

  test('that cannot be read without `actions: read` names that permission', async ({ github }) => {
    await github.stored();
    const step = await github.scan(
      github.pullRun(),
      'packed',
      {},
      { permissions: ['contents: read', 'pull-requests: write'] },
    );
    expect(step).toMatchObject({ code: 1, warnings: [expect.stringContaining('lacks `actions: read`')] });
    expect(github.comment).toContain('`actions: read`');
  });
});

test("a push's summary does not speak of a PR", async ({ github }) => {
  await github.stored();
  const { summary } = await github.scan(github.push(), 'grown');
  expect(summary).toMatch(/\| Now\b/);
  expect(summary).not.toMatch(/\| PR\b/);
});

describe('the `baseline` file', () => {
  const onEnterpriseServer = (github) => ({ env: { GITHUB_SERVER_URL: github.url } });

  test('lets GitHub Enterprise Server check and comment with no artifacts', async ({ github }) => {
    const push = await github.scan(github.push(), 'packed', {}, onEnterpriseServer(github));
    expect(push).toMatchObject({ code: 0, warnings: [], summary: expect.stringContaining('Set `baseline`') });

    const files = { 'base.json': readFileSync(push.outputs['report-path']) };
    const step = await github.scan(
      github.pullRun(),
      'uneven',
      { baseline: 'base.json' },
      { ...onEnterpriseServer(github), files },
    );
    expect(step).toMatchObject({ code: 1, warnings: [], outputs: { 'missing-targets': 'gfx1100' } });
    expect(github.comment).toContain('base.json');
    expect(github.calls.filter((call) => /artifact/i.test(call))).toEqual([]);
  });

  test('may be UTF-16, as PowerShell saves it', async ({ github }) => {
    const push = await github.scan(github.push(), 'packed');
    const files = { 'base.json': Buffer.from(`\ufeff${readFileSync(push.outputs['report-path'], 'utf8')}`, 'utf16le') };
    const step = await github.scan(github.pullRun(), 'packed', { baseline: 'base.json' }, { files });
    expect(step).toMatchObject({ code: 0, warnings: [], outputs: { 'size-delta': '0' } });
  });

  test.for([
    ['absent', 0, {}],
    ['damaged', 1, { 'base.json': '<Error>NoSuchKey</Error>' }],
  ])(
    'when %s gives a warning and exit %i, and no stored report takes its place',
    async ([, code, files], { github }) => {
      await github.stored();
      const step = await github.scan(github.pullRun(), 'packed', { baseline: 'base.json' }, { files });
      expect(step).toMatchObject({ code, warnings: [expect.stringContaining('`base.json` is not used')] });
      expect(step.outputs['size-delta']).toBe('');
      expect(github.comment).not.toContain(step.workspace);
    },
  );

  test.for([{ mode: 'report' }, { artifact: 'wheel' }])(
    '%j says that it cannot work on Enterprise Server',
    async (inputs, { github }) => {
      const step = await github.step(github.pullRun(), inputs, onEnterpriseServer(github));
      expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('Enterprise Server')] });
    },
  );
});
