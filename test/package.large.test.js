import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { folderWith } from './support/cli.js';
import { dist, root } from './support/dist.js';

const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const USE_OF_TYPES = `
import { check, extract, type Finding, inspect, type Inventory, parseReport, type Report, type Settings } from 'fatcheck';
const settings: Partial<Settings> = { targets: ['gfx942'] };
const inventory: Inventory = await inspect(['build'], { kernels: false });
const report: Report = check(inventory, settings, parseReport('{}'));
export const first: Finding | undefined = report.findings[0];
export const written: string[] = (await extract(['build'], { out: 'out' })).written;
// @ts-expect-error The types are not "any".
report.files[0].size.toUpperCase();
`;

/** npm is offline with an empty cache, so an install that needs anything from a registry fails. */
async function sh(cwd, command, ...args) {
  const env = { PATH: process.env.PATH, HOME: cwd, npm_config_offline: 'true', npm_config_update_notifier: 'false' };
  return (await promisify(execFile)(command, args, { cwd, env: { ...env, npm_config_cache: folderWith() } })).stdout;
}

/** The repository as a clone has it, with the build under test. */
function checkout() {
  const folder = folderWith();
  const left = ['.git', 'node_modules', 'dist'];
  for (const name of readdirSync(root))
    if (!left.includes(name)) cpSync(join(root, name), join(folder, name), { recursive: true });
  cpSync(dist, join(folder, 'dist'), { recursive: true });
  return folder;
}

async function expectInstalls(spec) {
  const project = folderWith({ 'package.json': '{ "type": "module" }' });
  cpSync(join(root, 'test/fixtures/builds/base'), join(project, 'build'), { recursive: true });
  await sh(project, 'npm', 'install', '--no-audit', '--no-fund', spec);

  const bin = join(project, 'node_modules/.bin/fatcheck');
  expect(await sh(project, bin, '--version')).toBe(`${manifest.version}\n`);
  expect(await sh(project, bin, 'scan', 'build', '--targets', 'gfx942')).toContain('Passed: 1 target covered');
  const script = `import { check, inspect } from 'fatcheck';
    console.log(check(await inspect(['build']), { targets: ['gfx1201'] }).findings[0].rule);`;
  expect(await sh(project, process.execPath, '--input-type=module', '--eval', script)).toBe('missing-target\n');

  writeFileSync(join(project, 'use.ts'), USE_OF_TYPES);
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const flags = ['--strict', '--noEmit', '--module', 'nodenext', '--target', 'es2022'];
  expect(await sh(project, process.execPath, tsc, ...flags, 'use.ts')).toBe('');
}

test('the packed tarball holds only what users need, and installs', async () => {
  const folder = checkout();
  const [{ filename, files }] = JSON.parse(await sh(folder, 'npm', 'pack', '--json'));
  const paths = files.map(({ path }) => path);
  expect(paths.filter((path) => !path.startsWith('dist/'))).toEqual(['LICENSE', 'README.md', 'package.json']);
  expect(paths).toEqual(
    expect.arrayContaining(['dist/licenses.txt', 'dist/config.schema.json', 'dist/report.schema.json']),
  );
  expect(paths).not.toContain('dist/action.js');
  await expectInstalls(join(folder, filename));
});

test('it installs from a git URL', async () => {
  const folder = checkout();
  await sh(folder, 'git', 'init', '--quiet');
  await sh(folder, 'git', 'add', '.');
  await sh(
    folder,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.org',
    'commit',
    '--quiet',
    '-m',
    'Test',
  );
  await expectInstalls(`git+${pathToFileURL(folder).href}`);
});

test('dist/ carries the licences of what it bundles', () => {
  const text = readFileSync(join(dist, 'licenses.txt'), 'utf8');
  const notices = new Map(text.split(/^-{79}$/m).map((notice) => [notice.trim().split(' ')[0], notice]));
  for (const name of ['@actions/core', 'd3-hierarchy', 'fzstd', 'xz-decompress', 'yaml', 'zod']) {
    expect(notices.get(name), name).toMatch(/copyright|\(c\)/i);
  }
  expect(notices.has('vitest')).toBe(false);
});
