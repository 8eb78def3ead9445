import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  ar,
  bitcode,
  ccob,
  concat,
  dll,
  flip,
  gzip,
  hostOnly,
  library,
  noise,
  object,
  tar,
  unit,
  zip,
} from '../support/build/index.js';
import { diff, folderWith, reportOf, scan } from '../support/cli.js';
import { fixture } from '../support/fixtures.js';
import { bundlesOf, findingsOf, pathsWithCode, rulesOf } from '../support/report.js';
import { GOOD, TWO } from '../support/samples.js';

const BAD = library([flip(ccob(unit(TWO)), 24)]);
const OBJECT = object(unit(TWO));

describe('walking', () => {
  test('goes by content, into hidden folders, whatever the names', async () => {
    const names = ['.hidden/deep/x', 'a b/größe [1].txt', 'node_modules/x.node', 'noextension', 'wow!/lib.so'];
    expect(pathsWithCode(await scan(Object.fromEntries(names.map((name) => [name, GOOD]))))).toEqual(names);
  });

  test('counts a file once, under its real name, however many links reach it', async () => {
    const report = await scan({
      'lib/libdemo.so.1.2': GOOD,
      'lib/libdemo.so.1': { link: 'libdemo.so.1.2' },
      'lib/libdemo.so': { link: 'libdemo.so.1' },
      'lib/zz-hard.so': { hardLink: 'lib/libdemo.so.1.2' },
      'lib/loop': { link: '.' },
      'lib/self': { link: 'self' },
      'lib/dangling': { link: 'gone' },
      alias: { link: 'lib' },
    });
    expect({ findings: report.findings, paths: pathsWithCode(report) }).toEqual({
      findings: [],
      paths: ['lib/libdemo.so.1.2'],
    });
  });

  test('follows links out of the folder, as Nix and Bazel make them', async () => {
    const folder = folderWith({
      'store/a.so': GOOD,
      'store/dir/b.so': GOOD,
      'out/a.so': { link: '../store/a.so' },
      'out/dir': { link: '../store/dir' },
    });
    expect(pathsWithCode(await reportOf(folder, ['scan', 'out']))).toEqual(['out/a.so', 'out/dir/b.so']);
  });

  test('counts a file once when the arguments overlap', async () => {
    const report = await reportOf(folderWith({ 'lib/a.so': GOOD }), ['scan', 'lib/a.so', 'lib/', '.', './lib/../lib']);
    expect(pathsWithCode(report)).toEqual(['lib/a.so']);
  });

  test('does not wait on a FIFO', async () => {
    const folder = folderWith({ 'a.so': GOOD });
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    expect(pathsWithCode(await reportOf(folder, ['scan', '.']))).toEqual(['a.so']);
  });

  test.runIf(process.platform === 'linux')('reads a file whose name is not UTF-8', async () => {
    const folder = folderWith({ 'a.so': GOOD });
    writeFileSync(concat(`${folder}/caf`, Buffer.of(0xe9)), GOOD);
    expect(bundlesOf(await reportOf(folder, ['scan', '.']))).toHaveLength(2);
  });
});

describe('paths', () => {
  const tree = { 'work/build/a.so': GOOD, 'elsewhere/dist/lib/b.so': GOOD, 'other/dist/lib/b.so': GOOD };
  test.each([
    [['build'], ['build/a.so']],
    [['./build/'], ['build/a.so']],
    [['ROOT/work/build/a.so'], ['build/a.so']],
    [['../elsewhere/dist'], ['dist/lib/b.so']],
    [['ROOT/elsewhere/dist/lib/b.so'], ['b.so']],
  ])('%j gives %j', async (args, paths) => {
    const folder = folderWith(tree);
    const report = await reportOf(join(folder, 'work'), ['scan', ...args.map((arg) => arg.replace('ROOT', folder))]);
    expect(pathsWithCode(report)).toEqual(paths);
    expect(JSON.stringify(report)).not.toContain(folder);
  });

  test('two outside folders of one name stay apart', async () => {
    const report = await reportOf(join(folderWith(tree), 'work'), ['scan', '../elsewhere/dist', '../other/dist']);
    expect(new Set(pathsWithCode(report)).size).toBe(2);
  });

  test('in diff, they are relative to each side', async () => {
    expect(pathsWithCode(await diff({ 'lib/a.so': GOOD }, { 'lib/a.so': GOOD }))).toEqual(['lib/a.so']);
  });
});

