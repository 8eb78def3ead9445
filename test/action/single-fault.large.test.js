// A PR leaves out a whole library, which only a comparison with the right baseline shows. Each call that the Action
// makes to GitHub fails in turn, and the PR must never pass.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { folderWith, run as runCli } from '../support/cli.js';
import { libraryOf } from '../support/samples.js';
import { test } from './harness.js';

const GPUS = ['gfx942', 'gfx1100'];
const KEPT = { 'lib/liba.so': libraryOf({ a: GPUS }) };
const WHOLE = { ...KEPT, 'lib/libb.so': libraryOf({ b: GPUS }) };
const INPUTS = { path: 'lib', comment: 'never' };
const LEG = { ...INPUTS, mode: 'scan', name: 'cdna' };

// A 404 looks most like "there is none", and is not retried. FAULT_STATUSES=401,403,409,410,422,500 tries others.
const STATUSES = (process.env.FAULT_STATUSES ?? '404').split(',').map(Number);
const REPLIES = STATUSES.map((status) => ({ status, body: { message: 'Refused', msg: 'Refused' } }));

/**
 * Stores two baselines. Only the later one has the library, so a search that settles for the earlier one would pass.
 * Returns the files of the PR, with the config that `init` wrote for the later one.
 */
async function storeBaselines(github, inputs) {
  const folder = folderWith(WHOLE);
  expect((await runCli(folder, ['init', 'lib'])).exit).toBe(0);
  const config = { '.github/fatcheck.yml': readFileSync(join(folder, '.github/fatcheck.yml')) };
  for (const files of [KEPT, WHOLE]) await github.step(github.push(), inputs, { files: { ...files, ...config } });
  return { ...KEPT, ...config };
}

/** Starts a PR's run with a leg that passes, and one that scans `files`. */
async function runOfMatrix(github, files) {
  const run = github.pullRun();
  await github.seed(run, 'packed', 'passing');
  await github.step(run, LEG, { files });
  return run;
}

/** Runs `attempt` as it is, and then with each of its calls failing: that call alone, and all of its operation. */
async function expectNeverPasses(github, reply, attempt) {
  const stored = [...github.artifacts];
  const runWith = async (replyTo) => {
    let index = 0;
    const calls = [];
    const restore = github.intercept('*', (answer, id) => (calls.push(id), replyTo(id, index++) ?? answer()), Infinity);
    const step = await attempt();
    restore();
    github.artifacts = [...stored];
    return { ...step, calls };
  };

  const sound = await runWith(() => undefined);
  expect(sound).toMatchObject({ code: 1, warnings: [] });
  expect(sound.errors.at(-1)).toContain('The GPU code check failed');
  for (const [at, call] of sound.calls.entries()) {
    const alone = await runWith((_, index) => (index === at ? reply : undefined));
    expect(alone.code, `${reply.status} from call ${at}, ${call}`).toBe(1);
    const isRepeated = (reply.status >= 500 && call.includes('/')) || sound.calls.includes(call, at + 1);
    if (!isRepeated || sound.calls.indexOf(call) < at) continue;
    const always = await runWith((id) => (id === call ? reply : undefined));
    expect(always.code, `${reply.status} from every ${call}`).toBe(1);
  }
}

describe.for(REPLIES)('no $status from GitHub passes a PR that leaves out a library', (reply) => {
  test.for([
    ['is the base', 0, 'always'],
    ['is far behind the base', 110, 'never'],
  ])('where the baseline %s', async ([, distance, comment], { github }) => {
    const files = await storeBaselines(github, INPUTS);
    for (let i = 0; i < distance; i++) github.commit();
    await expectNeverPasses(github, reply, () => github.step(github.pullRun(), { ...INPUTS, comment }, { files }));
  });

  test('on `pull_request_target`', async ({ github }) => {
    const files = await storeBaselines(github, INPUTS);
    await expectNeverPasses(github, reply, () => {
      const pull = github.openPull();
      const checkout = { '.git/HEAD': github.pullRun(pull).sha };
      return github.step(github.pullTargetRun(pull), INPUTS, { files: { ...files, ...checkout } });
    });
  });

  test('in the job that merges a matrix', async ({ github }) => {
    const files = await storeBaselines(github, LEG);
    const run = await runOfMatrix(github, files);
    await expectNeverPasses(github, reply, () => github.report(run, { comment: 'never' }));
  });

  test('in the job that merges a matrix, if the failing leg cannot store its report', async ({ github }) => {
    const files = await storeBaselines(github, LEG);
    for (const call of ['CreateArtifact', 'FinalizeArtifact']) {
      github.intercept(call, () => reply);
      const run = await runOfMatrix(github, files);
      expect(github.reportsOf(run)).toHaveLength(1);
      const errors = [expect.stringContaining('failed its check and stored no report')];
      expect(await github.report(run)).toMatchObject({ code: 1, errors });
    }
  });
});
