import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import { library, unit } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { writeTree } from '../support/tree.js';
import { reportOf, rulesOf, test } from './harness.js';

const lib = library([unit(['gfx942'])]);
const libraries = (...names) => Object.fromEntries(names.map((name) => [name, lib]));
const pathsOf = (step) => reportOf(step).files.map(({ path }) => path);

test('`path` takes globs, names with brackets, comments and ! lines', async ({ github }) => {
  const names = ['out/a.so', 'out/b.so', 'out/c.bin', 'odd[1]/d.so', 'tree/.hid/e.so', 'tree/test/f.so', 'tree/g.so'];
  const files = libraries(...names);
  const path = '# libraries\nout/*.so\r\n\n  odd[1]\ntree/**\n!**/test/**\nout/a.so';
  const step = await github.step(github.push(), { path, exclude: 'out/b.so\ntree/g.so' }, { files });
  expect(pathsOf(step)).toEqual(['odd[1]/d.so', 'out/a.so', 'tree/.hid/e.so']);
});

test('`build/**` does not count loose objects beside their library', async ({ github }) => {
  const step = await github.scan(
    github.push(),
    'packed',
    { path: 'lib/**' },
    { files: { 'lib/obj/a.o': fixture('hosts/object.o') } },
  );
  expect(rulesOf(step)).toEqual(['not-inspected']);
});

test('`path` escapes a character in brackets, and takes braces and plus signs as they are', async ({ github }) => {
  const files = libraries('a[1].so', 'b?.so', 'bx.so', '{c,d}.so', 'c.so', 'libc++.so', 'libc.so');
  const step = await github.step(github.push(), { path: 'a[[]1].s*\nb[?].so\n{c,d}.*\nlib*c++.so' }, { files });
  expect(pathsOf(step)).toEqual(['a[1].so', 'b?.so', 'libc++.so', '{c,d}.so']);
});

test('a ! line may be absolute or have backslashes, and one that can match nothing is a warning', async ({
  github,
}) => {
  const outside = join(github.scratch, 'opt');
  writeTree(outside, libraries('rocm/kept.so', 'rocm/test/a.so', 'rocm/deep/bench/b.so'));
  const files = libraries('out/kept.so', 'out/a.so', 'out/test/b.so', 'out/x/c.so', 'out/d[1].so');
  const path = [
    'out',
    `${outside}/rocm`,
    '!${{ github.workspace }}/out/a.so',
    '!out\\test',
    '!.\\out\\**\\c.so',
    '!out/d\\[1\\].so',
    `!${outside}/rocm/test/`,
    `!${github.scratch}/o*/**/bench`,
    '!/elsewhere/out/kept.so',
  ].join('\n');
  const step = await github.step(github.push(), { path }, { files });
  expect(pathsOf(step)).toEqual(['out/kept.so', 'rocm/kept.so']);
  expect(step.warnings).toEqual([expect.stringContaining('`!/elsewhere/out/kept.so` in `path` is outside')]);
});

test('a glob follows links to folders, and passes over loops, dead links and pipes', async ({ github }) => {
  const files = {
    ...libraries('out/a.so', 'out/sub/b.so', 'cache/c.so', 'real/lib (x86)/d.so'),
    'out/self.so': { link: 'self.so' },
    'out/dead.so': { link: 'gone.so' },
    'out/sub/up': { link: '..' },
    'out/linked': { link: '../cache' },
    bin: { link: 'real' },
  };
  const prepare = (workspace) => execFileSync('mkfifo', [join(workspace, 'out/pipe.so')]);
  const step = await github.step(
    github.push(),
    { path: 'out/**/*.so\nout/*.so\nbin/* (x86)/[!a].so' },
    { files, prepare },
  );
  expect(step).toMatchObject({ code: 0, errors: [] });
  expect(pathsOf(step)).toEqual(['bin/lib (x86)/d.so', 'out/a.so', 'out/linked/c.so', 'out/sub/b.so']);
});
