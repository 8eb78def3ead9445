import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { root } from './support/dist.js';

/** What each part of src/ may import, besides itself and model/. */
const MAY_IMPORT = {
  action: ['config', 'render', 'rules', 'scan'],
  cli: ['config', 'render', 'rules', 'scan'],
  'index.ts': ['rules', 'scan'],
  config: ['rules'],
  render: ['compare'],
  rules: ['compare'],
  compare: [],
  scan: ['formats', 'bytes'],
  formats: ['bytes'],
  bytes: [],
  model: [],
};
const WITHOUT_IO = ['model', 'compare', 'rules', 'render', 'formats'];

const imports = readdirSync(join(root, 'src'), { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
  .flatMap((file) =>
    [...readFileSync(join(root, 'src', file), 'utf8').matchAll(/(?:from |import\(?\s*)'([^']+)'/g)].map(([, name]) => ({
      file,
      name,
      part: file.split('/')[0],
      into: name.startsWith('.') ? posix.join(posix.dirname(file), name).split('/')[0] : undefined,
    })),
  );
const offenders = (isWrong) => imports.filter(isWrong).map(({ file, name }) => `${file} imports ${name}`);

test('every part of src/ has its place in the order', () => {
  expect(new Set(imports.map(({ part }) => part))).toEqual(new Set(Object.keys(MAY_IMPORT)));
});

test('imports run one way', () => {
  expect(offenders(({ part, into }) => into && ![part, 'model', ...MAY_IMPORT[part]].includes(into))).toEqual([]);
});

test('only action/ knows GitHub', () => {
  expect(offenders(({ part, name }) => /^@(actions|octokit)\//.test(name) && part !== 'action')).toEqual([]);
});

test('parsing, judging and rendering do no I/O', () => {
  const io = /^node:(fs|net|https?|child_process|worker_threads)/;
  expect(offenders(({ part, name }) => WITHOUT_IO.includes(part) && io.test(name))).toEqual([]);
});