describe('exclude', () => {
  const tree = {
    'lib/a.so': GOOD,
    'lib/test/t.so': GOOD,
    '.cache/test/t.so': GOOD,
    'p.whl': zip({ 'demo/b.so': GOOD, 'demo/test/t.so': GOOD }),
  };
  const all = ['.cache/test/t.so', 'lib/a.so', 'lib/test/t.so', 'p.whl!/demo/b.so', 'p.whl!/demo/test/t.so'];
  test.each([
    [['**/test/**'], ['lib/a.so', 'p.whl!/demo/b.so']],
    [['lib/**', '*.whl'], ['.cache/test/t.so']],
    [['p.whl!/demo/*.so'], all.filter((path) => path !== 'p.whl!/demo/b.so')],
    [['nothing/**'], all],
  ])('%j leaves %j', async (globs, paths) => {
    expect(pathsWithCode(await scan(tree, ...globs.flatMap((glob) => ['--exclude', glob])))).toEqual(paths);
  });

  test('keeps a damaged file from being judged', async () => {
    expect(
      (await scan({ 'a.so': GOOD, 'bad.so': BAD, 'p.tgz': gzip(tar({ 'bad.so': BAD })) }, '--exclude', '**/bad.so'))
        .findings,
    ).toEqual([]);
  });

  test('that leaves nothing does not pass', async () => {
    expect(rulesOf(await scan({ 'a.so': GOOD }, '--exclude', '**'))).toEqual(['no-device-code']);
  });
});

describe('a build folder does not count its code twice', () => {
  test.each([
    ['a library', 'libdemo.so', GOOD],
    ['an archive', 'libdemo.a', ar({ 'k.o': OBJECT })],
    ['a package', 'demo.whl', zip({ 'a.so': GOOD })],
  ])('beside %s, loose objects are one notice', async (_, name, bytes) => {
    const report = await scan({
      'a/k.o': OBJECT,
      'z/k.obj': fixture('hosts/windows.obj'),
      'z/host.o': hostOnly({ type: 1 }),
      [name]: bytes,
    });
    expect(report.findings).toMatchObject([{ rule: 'not-inspected', severity: 'notice' }]);
    expect(bundlesOf(report)).toHaveLength(1);
  });

  test.each([
    ['alone', {}, 1],
    ['beside a library with no device code', { 'libhost.so': hostOnly() }, 1],
    ['beside a loose bundle', { 'k.hipfb': unit(TWO) }, 2],
  ])('%s, they are read', async (_, rest, count) => {
    const report = await scan({ 'k.o': OBJECT, ...rest });
    expect(report.findings).toEqual([]);
    expect(bundlesOf(report)).toHaveLength(count);
  });

  test('an object named as an argument is read', async () => {
    const report = await reportOf(folderWith({ 'k.o': OBJECT, 'a.so': GOOD }), ['scan', 'a.so', 'k.o']);
    expect(pathsWithCode(report)).toEqual(['a.so', 'k.o']);
  });

  test("CMake's compiler probe never counts as device code", async () => {
    const report = await scan({
      'CMakeFiles/3.28/CompilerIdHIP/a.out': library([unit(['gfx906'])]),
      'libdemo.so': hostOnly(),
    });
    expect(rulesOf(report)).toEqual(['no-device-code', 'not-inspected']);
  });
});

test('each kind of file that is passed over is one notice', async () => {
  const report = await scan({
    'libdemo.so': GOOD,
    'lto/a.o': bitcode(),
    'lto/lib.a': ar({ 'b.o': bitcode() }),
    'thin/a.a': '!<thin>\n',
    'p.whl': zip({ 'b.a': '!<thin>\n', 'c.co': noise(99) }),
    'd.co': noise(99),
  });
  expect(report.findings).toMatchObject(Array(3).fill({ rule: 'not-inspected', severity: 'notice' }));
});

test.each([
  ['a Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n'],
  ['a library with a damaged magic', flip(GOOD, 0)],
  ['a few bytes that are no text', flip(GOOD, 0, 0xc0).subarray(0, 4)],
  ['a file of erased blocks', Buffer.alloc(4096, 0xff)],
  ['an empty file', ''],
])('%s with the name of a library is not passed over in silence', async (_, bytes) => {
  expect(rulesOf(await scan({ 'a.so': GOOD, 'libother.so': bytes }))).toEqual(['not-inspected']);
});

test('a DLL with a damaged signature is not passed over in silence', async () => {
  expect(rulesOf(await scan({ 'a.so': GOOD, 'b.dll': flip(dll([unit(TWO)]), 64) }))).toEqual(['not-inspected']);
});

test('a linker script with the name of a library is no notice', async () => {
  expect((await scan({ 'a.so': GOOD, 'libother.so': 'INPUT(libother.so.1)\n' })).findings).toEqual([]);
});

test.each([
  ['an empty folder', {}],
  ['host code and text', { 'a.so': hostOnly(), README: 'text' }],
  ['a package of host code', { 'a.whl': zip({ 'a.so': hostOnly() }) }],
])('%s is no-device-code, and nothing else', async (_, tree) => {
  expect(findingsOf(await scan(tree, '--targets', TWO.join()))).toEqual(['no-device-code .']);
});
