import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ccob, flip, library, unit, zip } from '../support/build/index.js';
import { dist } from '../support/dist.js';
import { preload } from '../support/preload.js';
import { expectRefusal, folderWith, reportOf, run, scan, sides } from '../support/cli.js';
import { root } from '../support/dist.js';
import { GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';
import { writeTree } from '../support/tree.js';

test.each([['--help'], ['scan', '--help']])('%s shows every command and flag', async (...args) => {
  const { exit, stdout } = await run(folderWith(), args);
  expect(exit).toBe(0);
  const flags =
    'base out target targets exclude config fail-on max-size max-growth no-kernels jobs format output kernel min-rocm max-file-size';
  for (const word of ['scan', 'diff', 'explain', 'extract', ...flags.split(' ').map((flag) => `--${flag}`)])
    expect(stdout).toContain(word);
});

test("--version is the package's", async () => {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  expect(await run(folderWith(), ['--version'])).toMatchObject({ exit: 0, stdout: expect.stringContaining(version) });
});

describe('a job that cannot be done is exit 2', () => {
  const tree = {
    'a.so': GOOD,
    'text.json': 'not JSON',
    'other.json': '{"name":"demo"}',
    'newer.json': '{"schemaVersion":2,"files":[]}',
  };
  test.each([
    ['', /scan/],
    ['scna .', 'scna'],
    ['scan', /path|file/i],
    ['scan biuld', 'biuld'],
    ['scan . biuld --fail-on never', 'biuld'],
    ['scan . --tragets gfx942', 'tragets'],
    ['scan . --targets', 'targets'],
    ['scan . --format xml', 'xml'],
    ['scan . --fail-on always', 'always'],
    ['scan . --jobs 0', 'jobs'],
    ['scan . --jobs 1.5', 'jobs'],
    ['scan . --jobs many', 'jobs'],
    ['scan . --config absent.yml', 'absent.yml'],
    ['scan . --config .', /folder/],
    ['scan . --base absent.json', 'absent.json'],
    ['scan . --base text.json', 'text.json'],
    ['scan . --base other.json', 'other.json'],
    ['scan . --base newer.json', /newer|upgrade|update/i],
    ['scan . --output a.so/report.json', 'report.json'],
    ['scan . --target gfx942', '--target'],
    ['diff a.so', /diff/],
    ['diff a.so a.so a.so', /diff/],
    ['diff a.so absent.so', 'absent.so'],
    ['diff other.json a.so', 'other.json'],
    ['extract a.so', '--out'],
    ['extract a.so --out a.so', 'a.so'],
    ['extract a.so --out out --target gxf942', 'gxf942'],
  ])('fatcheck %s', async (line, word) => {
    expectRefusal(await run(folderWith(tree), line.split(' ').filter(Boolean)), word);
  });

  test('a FIFO as an argument', async () => {
    const folder = folderWith();
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    expectRefusal(await run(folder, ['scan', 'pipe']), 'pipe');
  });

  test.runIf(existsSync('/dev/full'))('a full disk under --output', async () => {
    expectRefusal(await run(folderWith({ 'a.so': GOOD }), ['scan', '.', '--output', '/dev/full']), /full/);
  });

  // Root reads everything, so there the CLI gives up its rights. It runs from a copy, as others may not read the checkout.
  test.each(['lib/secret.so', 'lib'])('an unreadable %s', async (path) => {
    const folder = folderWith({ 'a.so': GOOD, 'lib/secret.so': GOOD });
    chmodSync(folder, 0o755);
    chmodSync(join(folder, path), 0);
    const copy = folderWith();
    cpSync(dist, copy, { recursive: true });
    chmodSync(copy, 0o755);
    const options = { cli: join(copy, 'cli.js'), ...(process.getuid() === 0 && preload('process.setuid(65534)')) };
    const result = await run(folder, ['scan', '.'], options);
    chmodSync(join(folder, path), 0o755);
    expectRefusal(result, path, /permission/i);
  });
});

describe('output', () => {
  test.each(['text', 'json', 'markdown', 'html', 'junit'])(
    '--output takes what %s would print, and keeps the exit code',
    async (format) => {
      const folder = folderWith({ 'lib/a.so': UNEVEN });
      const args = ['scan', 'lib', '--targets', TWO.join(), '--format', format];
      const printed = await run(folder, args);
      expect(printed).toMatchObject({ exit: 1, stderr: '' });
      expect(await run(folder, [...args, '--output', 'result'])).toMatchObject({ exit: 1, stdout: '' });
      expect(readFileSync(join(folder, 'result'), 'utf8')).toBe(printed.stdout);
    },
  );

  const many = {
    'a.so': library([
      unit(
        TWO,
        Array.from({ length: 3000 }, (_, i) => `kernel_${'x'.repeat(200)}${i}`),
      ),
    ]),
  };

  test('a long report reaches a pipe whole', async () => {
    expect((await scan(many)).files[0].bundles[0].kernelNames).toHaveLength(3000);
  });

  test('a reader that closes the pipe early causes no stack trace', async () => {
    const started = (child) => child.stdout.once('data', () => child.stdout.destroy());
    expect(await run(folderWith(many), ['scan', '.', '--format', 'json'], { started })).toMatchObject({ stderr: '' });
  });

  test('the report depends on neither the folder, the order of arguments, the locale nor the clock', async () => {
    const tree = { 'b.so': UNEVEN, 'B.so': GOOD, 'ä.so': GOOD, 'a/p.whl': zip({ 'z.so': GOOD, 'y.so': UNEVEN }) };
    const names = ['b.so', 'B.so', 'ä.so', 'a'];
    const first = await run(folderWith(tree), ['scan', ...names, '--format', 'json']);
    const env = { LC_ALL: 'sv_SE.UTF-8', TZ: 'Asia/Tokyo' };
    expect(await run(folderWith(tree), ['scan', ...names.toReversed(), '--format', 'json'], { env })).toEqual(first);
    const report = JSON.parse(first.stdout);
    expect(report.schemaVersion).toBe(1);
    expect(report.files.map(({ path }) => path)).toEqual([
      'B.so',
      'a/p.whl',
      'a/p.whl!/y.so',
      'a/p.whl!/z.so',
      'b.so',
      'ä.so',
    ]);
    expect(report).not.toHaveProperty('comparison');
  });

  test('text shows every finding, notices too, with no colour in a pipe', async () => {
    const damaged = library([flip(ccob(unit(TWO)), 24)]);
    const tree = Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`lib${i}.so`, damaged]));
    const { stdout } = await run(folderWith({ ...tree, 'extra.so': libraryOf({ k: [...TWO, 'gfx90a'] }) }), [
      'scan',
      '.',
      '--targets',
      TWO.join(),
    ]);
    for (const word of [...Object.keys(tree), 'corrupt-bundle', 'unexpected-target', 'gfx90a'])
      expect(stdout).toContain(word);
    expect(stdout).not.toContain('\x1b');
  });

  test('names cannot become workflow commands or terminal escapes', async () => {
    const name = 'a\n::error::x\r::warning::y\x1b[2J##[error]z';
    const head = { [`${name}.so`]: libraryOf({ [name]: ['gfx942'] }), '::notice::b.so': UNEVEN };
    const folder = sides({ [`${name}.so`]: libraryOf({ [name]: TWO }) }, head);
    for (const args of [
      ['diff', 'base', 'head'],
      ['diff', 'base', 'head', '--format', 'markdown'],
      ['scan', name],
    ]) {
      const { stdout, stderr } = await run(folder, args);
      expect(stdout + stderr).toContain('error');
      expect(stdout + stderr).not.toMatch(/^\s*::|##\[/m);
      expect(stdout + stderr).not.toContain('\x1b');
    }
  });
});

