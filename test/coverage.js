// npm run coverage -- [options for c8]
// Runs the tests on a build with source maps, and prints the lines of src/ that no process or thread of theirs reached.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './support/dist.js';

const folder = join(root, 'coverage');
const [dist, raw] = [join(folder, 'dist'), join(folder, 'raw')];
const node = (args, env) =>
  execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit', env: { ...process.env, ...env } });

rmSync(folder, { recursive: true, force: true });
node(['esbuild.config.js', dist], { FATCHECK_SOURCE_MAPS: '1' });
try {
  node(['node_modules/vitest/vitest.mjs', 'run', '--project', 'main'], { FATCHECK_DIST: dist, NODE_V8_COVERAGE: raw });
} finally {
  const report = [
    'report',
    '--temp-directory',
    raw,
    '--merge-async',
    '--exclude-after-remap',
    '--include',
    'src/**',
    '--skip-full',
  ];
  node(['node_modules/c8/bin/c8.js', ...report, ...process.argv.slice(2)]);
}
