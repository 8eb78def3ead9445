// What happens around a scan: a build that is still running, a reader that has gone, no descriptors left.
import { describe, expect, test } from 'vitest';
import { bitcode, bundle, ccob, concat, entryId, library, MiB, unit, zeros, zip } from '../support/build/index.js';
import { expectRefusal, folderWith, reportOf, run } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { preload } from '../support/preload.js';
import { pathsWithCode } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const LARGER = library([unit(TWO), unit(TWO, ['axpy'])]);
const TREE = { 'in/a.so': GOOD, 'in/tmp/b.so': GOOD, larger: LARGER };
const LARGE_BUNDLE = ccob(bundle([[entryId('gfx942'), concat(bitcode(), zeros(30 * MiB))]]));

const capped = (limit, command = [process.execPath]) => ['sh', '-c', `ulimit ${limit}; exec "$0" "$@"`, ...command];

/** Runs `action` just before the first `times` calls of an fs function that concern a path which ends in `name`. */
function before(call, name, action, times = 1) {
  return preload(`import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
    const [{ openSync }, paths] = [fs, new Map()];
    fs.openSync = (path, ...rest) => { const fd = openSync(path, ...rest); paths.set(fd, path); return fd; };
    const original = fs.${call};
    let [left, isActing] = [${times}, false];
    fs.${call} = (subject, ...rest) => {
      if (!isActing && String(paths.get(subject) ?? subject).endsWith('${name}') && left-- > 0) {
        isActing = true; ${action}; isActing = false;
      }
      return original(subject, ...rest);
    };
    syncBuiltinESMExports();`);
}

describe('a folder that changes during the scan', () => {
  const REPLACE = `fs.renameSync('larger', 'in/a.so')`;
  const REWRITE = `fs.writeFileSync('in/a.so', fs.readFileSync('larger'))`;
  const slowly = (length) => `fs.truncateSync('in/a.so', ${length}); setTimeout(() => ${REWRITE}, 20)`;

  test.each([
    ['replaced before it is opened', 'openSync', REPLACE],
    ['replaced while it is read', 'readSync', REPLACE],
    ['rewritten while it is read', 'readSync', REWRITE],
    ['cut while it is read, and then written', 'readSync', slowly(0)],
    ['half written when it is opened', 'openSync', slowly(1000)],
  ])('a library that is %s is read as it ends up', async (_, call, action) => {
    const report = await reportOf(folderWith(TREE), ['scan', 'in'], before(call, 'a.so', action));
    expect(report).toMatchObject({ findings: [], files: [{ path: 'in/a.so', size: LARGER.length }, {}] });
  });

  test.each([
    ['lstatSync', 'b.so'],
    ['readdirSync', 'tmp'],
    ['openSync', 'b.so'],
    ['readSync', 'b.so'],
  ])('what vanishes before %s of %s is left out', async (call, name) => {
    const remove = before(call, name, `fs.rmSync('in/tmp', { recursive: true })`);
    const report = await reportOf(folderWith(TREE), ['scan', 'in'], remove);
    expect([report.findings, pathsWithCode(report)]).toEqual([[], ['in/a.so']]);
  });

  test('a file that was asked for by name may not vanish', async () => {
    const remove = before('openSync', 'a.so', `fs.rmSync('in/a.so')`);
    expectRefusal(await run(folderWith(TREE), ['scan', 'in/a.so'], remove), 'in/a.so', 'no such file');
  });

  test('a library that never settles is exit 2, and a log that grows is nothing', async () => {
    const grow = (name) => before('readSync', name, `fs.appendFileSync('in/${name}', 'more')`, Infinity);
    const folder = folderWith({ ...TREE, 'in/build.log': 'text' });
    expect(await run(folder, ['scan', 'in'], grow('build.log'))).toMatchObject({ exit: 0 });
    expectRefusal(await run(folder, ['scan', 'in'], grow('a.so')), 'in/a.so', 'keeps changing');
  });
});

describe.skipIf(process.platform === 'win32')('running out of file descriptors is named', () => {
  test.each([
    ['when a folder is listed', 'readdirSync', 'tmp'],
    ['when a file is opened', 'openSync', 'a.so'],
    ['when a reader is loaded', 'readSync', 'z.zip'],
  ])('%s', async (_, call, name) => {
    const { command } = before(call, name, `try { for (;;) openSync('larger', 'r'); } catch {}`);
    const limited = capped('-n 200', command);
    const folder = folderWith({ ...TREE, 'in/z.zip': zip({ 'a.so': GOOD }) });
    const result = await run(folder, ['scan', 'in', '--jobs', '1'], { command: limited });
    expectRefusal(result, 'run out of file descriptors', 'ulimit -n');
    expect(result.stderr).not.toMatch(/Unexpected|readable/);
  });

  test('when a worker starts', async () => {
    const { command } = preload(`import threads from 'node:worker_threads'; import { openSync } from 'node:fs';
      import { syncBuiltinESMExports } from 'node:module';
      threads.Worker = class extends threads.Worker {
        constructor(...args) { try { for (;;) openSync('a.so', 'r'); } catch {} super(...args); }
      };
      syncBuiltinESMExports();`);
    const folder = folderWith({ 'a.so': library(Array(8).fill(LARGE_BUNDLE)) });
    const result = await run(folder, ['scan', '.', '--jobs', '2'], { command: capped('-n 200', command) });
    expectRefusal(result, 'run out of file descriptors');
    expect(result.stderr).not.toContain('memory');
  });

  test.each([28, 32])('or does no harm, when the CLI itself is loaded with only %i', async (count) => {
    const result = await run(folderWith(TREE), ['scan', 'in'], { command: capped(`-n ${count}`) });
    if (result.exit === 0) expect(result.stdout).toContain('Passed');
    else expectRefusal(result, 'run out of file descriptors');
  });
});

describe.runIf(process.platform === 'linux')('a cap on address space', () => {
  test('that leaves no room for WebAssembly is named, with a way out that works', async () => {
    const folder = folderWith({ 'a.deb': fixture('packages/xz.deb') });
    const command = capped('-v 4000000');
    expectRefusal(await run(folder, ['scan', '.'], { command }), 'ulimit -v', '--disable-wasm-trap-handler');
    const env = { NODE_OPTIONS: '--disable-wasm-trap-handler' };
    expect(await run(folder, ['scan', '.'], { command, env })).toMatchObject({ exit: 0 });
  });
});

test.each([
  [0, ['scan', 'in']],
  [1, ['scan', 'in', '--targets', 'gfx90a']],
  [2, ['scan', 'absent']],
])('a closed stderr leaves exit code %i as it is', async (exit, args) => {
  const chatter = before('openSync', 'a.so', `process.stderr.write('progress')`);
  const started = (child) => child.stderr.destroy();
  expect(await run(folderWith(TREE), args, { ...chatter, started })).toMatchObject({ exit });
});
