import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import zlib from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  bundle,
  BUNDLE_MAGIC,
  ccob,
  codeObject,
  concat,
  entryId,
  MiB,
  noise,
  tar,
  unit,
  zeros,
  zstd,
} from '../support/build/index.js';
import { expectRefusal, folderWith, reportOf, run, scan } from '../support/cli.js';
import { preload } from '../support/preload.js';
import { rulesOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const UNIT = unit(TWO);
const holding = (size) => bundle([[entryId('gfx942'), concat(codeObject('gfx942'), zeros(size))]]);

test.each([
  ['plain magics', Buffer.from(BUNDLE_MAGIC.repeat(100_000))],
  ['CCOB headers', Buffer.concat(Array(100_000).fill(ccob(UNIT).subarray(0, 32)))],
])('a file of nothing but %s fails, with a short report', async (_, bytes) => {
  const report = await scan({ file: bytes });
  expect(report.passed).toBe(false);
  expect(report.findings.length).toBeLessThan(10);
});

describe('a zstd window above 32 MiB', () => {
  const plain = holding(40 * MiB);
  const stream = zstd(plain, { windowLog: 26 });
  const isNative = 'createZstdDecompress' in zlib;

  test('counts on any Node when the hash confirms it', async () => {
    expect((await scan({ k: ccob(plain, { stream }) })).findings).toEqual([]);
  });

  test.each([
    ['a CCOB whose hash differs', ccob(plain, { stream, hash: zeros(8) }), ['corrupt-bundle']],
    ['a package, which has no such hash', zstd(tar({ 'a.so': GOOD, filler: zeros(40 * MiB) }), { windowLog: 26 }), []],
  ])('in %s needs a Node with its own zstd', async (_, bytes, rules) => {
    if (isNative) expect(rulesOf(await scan({ file: bytes }))).toEqual(rules);
    else expectRefusal(await run(folderWith({ file: bytes }), ['scan', '.']), /Node 2[2-4]/);
  });
});

describe('temporary files', () => {
  const large = (rest) => zstd(tar({ 'a.so': concat(GOOD, zeros(100 * MiB), rest) }));
  const inFolder = (bytes) => {
    const folder = folderWith({ 'in/p.tar.zst': bytes, 'temp/.keep': '' });
    return { folder, env: { TMPDIR: join(folder, 'temp') }, left: () => readdirSync(join(folder, 'temp')).slice(1) };
  };

  test.each([
    ['a scan that passes', large('end'), true],
    ['a damaged package', zstd(tar({ 'a.so': concat(GOOD, zeros(100 * MiB)) }, { end: noise(512) })), false],
  ])('none is left by %s', async (_, bytes, passed) => {
    const { folder, env, left } = inFolder(bytes);
    expect(await reportOf(folder, ['scan', 'in'], { env })).toMatchObject({ passed });
    expect(left()).toEqual([]);
  });

  test.each(['SIGINT', 'SIGKILL'])('none is left by %s in the middle of writing one', async (signal) => {
    const { folder, env, left } = inFolder(large('end'));
    const interrupt = preload(`import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
      fs.write = () => process.kill(process.pid, '${signal}');
      syncBuiltinESMExports();`);
    const result = await run(folder, ['scan', 'in'], { env, ...interrupt });
    expect(result.signal ?? result.exit).toEqual(expect.toBeOneOf([signal, 130]));
    expect(left()).toEqual([]);
  });

  test('no room for one is exit 2, and not damage', async () => {
    const { folder, env, left } = inFolder(large('end'));
    const command = ['sh', '-c', 'ulimit -f 1000; exec "$0" "$@"', process.execPath];
    expectRefusal(await run(folder, ['scan', 'in'], { env, command }), 'TMPDIR');
    expect(left()).toEqual([]);
  });
});

test('a long scan shows progress on stderr only', async () => {
  // Each reading of a clock is a minute later than the last, and each interval is as short as can be.
  const hurry = preload(`let minutes = 0; const { setInterval } = globalThis;
    Date.now = performance.now = () => 60000 * minutes++;
    globalThis.setInterval = (callback) => setInterval(callback, 1);`);
  const folder = folderWith({ k: ccob(holding(64 * MiB)) });
  const { stdout, stderr } = await run(folder, ['scan', '.', '--format', 'json'], { ...hurry, env: { CI: 'true' } });
  expect(JSON.parse(stdout).passed).toBe(true);
  expect(stderr).toMatch(/\d+%.*\n/);
  expect(stderr).not.toContain('\r');
});
