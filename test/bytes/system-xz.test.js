// A large xz file goes through the system's xz where there is one. The result must not depend on that.
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { concat, flip, noise, tar, xz } from '../support/build/index.js';
import { folderWith, reportOf } from '../support/cli.js';
import { GOOD } from '../support/samples.js';

const MiB = 2 ** 20;
const TAR = tar({ 'a.so': GOOD, filler: noise(5 * MiB), 'b.so': GOOD });
const WHOLE = xz(TAR, { blockSize: MiB });

/** A stand-in for xz that writes the first `length` bytes of the content and exits with `code`. */
function programThat(length, code) {
  const folder = folderWith({ content: TAR.subarray(0, length) });
  const script = `#!/bin/sh\n: > '${folder}/ran'\n/bin/cat '${folder}/content'\nexit ${code}\n`;
  writeFileSync(join(folder, 'xz'), script);
  chmodSync(join(folder, 'xz'), 0o755);
  return folder;
}

const scanWith = (PATH, bytes) => reportOf(folderWith({ 'p.tar.xz': bytes }), ['scan', '.'], { env: { PATH } });

describe.skipIf(process.platform === 'win32')('the report is the same as without xz', () => {
  let withoutXz;

  test.each([
    ['it works', TAR.length, 0],
    ['it fails at once', 0, 1],
    ['it dies inside a block', 2.5 * MiB, 1],
    ['it dies between two blocks', 2 * MiB, 1],
    ['it writes too little and reports success', 2 * MiB, 0],
    ['it fails after its last byte', TAR.length, 1],
  ])('when %s', async (_, length, code) => {
    const folder = programThat(length, code);
    const report = await scanWith(folder, WHOLE);
    expect(existsSync(join(folder, 'ran'))).toBe(true);
    expect(report.files.map(({ path }) => path)).toEqual(['p.tar.xz', 'p.tar.xz!/a.so', 'p.tar.xz!/b.so']);
    expect(report).toEqual((withoutXz ??= await scanWith(folderWith(), WHOLE)));
  });

  test.each([
    ['a tar that is cut in a library', TAR.subarray(0, -3000), ['corrupt-file']],
    ['a tar that is cut in other data', TAR.subarray(0, 4.5 * MiB), ['corrupt-file']],
    ['one library', concat(GOOD, noise(5 * MiB)), []],
  ])("for this machine's xz and %s", async (_, content, rules) => {
    const report = await scanWith(process.env.PATH, xz(content));
    expect(report.findings.map(({ rule }) => rule)).toEqual(rules);
    expect(report).toEqual(await scanWith(folderWith(), xz(content)));
  });

  test.each([
    ['first', 5000],
    ['third', 2.5 * MiB],
    ['last', WHOLE.length - 2000],
  ])("for this machine's xz and damage in the %s block", async (_, offset) => {
    const report = await scanWith(process.env.PATH, flip(WHOLE, offset));
    expect(report.findings.map(({ rule }) => rule)).toEqual(['corrupt-file']);
    expect(report).toEqual(await scanWith(folderWith(), flip(WHOLE, offset)));
  });
});

test.skipIf(process.platform === 'win32')('xz is not started for data that is no binary', async () => {
  const folder = programThat(0, 0);
  const root = folderWith({ 'notes.txt.xz': xz(Buffer.alloc(5 * MiB, 'text')) });
  expect((await reportOf(root, ['scan', '.'], { env: { PATH: folder } })).files).toEqual([]);
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});
