import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { expect, onTestFinished } from 'vitest';
import { dist } from './dist.js';
import { under, writeTree } from './tree.js';

export const cli = join(dist, 'cli.js');
// It is required, not imported, so that vitest runs it as it is instead of transforming it.
const { main } = createRequire(import.meta.url)(join(dist, 'main.js'));

/** A folder that holds `tree` until the test ends. */
export function folderWith(tree = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'fatcheck-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeTree(folder, tree);
  return folder;
}

/** Calls the built CLI's `main` in this process. `options` need a process of its own, and start one. */
export async function run(cwd, args, options) {
  if (options) return runChild(cwd, args, options);
  const output = { stdout: '', stderr: '' };
  const [stdout, stderr] = ['stdout', 'stderr'].map(
    (name) => new Writable({ decodeStrings: false, write: (text, _, done) => ((output[name] += text), done()) }),
  );
  return { exit: await main(args, { cwd, env: {}, stdout, stderr }), signal: null, ...output };
}

/** Starts dist/cli.js. `command` replaces `node`, to run it under limits or with flags. */
export function runChild(cwd, args, { env, command = [process.execPath], cli: entry = cli, started, ...options } = {}) {
  const child = spawn(command[0], [...command.slice(1), entry, ...args], {
    cwd,
    env: { PATH: process.env.PATH, TMPDIR: tmpdir(), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    ...options,
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  started?.(child);
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (exit, signal) => resolve({ exit, signal, ...output }));
  });
}

/** The JSON report of a command that must have done its job, and whose exit code must agree with the report. */
export async function reportOf(cwd, args, options) {
  const { exit, stdout, stderr } = await run(cwd, [...args, '--format', 'json'], options);
  expect([0, 1], stderr).toContain(exit);
  expect(stdout, stderr).not.toBe('');
  const report = JSON.parse(stdout);
  expect(exit).toBe(report.passed ? 0 : 1);
  return report;
}

export function scan(tree, ...flags) {
  return reportOf(folderWith(tree), ['scan', '.', ...flags]);
}

export function diff(base, head, ...flags) {
  return reportOf(sides(base, head), ['diff', 'base', 'head', ...flags]);
}

/** A folder with `base/` and `head/` in it. */
export function sides(base, head, rest = {}) {
  return folderWith({ ...under('base', base), ...under('head', head), ...rest });
}

/** Exit 2 with one message that holds `words`, no stack trace and no results. */
export function expectRefusal({ exit, stdout, stderr }, ...words) {
  expect({ exit, stdout }, stderr).toEqual({ exit: 2, stdout: '' });
  expect(stderr).not.toMatch(/^\s+at .+:\d+/m);
  expect(stderr.trim()).not.toBe('');
  for (const word of words) expect(stderr).toMatch(word);
}

/** Applies the diff that a comment offers, as a reader would paste it. */
export function applyEdit(cwd, comment) {
  execFileSync('git', ['apply'], { cwd, input: /```diff\n([^]*?)```/.exec(comment)[1] });
}
