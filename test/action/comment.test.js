import { describe, expect } from 'vitest';
import { BOT } from '../support/github/repository.js';
import { short, test, verdict } from './harness.js';

const LISTED = { targets: 'gfx942;gfx1100' };
const refusal = (status, message, headers) => () => ({ status, headers, body: { message } });
const unavailable = refusal(503, 'Service Unavailable', { 'retry-after': '0' });

describe('the one comment', () => {
  test.beforeEach(({ github }) => github.stored().then(() => undefined));

  test.for([BOT, 'gpu-app[bot]', 'maintainer'])(
    'of %s is found by marker and author on any page',
    async (login, { github }) => {
      const pull = github.openPull();
      await github.scan(github.pullRun(pull), 'uneven', LISTED, { login });
      const { body } = github.comments.pop();
      const others = [
        github.addComment(pull.number, 'visitor', body),
        github.addComment(pull.number, 'other-app[bot]', body),
        github.addComment(pull.number, login, `> ${body}`),
        ...Array.from({ length: 210 }, () => github.addComment(pull.number, login, 'Looks good.')),
      ].map((comment) => ({ ...comment }));
      const own = github.addComment(pull.number, login, body);

      await github.scan(github.updatePull(pull), 'packed', LISTED, { login });
      expect(github.comments).toEqual([...others, own]);
      expect(verdict(own.body)).toContain('✅');
    },
  );

  test('is kept for an app even when GraphQL does not say who it is', async ({ github }) => {
    github.intercept('graphql', refusal(403, 'Forbidden'), Infinity);
    const pull = github.openPull();
    await github.scan(github.pullRun(pull), 'uneven', LISTED, { login: 'gpu-app[bot]' });
    await github.scan(github.updatePull(pull), 'packed', LISTED, { login: 'gpu-app[bot]' });
    expect(verdict(github.comment)).toContain('✅');
  });

  test.for([
    ['lost', () => 'drop'],
    ['cut short', () => 'cut'],
    ['a 503', unavailable],
  ])('is not posted twice when the reply is %s', async ([, reply], { github }) => {
    github.intercept('issues/create-comment', (answer) => answer() && reply());
    expect(await github.scan(github.pullRun(), 'packed', LISTED)).toMatchObject({ code: 0, warnings: [] });
    expect(github.count('issues/create-comment')).toBe(1);
    expect(verdict(github.comment)).toContain('✅');
  });

  test('is posted again when the first try did not arrive', async ({ github }) => {
    github.intercept('issues/create-comment', unavailable);
    await github.scan(github.pullRun(), 'packed', LISTED);
    expect(verdict(github.comment)).toContain('✅');
  });

  test('is posted anew when someone deletes it just before the edit', async ({ github }) => {
    const pull = github.openPull();
    await github.scan(github.pullRun(pull), 'uneven', LISTED);
    github.intercept('issues/update-comment', (answer) => github.comments.pop() && answer());
    expect((await github.scan(github.updatePull(pull), 'packed', LISTED)).warnings).toEqual([]);
    expect(verdict(github.comment)).toContain('✅');
  });

  test.for([
    ['an older run', 'packed', 'uneven'],
    ['a newer run', 'uneven', 'packed'],
  ])(
    'stays single and current when %s creates one at the same moment',
    async ([other, build, otherBuild], { github }) => {
      const pull = github.openPull();
      const runs = [github.pullRun(pull), github.pullRun(pull)];
      const [run, otherRun] = other === 'a newer run' ? runs : runs.reverse();
      github.intercept(
        'issues/create-comment',
        async (answer) => (await github.scan(otherRun, otherBuild, LISTED)) && answer(),
      );
      await github.scan(run, build, LISTED);
      expect(verdict(github.comment)).toContain('✅');
    },
  );

  test('stays current when a newer run takes it over just after it was created', async ({ github }) => {
    const pull = github.openPull();
    const [older, newer] = [github.pullRun(pull), github.pullRun(pull)];
    github.intercept('issues/create-comment', async (answer) => {
      const reply = answer();
      await github.scan(newer, 'packed', LISTED);
      return reply;
    });
    await github.scan(older, 'uneven', LISTED);
    expect(verdict(github.comment)).toContain('✅');
  });

  test('stays current when the run of an older commit finishes last', async ({ github }) => {
    const pull = github.openPull();
    const [older, newer] = [github.pullRun(pull), github.updatePull(pull)];
    await github.scan(newer, 'packed', LISTED);
    expect((await github.scan(older, 'uneven', LISTED)).code).toBe(1);
    expect(verdict(github.comment)).toContain('✅');
    expect(github.comment).toContain(`\`${short(pull.head.sha)}\``);
  });

  test('with `comment: changes` waits for news, and is kept current from then on', async ({ github }) => {
    const pull = github.openPull();
    await github.scan(github.pullRun(pull), 'packed', { comment: 'changes' });
    expect(github.comments).toEqual([]);
    await github.scan(github.updatePull(pull), 'uneven', { comment: 'changes' });
    expect(verdict(github.comment)).toContain('❌');
    await github.scan(github.updatePull(pull), 'packed', { comment: 'changes' });
    expect(verdict(github.comment)).toContain('✅');
  });

  test('with `comment-threshold` calls a smaller change no news, in the second workflow too', async ({ github }) => {
    const run = github.pullRun();
    await github.scan(run, 'grown', { comment: 'changes', 'comment-threshold': '1 MiB' });
    await github.report(github.runAfter(run));
    expect(github.comments).toEqual([]);
    await github.report(run, { comment: 'changes', 'comment-threshold': '1%' });
    expect(github.comments).toHaveLength(1);
  });

  test('with `comment: never` needs no permission for PRs', async ({ github }) => {
    const permissions = ['actions: read', 'contents: read'];
    const step = await github.scan(github.pullRun(), 'packed', { comment: 'never' }, { permissions });
    expect(step).toMatchObject({ code: 0, warnings: [] });
    expect(github.comments).toEqual([]);
  });
});

