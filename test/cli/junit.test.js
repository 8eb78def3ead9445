import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { ccob, flip, library, unit, zip } from '../support/build/index.js';
import { lazy, remove } from '../support/build/tensile.js';
import { folderWith, run, sides } from '../support/cli.js';
import { GOOD, libraryOf, TWO, UNEVEN } from '../support/samples.js';
import { under } from '../support/tree.js';

/** Each case by its name, as a strict XML parser reads it. The totals and the exit code must agree with the cases. */
async function casesOf(folder, args) {
  const { exit, stdout } = await run(folder, [...args, '--format', 'junit']);
  const cases = [];
  let suite;
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => {
    if (name === 'testsuite') suite = attributes;
    if (name === 'testcase') cases.push({ name: attributes.name, result: 'passed', text: '' });
    if (name === 'failure' || name === 'skipped') cases.at(-1).result = attributes.type ?? name;
  });
  parser.on('text', (text) => cases.length > 0 && (cases.at(-1).text += text));
  parser.write(stdout).close();

  const skipped = cases.filter(({ result }) => result === 'skipped').length;
  const failures = cases.filter(({ result }) => result !== 'passed').length - skipped;
  expect(suite).toMatchObject({ tests: `${cases.length}`, failures: `${failures}`, skipped: `${skipped}` });
  expect(exit).toBe(Math.min(failures, 1));
  expect(new Set(cases.map(({ name }) => name)).size).toBe(cases.length);
  return cases;
}

const scanned = (tree, ...flags) => casesOf(folderWith(tree), ['scan', '.', ...flags]);
const results = (cases) => Object.fromEntries(cases.map(({ name, result }) => [name, result]));
const DAMAGED = library([ccob(unit(TWO)), flip(ccob(unit(TWO)), 24), flip(ccob(unit(TWO)), 24)]);

test('there is a case for each component and target, and one for each other finding', async () => {
  const cases = await scanned({ 'a.so': GOOD, 'b.so': UNEVEN }, '--targets', TWO.join(), '--max-size', '1KiB');
  expect(results(cases)).toEqual({
    'a-so: gfx942': 'passed',
    'a-so: gfx1100': 'passed',
    'b-so: gfx942': 'passed',
    'b-so: gfx1100': 'missing-target',
    'whole scan: size-budget': 'size-budget',
  });
  expect(cases[3].text).toMatch(/b\.so\n.*no code for gfx1100.*\n.*--offload-arch/);
});

test('a target that a new version loses fails under the name that passed before', async () => {
  const packaged = (version, content) => ({
    [`libfoo${version[0]}_${version}_amd64.zip`]: zip({ [`foo/${version}/libfoo.so.${version}`]: content }),
  });
  const [base, head] = [packaged('1.9.0', GOOD), packaged('2.0.1', libraryOf({ gemm: ['gfx942'] }))];
  const before = await scanned(base);
  const after = await casesOf(sides(base, head), ['diff', 'base', 'head']);
  expect(after.map(({ name }) => name)).toEqual(before.map(({ name }) => name));
  expect(after.map(({ result }) => result)).toEqual(['passed', 'lost-target']);
});

test('components that differ only by a number keep names of their own', async () => {
  const wheel = zip({ 'a.so': GOOD });
  const tree = { 'p-1.0-cp311.whl': wheel, 'p-1.0-cp312.whl': wheel, 'a.so.1': GOOD, 'a.so.2': GOOD };
  expect((await scanned(tree)).map(({ name }) => name).filter((name) => name.endsWith('gfx942'))).toEqual([
    'a-so: gfx942',
    'a-so (2): gfx942',
    'p-cp311-whl/a-so: gfx942',
    'p-cp312-whl/a-so: gfx942',
  ]);
});

test('a file that is missing from a folder fails the folder, for each GPU that needs it', async () => {
  const folderWithout = async (file) => results(await scanned(under('library', remove(lazy(), file))));
  expect(await folderWithout(/SS.*gfx90a\.co/)).toEqual({
    'library: gfx90a:xnack+': 'missing-file',
    'library: gfx90a:xnack-': 'missing-file',
    'library: gfx1100': 'passed',
  });
  expect(await folderWithout(/fallback\.dat/)).toEqual({
    'library: gfx90a:xnack+': 'missing-file',
    'library: gfx90a:xnack-': 'missing-file',
    'library: gfx1100': 'missing-file',
  });
});

test('a listed GPU has a case when generic code serves it, and fails when only another mode is built', async () => {
  const tree = { 'a.so': libraryOf({ gemm: ['gfx90a:xnack+', 'gfx11-generic'] }) };
  expect(results(await scanned(tree, '--targets', 'gfx90a;gfx1101'))).toEqual({
    'a-so: gfx90a': 'missing-target',
    'a-so: gfx90a:xnack+': 'passed',
    'a-so: gfx11-generic': 'passed',
    'a-so: gfx1101': 'passed',
  });
});

test('the targets of a damaged component do not pass', async () => {
  expect(results(await scanned({ 'a.so': DAMAGED }))).toEqual({
    'a-so: gfx942': 'skipped',
    'a-so: gfx1100': 'skipped',
    'a-so: corrupt-bundle': 'corrupt-bundle',
    'a-so: corrupt-bundle (2)': 'corrupt-bundle',
  });
});

test.each([
  ['a warning', [], 'passed'],
  ['a warning under --fail-on warning', ['--fail-on', 'warning'], 'uneven-targets'],
  ['an error under --fail-on never', ['--targets', TWO.join(), '--fail-on', 'never'], 'skipped'],
  ['a waived error', ['--targets', TWO.join(), '--config', 'c.yml'], 'skipped'],
])('%s is told, and fails only if the check does', async (_, flags, result) => {
  const config = 'waivers: [{ rule: missing-target, path: a.so, reason: CDNA only }]';
  const cases = await scanned({ 'a.so': UNEVEN, 'c.yml': config }, ...flags);
  expect(cases[1]).toEqual({ name: 'a-so: gfx1100', result, text: expect.stringContaining('gfx1100') });
});

test('names stay text', async () => {
  const name = '"><x a=\'&amp;]]>\x01\uffff\n::error::[[ATTACHMENT|f]]';
  const tree = { [`${name}.so`]: libraryOf({ gemm: TWO, [name]: ['gfx942'] }) };
  const [, failed] = await scanned(tree, '--targets', TWO.join());
  const shown = '"><x a=\'&amp;]]>\\x01\\uffff\\n::error::[ [ATTACHMENT|f]]';
  expect(failed).toMatchObject({ name: `${shown}-so: gfx1100`, text: expect.stringContaining(`${shown}.so`) });
});
