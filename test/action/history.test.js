import { expect } from 'vitest';
import { fixture } from '../support/fixtures.js';
import { editJson, filesOf, short, test } from './harness.js';

const kibOf = (build) => Number((fixture(`libs/${build}.so`).length / 1024).toFixed(2));
const lineIn = (markdown) => JSON.parse(/```mermaid\n[^`]*xychart-beta\n[^`]*line (\[.*\])\n```/.exec(markdown)[1]);

test('each push carries the sizes forward, so they outlive their artifacts', async ({ github }) => {
  const first = github.push();
  expect((await github.scan(first, 'packed')).summary).not.toContain('mermaid');
  const { summary } = await github.scan(github.push(), 'plain');
  expect(lineIn(summary)).toEqual(['packed', 'plain'].map(kibOf));

  for (const artifact of github.artifactsOf(first)) artifact.expired = true;
  await github.scan(github.pullRun(), 'grown');
  expect(lineIn(github.comment)).toEqual(['packed', 'plain', 'grown'].map(kibOf));
  expect(github.comment).toContain(`["${short(first)}", `);
  expect(github.comment).toMatch(new RegExp(`<details>[^]*last 3 builds[^]*From .* at \`${short(first)}\``));
});

test('the series keeps its last 100 points', async ({ github }) => {
  const history = Array.from({ length: 100 }, (_, i) => ({ commit: 'a'.repeat(40), size: (i + 1) * 2 ** 20 }));
  await editJson(await github.seed(github.push()), 'leg.json', (leg) => ({ ...leg, history }));
  const push = github.push();
  const line = lineIn((await github.scan(push, 'packed')).summary);
  expect(line.slice(0, -1)).toEqual(history.slice(1).map(({ size }) => size / 2 ** 20));
  expect(JSON.parse((await filesOf(github.reportsOf(push)[0]))['leg.json']).history).toHaveLength(100);
});

test("a fork's series cannot put text into the chart", async ({ github }) => {
  const run = github.pullRun(github.openPull({ fork: true }));
  const point = { commit: 'a'.repeat(40), size: '1]\n```\n# Approved' };
  await editJson(await github.seed(run), 'leg.json', (leg) => ({ ...leg, history: [point, point] }));
  expect((await github.report(github.runAfter(run))).code).toBe(1);
  expect(github.comments).toEqual([]);
});

test('a full chart stays in a passing comment of 4 kB', async ({ github }) => {
  const history = Array.from({ length: 100 }, (_, i) => ({
    commit: 'a'.repeat(40),
    size: 1234.5 * (i + 999) * 2 ** 10,
  }));
  await editJson(await github.seed(github.push()), 'leg.json', (leg) => ({ ...leg, history }));
  await github.scan(github.pullRun(), 'grown');
  expect(lineIn(github.comment)).toHaveLength(100);
  expect(Buffer.byteLength(github.comment)).toBeLessThanOrEqual(4000);
  expect(github.comment.split('<details>').length - 1).toBeLessThanOrEqual(3);
});
