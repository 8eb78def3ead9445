// Writes what a release stores for a push of `libs/packed.so`, and for a PR that turns it into `libs/uneven.so`.
//   git worktree add ../1.1.0 4ba9e29 && node test/action/stored/make.js 1.1.0 ../1.1.0/dist/action.js
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fixture } from '../../support/fixtures.js';
import { runStep } from '../../support/github/runner.js';
import { GitHub } from '../../support/github/server.js';

const github = await new GitHub().listen();
const scratch = mkdtempSync(join(tmpdir(), 'fatcheck-release-'));
const write = (name, bytes) => writeFileSync(new URL(`${process.argv[2]}/${name}`, import.meta.url), bytes);

for (const { name, start, build } of [
  { name: 'push', start: () => github.push(), build: 'packed' },
  { name: 'pull', start: () => github.pullRun(), build: 'uneven' },
]) {
  const run = start();
  const files = { 'lib/libdemo.so': fixture(`libs/${build}.so`) };
  await runStep(github, run, scratch, {
    inputs: { path: 'lib', 'require-baseline': false },
    files,
    main: resolve(process.argv[3]),
  });
  for (const artifact of github.artifactsOf(run).filter((each) => !each.name.startsWith('fatcheck-map-')))
    write(`${name}.${artifact.name}.zip`, artifact.bytes);
}
write('comment.txt', github.comments[0].body);
github.close();
rmSync(scratch, { recursive: true });