describe('a saved report stands for its files', () => {
  test('on either side of diff, and as --base', async () => {
    const folder = sides({ 'lib/a.so.1': libraryOf({ gemm: TWO, axpy: TWO }) }, { 'lib/a.so.2': UNEVEN });
    for (const side of ['base', 'head'])
      await run(join(folder, side), ['scan', '.', '--format', 'json', '--output', `../${side}.json`]);
    const expected = await reportOf(folder, ['diff', 'base', 'head']);
    expect(expected.findings).toMatchObject([{ rule: 'lost-target' }]);
    expect(await reportOf(folder, ['diff', 'base.json', 'head'])).toEqual(expected);
    expect(await reportOf(folder, ['diff', 'base', 'head.json'])).toEqual(expected);
    expect(await reportOf(folder, ['diff', 'base.json', 'head.json'])).toEqual(expected);
    expect(await reportOf(join(folder, 'head'), ['scan', '.', '--base', '../base.json'])).toEqual(expected);
  });

  test.each([
    ['with no kernels', (report) => JSON.stringify(report), ['--no-kernels']],
    ['under any name, with a BOM', (report) => `\ufeff${JSON.stringify(report)}`, []],
    [
      'as UTF-16, which PowerShell redirects to',
      (report) => Buffer.from(`\ufeff${JSON.stringify(report)}`, 'utf16le'),
      [],
    ],
    [
      'with fields that a later release added',
      (report) => JSON.stringify({ ...report, later: 1, files: report.files.map((file) => ({ ...file, later: 1 })) }),
      [],
    ],
  ])('%s', async (_, save, flags) => {
    const folder = folderWith({ 'head/a.so': UNEVEN });
    writeTree(folder, { saved: save(await scan({ 'a.so': libraryOf({ gemm: TWO, axpy: TWO }) }, ...flags)) });
    const report = await reportOf(folder, ['diff', 'saved', 'head']);
    expect(report.findings).toMatchObject([{ rule: 'lost-target', units: 1 }]);
    expect(report.comparison.kernels.filter(({ added }) => added > 0)).toEqual([]);
  });

  test('with its damage', async () => {
    const saved = JSON.stringify(await scan({ 'a.so': library([flip(ccob(unit(TWO)), 24)]) }));
    const report = await reportOf(folderWith({ 'a.so': GOOD, 'head.json': saved }), ['diff', 'a.so', 'head.json']);
    expect(report.findings).toMatchObject([{ rule: 'corrupt-bundle' }]);
  });
});
