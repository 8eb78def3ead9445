import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { root } from './support/dist.js';

/** Anyone may import these. */
const LEAVES = ['util', 'targets', 'demangle', 'inventory'];
/** What each part of src/ may import to run it, besides itself and the leaves. Types alone may be imported freely. */
const MAY_IMPORT = {
  action: ['assess.ts', 'settings', 'render', 'report', 'scan'],
  cli: ['assess.ts', 'explain', 'settings', 'render', 'report', 'scan'],
  'index.ts': ['check.ts', 'report', 'scan'],
  'json-schemas.ts': ['report', 'settings'],
  'check.ts': ['assess.ts', 'settings'],
  'assess.ts': ['build', 'compare', 'report', 'rules', 'settings', 'stores'],
  render: ['build', 'compare', 'report', 'rules'],
  explain: ['build'],
  settings: ['report', 'rules'],
  rules: ['build', 'compare', 'report'],
  compare: ['build', 'report'],
  stores: ['build'],
  build: [],
  report: ['bytes', 'settings'],
  scan: ['formats', 'bytes'],
  formats: ['bytes'],
  bytes: [],
  ...Object.fromEntries(LEAVES.map((leaf) => [leaf, []])),
};
const WITHOUT_IO = ['build', 'stores', 'compare', 'rules', 'explain', 'render', 'formats'];

const imports = readdirSync(join(root, 'src'), { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
  .flatMap((file) =>
    [
      ...readFileSync(join(root, 'src', file), 'utf8')
        .replace(/(import|export) type [^;]*;/g, '')
        .matchAll(/(?:from |import\(?\s*)'([^']+)'/g),
    ].map(([, name]) => ({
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
  expect(new Set(imports.map(({ part }) => part))).toEqual(new Set(Object.keys(MAY_IMPORT)));
});

test('imports run one way', () => {
  expect(offenders(({ part, into }) => into && ![part, ...LEAVES, ...MAY_IMPORT[part]].includes(into))).toEqual([]);
});

test('only action/ knows GitHub', () => {
  expect(offenders(({ part, name }) => /^@(actions|octokit)\//.test(name) && part !== 'action')).toEqual([]);
});

test('parsing, judging and rendering do no I/O', () => {
  const io = /^node:(fs|net|https?|child_process|worker_threads)/;
  expect(offenders(({ part, name }) => WITHOUT_IO.includes(part) && io.test(name))).toEqual([]);
});
