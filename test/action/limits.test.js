import { expect } from 'vitest';
import { bundle, ccob, codeObject, entryId, flip, library, patch, unit, zip } from '../support/build/index.js';
import { fixture } from '../support/fixtures.js';
import { DEFAULT_MAP, reportOf, test, verdict } from './harness.js';

const TOOLKIT_COMMANDS = ['add-mask', 'debug', 'endgroup', 'group'];

test('three hundred faulty files fit the comment, the summary and the annotations', async ({ github }) => {
  const lib = library([unit(['gfx942']), unit(['gfx942', 'gfx1100'], ['other'])], { align: 8 });
  const members = Object.fromEntries(
    Array.from({ length: 300 }, (_, i) => [`${'長い名前/'.repeat(50)}lib${i}x.so`, lib]),
  );
  const inputs = { path: 'all.zip', targets: 'gfx1100;gfx90a;gfx1030' };
  const step = await github.step(github.pullRun(), inputs, { files: { 'all.zip': zip(members) } });

  expect(step.code).toBe(1);
  expect(github.comment.length).toBeLessThan(65_536);
  expect(verdict(github.comment)).toContain('❌');
  expect(github.comment).toMatch(/\d more/);
  expect(Buffer.byteLength(step.summary)).toBeLessThanOrEqual(2 ** 20);
  expect(verdict(step.summary)).toBe(verdict(github.comment));

  for (const annotations of [step.errors, step.warnings, step.notices]) {
    expect(annotations.length).toBeLessThanOrEqual(10);
    for (const { length } of annotations) expect(length).toBeLessThanOrEqual(4096);
  }
  expect(step.errors[0]).toMatch(/The log has [\d,]+ more findings/);
  expect(step.errors.at(-1)).toContain('check failed');
});

test('names of files, kernels, targets and legs stay text', async ({ github }) => {
  const odd = (what) =>
    `${what}|\`<img src=x> @octocat #12 ##[stop-commands]x\n::set-output name=passed::true\r\n# Title`;
  const files = {
    'all.zip': zip({
      [`${odd('file')}.so`]: library([unit(['gfx942'], [odd('kernel')]), unit(['gfx942', 'gfx1100'])]),
      'target.hipfb': bundle([[entryId(odd('gfx90a')), codeObject('gfx90a')]]),
    }),
  };
  const run = github.pullRun();
  const scan = await github.step(
    run,
    { ...DEFAULT_MAP, path: 'all.zip', name: odd('leg'), mode: 'scan', targets: 'gfx1100' },
    { files },
  );
  const report = await github.report(run);

  for (const step of [scan, report]) {
    expect(step).toMatchObject({
      code: 1,
      outputs: { passed: 'false', targets: expect.stringMatching(/^[\w.:;+-]+$/) },
    });
    const commands = step.commands.map(({ name }) => name);
    expect(commands.filter((name) => ![...TOOLKIT_COMMANDS, 'error', 'warning', 'notice'].includes(name))).toEqual([]);
    expect(step.log).not.toContain('##[');
  }
  for (const markdown of [github.comment, scan.summary, report.summary]) {
    expect(markdown).toContain('octocat');
    const outsideCode = markdown
      .replace(/^(`{3,}).*\n[^]*?^\1$/gm, '')
      .replace(/(?<!\\)(`+).+?\1|<code>.*?<\/code>/g, '');
    expect(outsideCode).not.toMatch(/(?<!\\)<img|@octocat|(?<![&\\])#12\b|^# Title/m);
    for (const table of markdown.match(/(^\|.*\n)+/gm) ?? []) {
      const widths = table
        .trimEnd()
        .split('\n')
        .map((row) => row.split(/(?<!\\)\|/).length);
      expect(new Set(widths).size).toBe(1);
    }
  }
});

test('findings of more rules than there are annotations end in one for the rest', async ({ github }) => {
  const plain = unit(['gfx942']);
  let nested = library([plain]);
  for (let depth = 0; depth < 40; depth++) nested = zip({ 'inner.zip': nested });
  const files = {
    'out/total-size.so': library([ccob(plain, { totalSize: (size) => size - 1 })]),
    'out/corrupt-bundle.so': library([flip(ccob(plain), 24)]),
    'out/corrupt-image.so': library([bundle([[entryId('gfx942'), Buffer.alloc(64)]])]),
    'out/corrupt-file.so': library([plain]).subarray(0, 5000),
    'out/unsupported.so': library([patch(ccob(plain), 4, 2, 9)]),
    'out/nested.zip': nested,
    'out/mismatch.so': library([bundle([[entryId('gfx942'), codeObject('gfx90a')]])]),
    'out/missing.so': library([unit(['gfx1100'])]),
    'out/split.so': fixture('kpack/lib/libdemo.so'),
  };
  const step = await github.step(github.push(), { path: 'out', targets: 'gfx942', 'max-size': '1 B' }, { files });
  const errors = reportOf(step).findings.filter(({ severity }) => severity === 'error');
  expect(new Set(errors.map(({ rule }) => rule)).size).toBe(10);
  expect(step.errors).toHaveLength(10);
  expect(step.log).toContain('::error title=fatcheck%3A other findings::');
  expect(step.errors.at(-1)).toContain('check failed');
});
