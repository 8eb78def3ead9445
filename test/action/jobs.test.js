// What the merged comment says of legs that left no report, and what a matrix costs.
import { describe, expect } from 'vitest';
import { STEP_NAME } from '../support/github/runner.js';
import { libraryOf } from '../support/samples.js';
import { copyLeg, test, verdict } from './harness.js';

const leg = (name) => ({ mode: 'scan', name });
const refuseUpload = (github) => github.intercept('CreateArtifact', () => ({ status: 403, body: { msg: 'quota' } }));

/** Lists a job with GitHub, without running the Action in it. */
function otherJob(github, run, name, conclusion, steps = { 'Run ./build.sh': conclusion, [STEP_NAME]: 'skipped' }) {
  github.endJob(github.startJob(run, name, steps), conclusion);
}

const MERGERS = [
  ['the report job', (github, run) => github.report(run)],
  [
    'the second workflow',
    (github, run) => {
      otherJob(github, run, 'report', 'success', { 'Set up job': 'success', [STEP_NAME]: 'success' });
      return github.report(github.runAfter(run));
    },
  ],
];

/** Stores a baseline for the legs `cdna` and `rdna`, and starts a PR's run. */
async function runWithBase(github) {
  const push = github.push();
  for (const name of ['cdna', 'rdna']) await github.seed(push, 'packed', name);
  return github.pullRun();
}

describe.for(MERGERS)('%s', ([, merge]) => {
  async function expectMissing(github, run, name, code) {
    const step = await merge(github, run);
    expect(step.code).toBe(code);
    expect(verdict(github.comment)).toMatch(/⚠️.*1 leg not reported/);
    expect(github.comment).toContain(`\`${name}\` | ⚠️ not reported`);
    return step;
  }

  test.for([
    ['fails to build', 0, (github, run) => otherJob(github, run, 'build (rdna)', 'failure')],
    ['is cancelled in the queue', 0, (github, run) => otherJob(github, run, 'build (rdna)', 'cancelled', {})],
    ['finds nothing to scan', 1, (github, run) => github.step(run, { ...leg('rdna'), path: 'absent' })],
    ['cannot upload', 0, (github, run) => (refuseUpload(github), github.scan(run, 'packed', leg('rdna')))],
  ])('names a leg that %s once, exits %i and counts its GPUs as changed', async ([, code, go], { github }) => {
    const run = await runWithBase(github);
    await github.scan(run, 'packed', leg('cdna'));
    await go(github, run);
    const first = await expectMissing(github, run, 'build (rdna)', code);
    expect(first.outputs['changed-targets']).toBe('gfx1100;gfx942');

    run.attempt++;
    await github.scan(run, 'packed', leg('rdna'));
    expect((await merge(github, run)).outputs['changed-targets']).toBe('');
    expect(verdict(github.comment)).toContain('✅');

    run.attempt++;
    await go(github, run);
    const later = await expectMissing(github, run, 'build (rdna)', code);
    expect(later.outputs['changed-targets']).toBe('gfx1100;gfx942');
  });

  test('knows the step under any name, and fails if the GPUs of its job are unknown', async ({ github }) => {
    await github.seed(github.push(), 'packed', 'cdna');
    const run = github.pullRun();
    await github.scan(run, 'packed', leg('cdna'), { jobName: 'Linux', stepName: 'GPU check' });
    otherJob(github, run, 'Windows', 'failure', { Build: 'failure', 'GPU check': 'skipped' });
    const { errors } = await expectMissing(github, run, 'Windows', 1);
    expect(errors).toEqual([expect.stringMatching(/`Windows` stored no report.*`changed-targets`/)]);
  });

  test('takes no notice of other jobs, or of a leg that passed and skipped the step', async ({ github }) => {
    const run = await runWithBase(github);
    otherJob(github, run, 'lint', 'failure', { 'Set up job': 'success', 'Run ./lint.sh': 'failure' });
    otherJob(github, run, 'build (cpu)', 'success');
    for (const name of ['cdna', 'rdna']) await github.scan(run, 'packed', leg(name), { jobName: 'build' });
    await github.report(run);
    run.attempt++;
    await github.scan(run, 'packed', leg('rdna'), { jobName: 'build' });
    expect(await merge(github, run)).toMatchObject({ code: 0, warnings: [] });
    expect(verdict(github.comment)).toContain('✅');
    expect(github.comment).toContain('cdna');
  });

  test('fails if the jobs cannot be listed', async ({ github }) => {
    const run = github.pullRun();
    await github.scan(run, 'packed', leg('cdna'));
    github.intercept('actions/list-jobs-for-workflow-run', () => ({ status: 404, body: { message: 'No' } }), Infinity);
    expect(await merge(github, run)).toMatchObject({ code: 1, errors: [expect.stringContaining('jobs could not')] });
    expect(verdict(github.comment)).toMatch(/⚠️.*legs may be missing/);
  });
});

test.for([
  ['`require-baseline: false`', {}, { 'require-baseline': false }],
  ['`fail-on: never` in the legs', { 'fail-on': 'never' }, {}],
])('with %s, a merge that cannot list the jobs only warns', async ([, ofLeg, ofMerge], { github }) => {
  const run = github.pullRun();
  await github.scan(run, 'packed', { ...leg('cdna'), ...ofLeg });
  github.intercept('actions/list-jobs-for-workflow-run', () => ({ status: 404, body: { message: 'No' } }));
  const warnings = [expect.stringContaining('jobs could not')];
  expect(await github.report(run, ofMerge)).toMatchObject({ code: 0, warnings });
});

test('twenty legs with ten long errors each are all named, each with an error', async ({ github }) => {
  const run = github.pullRun();
  const names = Array.from({ length: 20 }, (_, i) => `leg-${i}`);
  const gpus = [906, 908, 1030, 1100, 1101, 1102, 1150, 1151, 1200, 1201].map((number) => `gfx${number}`);
  const library = (gpu, i) => [`lib/leg-0-${i}-${'x'.repeat(200)}.so`, libraryOf({ [`k${i}`]: [gpu] })];
  const inputs = { ...leg('leg-0'), path: 'lib', targets: gpus.join(';') };
  await github.step(run, inputs, { files: Object.fromEntries(gpus.map(library)) });
  await copyLeg(github, github.reportsOf(run)[0], names.slice(1), (report, name) => report.replaceAll('leg-0', name));
  expect((await github.report(run)).code).toBe(1);
  for (const name of names)
    expect(github.comment).toMatch(new RegExp(`\`${name}\` \\| ❌[^]*#### ❌ \`${name}\`\n\n\\*\\*❌`));
});

test.for([
  ['the base', 200, 0],
  ['1 commit back', 500, 1],
  ['30 commits back', 500, 30],
  ['300 commits back', 500, 300],
  ['nowhere', 500, undefined],
])('with the baseline at %s, twenty legs take at most %i calls', async ([, most, distance], { github }) => {
  const callsOf = async (step) => {
    github.calls.length = 0;
    await step;
    return github.restCalls;
  };
  for (let i = 0; i < 600; i++) await github.seed(github.pullRun());
  if (distance !== undefined) for (let i = 0; i < 200; i++) await github.stored();
  for (let i = 0; i < (distance ?? 30); i++) github.push();

  expect(20 * (await callsOf(github.scan(github.pullRun(), 'packed')))).toBeLessThanOrEqual(most);
  const run = github.pullRun();
  const ofLeg = await callsOf(github.scan(run, 'packed', { mode: 'scan' }));
  expect(20 * ofLeg + (await callsOf(github.report(run)))).toBeLessThanOrEqual(most);
});
