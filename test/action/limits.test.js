import { expect } from 'vitest';
import { bundle, codeObject, entryId, library, unit, zip } from '../support/build/index.js';
import { test, verdict } from './harness.js';

const TOOLKIT_COMMANDS = ['add-mask', 'debug', 'endgroup', 'group'];

test('a thousand faulty files fit the comment, the summary and the annotations', async ({ github }) => {
  const lib = library([unit(['gfx942']), unit(['gfx942', 'gfx1100'], ['other'])], { align: 8 });
  const members = Object.fromEntries(
    Array.from({ length: 1000 }, (_, i) => [`${'長い名前/'.repeat(50)}lib${i}x.so`, lib]),
  );
  const inputs = { path: 'all.zip', targets: 'gfx1100;gfx90a;gfx1030' };
  const step = await github.step(github.pullRun(), inputs, { files: { 'all.zip': zip(members) } });

  expect(step.code).toBe(1);
  expect(github.comment.length).toBeLessThan(65_536);
  expect(verdict(github.comment)).toContain('❌');
  expect(github.comment).toMatch(/Left out to fit the size limit: [\d,]+ findings/);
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
    { path: 'all.zip', name: odd('leg'), mode: 'scan', targets: 'gfx1100' },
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
