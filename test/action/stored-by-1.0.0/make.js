// Writes what release 1.0.0 stores for a push of `libs/packed.so`, and for a PR that turns it into `libs/uneven.so`.
//   git worktree add ../1.0.0 59b53cc && node test/action/stored-by-1.0.0/make.js ../1.0.0/dist/action.js
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fixture } from '../../support/fixtures.js';
import { runStep } from '../../support/github/runner.js';
import { GitHub } from '../../support/github/server.js';

const github = await new GitHub().listen();
const scratch = mkdtempSync(join(tmpdir(), 'fatcheck-1.0.0-'));
const write = (name, bytes) => writeFileSync(new URL(name, import.meta.url), bytes);

for (const { name, start, build } of [
  { name: 'push', start: () => github.push(), build: 'packed' },
  { name: 'pull', start: () => github.pullRun(), build: 'uneven' },
]) {
  const run = start();
  const files = { 'lib/libdemo.so': fixture(`libs/${build}.so`) };
  await runStep(github, run, scratch, { inputs: { path: 'lib' }, files, main: resolve(process.argv[2]) });
  const [report] = github.reportsOf(run);
  write(`${name}.${report.name}.zip`, report.bytes);
}
write('comment.txt', github.comments[0].body);
github.close();
rmSync(scratch, { recursive: true });
