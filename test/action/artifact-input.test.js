import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { zip } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { digestOf } from '../support/github/repository.js';
import { reportOf, test } from './harness.js';

const build = (name) => zip({ 'lib/libdemo.so': fixture(`libs/${name}.so`) });
const pathsOf = (step) => reportOf(step).files.map(({ path }) => path);

test("names and patterns select this run's artifacts, which are scanned beside `path`", async ({ github }) => {
  github.addArtifact(github.push(), 'build-earlier', build('packed'));
  const run = github.push();
  for (const name of ['build-linux', 'build-windows', 'tests', 'docs']) github.addArtifact(run, name, build('packed'));
  github.addArtifact(run, 'libraw.so', fixture('libs/plain.so'), { type: 'application/octet-stream' });
  const step = await github.scan(
    run,
    'packed',
    { artifact: 'build-*\ntests\nbuild-linux\nlibraw.so' },
    { permissions: [] },
  );
  expect(pathsOf(step)).toEqual([
    'build-linux!/lib/libdemo.so',
    'build-windows!/lib/libdemo.so',
    'lib/libdemo.so',
    'libraw.so!/libraw.so',
    'tests!/lib/libdemo.so',
  ]);
  expect(readdirSync(step.workspace)).toEqual(['lib']);
  expect(readdirSync(step.temp, { recursive: true }).filter((name) => name.endsWith('.so'))).toEqual([]);
});

test('the newest of two artifacts of one name is compared with the base', async ({ github }) => {
  const push = github.push();
  github.addArtifact(push, 'build', build('packed'));
  await github.step(push, { artifact: 'build' });
  const run = github.pullRun();
  github.addArtifact(run, 'build', build('packed'));
  github.addArtifact(run, 'build', build('uneven'));
  expect(await github.step(run, { artifact: 'build' })).toMatchObject({
    code: 1,
    outputs: { 'missing-targets': 'gfx1100' },
  });
});

test("a line that matches nothing fails and lists what there is, fatcheck's own aside", async ({ github }) => {
  const run = github.push();
  github.addArtifact(run, 'build', build('packed'));
  await github.seed(run);
  const step = await github.step(run, { artifact: 'build\nfat*' });
  expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('matches nothing; this run has `build`.')] });
});

test('a download that fails its digest is not scanned', async ({ github }) => {
  const run = github.push();
  github.addArtifact(run, 'build', build('packed'), { digest: digestOf('other') });
  const step = await github.step(run, { artifact: 'build' });
  expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('digest')] });
  expect(github.reportsOf(run)).toEqual([]);
});

test.for([
  ['wheels-*\n!*-debug', ['wheels-linux']],
  ['! *-debug\nwheels-*\n!absent', ['wheels-linux']],
  ['!*-debug', ['docs', 'wheels-linux']],
])('a line that begins with `!` leaves out, in %j', async ([artifact, names], { github }) => {
  const run = github.push();
  for (const name of ['wheels-linux', 'wheels-debug', 'docs']) github.addArtifact(run, name, build('packed'));
  expect(pathsOf(await github.step(run, { artifact }))).toEqual(names.map((name) => `${name}!/lib/libdemo.so`));
});

test('leaving out every artifact fails', async ({ github }) => {
  const run = github.push();
  github.addArtifact(run, 'wheels-debug', build('packed'));
  const step = await github.step(run, { artifact: 'wheels-*\n!*-debug' });
  expect(step).toMatchObject({ code: 1, errors: [expect.stringContaining('leave out all')] });
});