describe('trouble at GitHub', () => {
  test('rate limits, 5xx replies and cut replies are retried', async ({ github }) => {
    const push = github.push();
    await github.seed(push);
    github.intercept('git/get-commit', unavailable, 2);
    github.intercept('actions/list-workflow-runs', refusal(429, 'Too Many Requests', { 'retry-after': '0' }));
    const usedUp = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '0' };
    github.intercept('actions/list-workflow-run-artifacts', refusal(403, 'API rate limit exceeded', usedUp));
    github.intercept('actions/list-workflow-runs', () => 'cut');
    github.intercept('actions/download-artifact', unavailable);
    github.intercept(
      'issues/create-comment',
      refusal(403, 'You have exceeded a secondary rate limit', { 'retry-after': '0' }),
    );
    expect(await github.scan(github.pullRun(), 'packed')).toMatchObject({ code: 0, warnings: [] });
    expect(github.comment).toContain(`against \`${short(push)}\``);
  });

  test("a rate limit is waited out by GitHub's clock, and not by the runner's", async ({ github }) => {
    const now = new Date(Date.now() + 3_600_000);
    const reset = String(Math.floor(now.getTime() / 1000) + 1);
    const headers = { date: now.toUTCString(), 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
    github.intercept('git/get-commit', refusal(403, 'API rate limit exceeded', headers));
    const step = await github.scan(github.pullRun(), 'packed');
    expect(step).toMatchObject({ code: 0, warnings: [], log: expect.stringContaining('Trying again in 1 s') });
  });

  test.for([
    ['a limit of an hour', refusal(403, 'API rate limit exceeded', { 'retry-after': '3600' }), /rate limit/, 1],
    ['an outage', unavailable, /answered 503/, 4],
    ['a locked conversation', refusal(403, 'Unable to create comment because issue is locked.'), /is locked/, 1],
  ])('%s is named as such, not as a missing permission', async ([, reply, cause, tries], { github }) => {
    github.intercept('issues/create-comment', reply, Infinity);
    const step = await github.scan(github.pullRun(), 'packed');
    expect(step).toMatchObject({ code: 0, warnings: [expect.stringMatching(cause)] });
    expect(step.warnings[0]).not.toContain('pull-requests');
    expect(github.count('issues/create-comment')).toBe(tries);
  });
});

test('a finding links to its rule in the docs of the version that runs', async ({ github }) => {
  await github.scan(github.pullRun(), 'uneven', { targets: 'gfx942;gfx1100' });
  expect(github.comment).toMatch(
    /\[missing-target\]\(http[^)]*\/tools\/fatcheck\/blob\/v1\/docs\/rules\.md#missing-target\)/,
  );
});
