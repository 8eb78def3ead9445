import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../src/bytes/limits.ts';
import { formatCount, formatSize } from '../src/util/words.ts';
import { run } from './support/cli.js';
import { dist, root } from './support/dist.js';

const read = (page) => readFileSync(join(root, page), 'utf8');
const pages = readdirSync(join(root, 'docs')).map((name) => `docs/${name}`);
const config = JSON.parse(readFileSync(join(dist, 'config.schema.json'), 'utf8'));
const firstCells = (text) => [...text.matchAll(/^\| `([^` ]+)/gm)].map(([, name]) => name);

test('docs/rules.md has every rule, in order', () => {
  const headings = [...read('docs/rules.md').matchAll(/^### (.+)/gm)].map(([, id]) => id);
  expect(headings).toEqual(config.properties.waivers.items.properties.rule.enum);
});

test('docs/cli.md has every flag that is no setting', async () => {
  const flags = (await run(root, ['--help'])).stdout.match(/--[a-z-]+/g);
  const own = flags.filter((flag) => !(flag.replace(/^--(no-)?/, '') in config.properties));
  expect(new Set(firstCells(read('docs/cli.md')).filter((cell) => cell.startsWith('--')))).toEqual(new Set(own));
});

test('docs/rules.md has every cause of a hazard', () => {
  const causes = config.properties.waivers.items.properties.cause.enum;
  expect(new Set(firstCells(read('docs/rules.md')))).toEqual(new Set(causes));
});

test('the changelog begins with this version', () => {
  expect(/^## (.+)/m.exec(read('CHANGELOG.md'))[1]).toBe(JSON.parse(read('package.json')).version);
});

test('docs/config.md has every key', () => {
  const { overrides, waivers } = config.properties;
  const keys = [config, overrides.items, waivers.items].flatMap(({ properties }) => Object.keys(properties));
  expect(firstCells(read('docs/config.md'))).toEqual(expect.arrayContaining(keys));
});

test('docs/formats.md has every limit with its value', () => {
  const rows = [...read('docs/formats.md').matchAll(/^\| `([\w-]+)` +\| ([^|]+?) +\|/gm)].map(([, name, value]) => [
    name,
    value,
  ]);
  const shown = ({ max, unit }) => (unit === 'bytes' ? formatSize(max).replace(/\.0+/, '') : formatCount(max));
  expect(rows).toEqual(Object.entries(LIMITS).map(([name, limit]) => [name, shown(limit)]));
});

test("the README's command prints the comment that the README shows", async () => {
  const readme = read('README.md');
  const args = /^node dist\/cli\.js (diff .*)$/m.exec(readme)[1].split(' ');
  const { exit, stdout } = await run(root, [...args, '--format', 'markdown']);
  expect(exit).toBe(1);
  const squeeze = (text) => text.replace(/^> ?/gm, '').replace(/\s+/g, ' ');
  const shown = readme.split('\n').filter((line) => /^> \S/.test(line) && !/against|:-/.test(line));
  expect(shown.length).toBeGreaterThan(8);
  for (const line of shown) expect(squeeze(stdout)).toContain(squeeze(line));
});

test('the README lists every page, and every link leads somewhere', () => {
  for (const page of pages) expect(read('README.md')).toContain(`](${page})`);
  for (const page of ['README.md', ...pages]) {
    for (const [, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(join(root, target)), `${page} links to ${path}`).toBe(true);
      if (!anchor) continue;
      const anchors = [...read(target).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
      expect(anchors, page).toContain(anchor);
    }
  }
});
