import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  ar,
  bundle,
  ccob,
  codeObject,
  entryId,
  flip,
  hostOnly,
  library,
  object,
  tar,
  unit,
  zip,
} from '../support/build/index.js';
import { folderWith, run } from '../support/cli.js';
import { GOOD, libraryOf, TWO } from '../support/samples.js';
import { under } from '../support/tree.js';

async function extract(tree, ...flags) {
  const folder = folderWith(under('in', tree));
  const result = await run(folder, ['extract', 'in', '--out', 'out/new', ...flags]);
  const all = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
  const names = all.filter((path) => !path.startsWith('in/'));
  for (const name of names) expect(name).toMatch(/^out\/new\//);
  return {
    ...result,
    names,
    contents: names.map((name) => readFileSync(join(folder, name))).sort((a, b) => a.compare(b)),
  };
}

const imagesFor = (targets, kernels) =>
  targets.flatMap((target) => kernels.map((name) => codeObject(target, [name]))).sort((a, b) => a.compare(b));

test('writes every image, unpacked, and nothing else', async () => {
  const tree = {
    'a.so': libraryOf({ a: TWO, b: TWO }),
    'p.whl': zip({ 'c.so': library([unit(TWO, ['c'])]), README: 'text' }),
  };
  expect(await extract(tree)).toMatchObject({ exit: 0, contents: imagesFor(TWO, ['a', 'b', 'c']) });
});

test.each([
  ['gfx942', ['gfx942']],
  ['GFX90A', ['gfx90a:xnack+', 'gfx90a:xnack-']],
  ['gfx90a-xnack+', ['gfx90a:xnack+']],
])('--target %s writes %j', async (target, written) => {
  const tree = { 'a.so': libraryOf({ k: [...TWO, 'gfx90a:xnack+', 'gfx90a:xnack-'] }) };
  expect(await extract(tree, '--target', target)).toMatchObject({ exit: 0, contents: imagesFor(written, ['k']) });
});

test('units never overwrite each other, and names are safe on Windows', async () => {
  const targets = ['gfx90a:xnack+', 'gfx90a:xnack-'];
  const bytes = libraryOf({ k: targets });
  const members = [
    'a/b.so',
    'a_b.so',
    'A_B.so',
    'CON',
    'nul.so',
    'what?*<>|".so',
    '../../up.so',
    'dot.',
    'x'.repeat(400),
    'é'.repeat(200),
  ];
  const { exit, names } = await extract({
    'p.tar': tar(Object.fromEntries(members.map((name) => [name, bytes]))),
    'lib.a': ar(Array(2).fill(['k.o', object(unit(targets))])),
    twice: bundle(Array(2).fill([entryId('gfx942'), codeObject('gfx942')])),
  });
  expect(exit).toBe(0);
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(2 * (members.length + 3));
  for (const part of names.flatMap((name) => name.split('/')))
    expect(part).not.toMatch(/[<>:"\\|?*]|[. ]$|^(con|nul|prn|aux)(\.|$)/i);
});

test('a damaged bundle fails the command, and its neighbour is written', async () => {
  const { exit, contents, stdout, stderr } = await extract({
    'a.so': library([flip(ccob(unit(TWO)), 600), unit(TWO, ['b'])]),
  });
  expect({ exit, contents }).toEqual({ exit: 1, contents: imagesFor(TWO, ['b']) });
  expect(stdout + stderr).toContain('a.so');
});

test.each([
  ['no device code', hostOnly(), []],
  ['no code for the target', GOOD, ['--target', 'gfx1201']],
])('%s does not look like success', async (_, bytes, flags) => {
  const { exit, names } = await extract({ 'a.so': bytes }, ...flags);
  expect(exit).not.toBe(0);
  expect(names).toEqual([]);
});

test('objects that a scan passes over are not written twice', async () => {
  expect((await extract({ 'a/gemm.o': object(unit(TWO, ['gemm'])), 'libdemo.so': GOOD })).contents).toEqual(
    imagesFor(TWO, ['gemm']),
  );
});

test('a report is refused as that, and not as a build without GPU code', async () => {
  const folder = folderWith({ 'a.so': GOOD });
  await run(folder, ['scan', 'a.so', '--format', 'json', '--output', 'a.json']);
  const result = await run(folder, ['extract', 'a.json', '--out', 'out']);
  expect(result).toMatchObject({ exit: 2, stderr: expect.stringContaining('a.json is a report') });
});
