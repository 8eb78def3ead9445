import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { root } from './support/dist.js';

/** A part of src/ may import only parts of the rows below its own, so there can be no cycle. Types count too. */
const LAYERS = [
  ['action', 'cli', 'index.ts', 'json-schemas.ts'],
  ['check.ts'],
  ['assess.ts', 'render'],
  ['explain', 'scan', 'stores'],
  ['judge'],
  ['rules', 'formats'],
  ['changes'],
  ['compare'],
  ['analysis', 'report'],
  ['settings'],
  ['inventory', 'targets', 'demangle'],
  ['bytes'],
  ['names', 'util'],
];
const layerOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));
const WITHOUT_IO = ['analysis', 'stores', 'compare', 'changes', 'rules', 'judge', 'explain', 'render', 'formats'];

const files = readdirSync(join(root, 'src'), { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'));
const textOf = (file) => readFileSync(join(root, 'src', file), 'utf8');

const imports = files.flatMap((file) =>
  [...textOf(file).matchAll(/(?:from |import\(?\s*)'([^']+)'/g)].map(([, name]) => ({
    file,
    name,
    part: file.split('/')[0],
    into: name.startsWith('.')
      ? posix.join(posix.dirname(file), name).split('/')[0].replace(/\.js$/, '.ts')
      : undefined,
  })),
);
const offenders = (isWrong) => imports.filter(isWrong).map(({ file, name }) => `${file} imports ${name}`);

test('every part of src/ has its place in the order', () => {
  expect(readdirSync(join(root, 'src')).filter((name) => !name.endsWith('.d.ts'))).toEqual(LAYERS.flat().sort());
});

test('imports run one way, with no cycle', () => {
  expect(offenders(({ part, into }) => into && into !== part && layerOf(into) <= layerOf(part))).toEqual([]);
});

test('only action/ knows GitHub', () => {
  expect(offenders(({ part, name }) => /^@(actions|octokit)\//.test(name) && part !== 'action')).toEqual([]);
});

test('parsing, judging and rendering do no I/O', () => {
  const io = /^node:(fs|net|https?|child_process|worker_threads)/;
  expect(offenders(({ part, name }) => WITHOUT_IO.includes(part) && io.test(name))).toEqual([]);
});

test.each(['compare', 'judge'])('no file of %s/ imports itself through others', (folder) => {
  const inside = imports.filter(({ part, into }) => part === folder && into === folder);
  const next = (file) =>
    inside.flatMap((each) => (each.file === file ? posix.join(folder, each.name).replace(/js$/, 'ts') : []));
  const isInCycle = ({ file }) => {
    const reached = new Set(next(file));
    for (const each of reached) for (const other of next(each)) reached.add(other);
    return reached.has(file);
  };
  expect(inside.filter(isInCycle).map(({ file }) => file)).toEqual([]);
});

test('no two types share a name', () => {
  const types = files.flatMap((file) =>
    [...textOf(file).matchAll(/^(?:export )?(?:class|interface|type) (\w+)/gm)].map(([, name]) => ({ name, file })),
  );
  expect(types.filter(({ name }, index) => types.findIndex((other) => other.name === name) < index)).toEqual([]);
});
