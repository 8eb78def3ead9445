// npm run coverage
// Runs the tests on a build with source maps, and prints the lines of src/ that no process or thread of theirs reached.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CoverageReport } from 'monocart-coverage-reports';
import { root } from './support/dist.js';

const folder = join(root, 'coverage');
const [dist, raw] = [join(folder, 'dist'), join(folder, 'raw')];
const node = (args, env) =>
  execFileSync(process.execPath, args, { cwd: root, stdio: 'inherit', env: { ...process.env, ...env } });

rmSync(folder, { recursive: true, force: true });
node(['esbuild.config.js', dist], { FATCHECK_SOURCE_MAPS: '1' });
node(['node_modules/vitest/vitest.mjs', 'run', '--project', 'main'], { FATCHECK_DIST: dist, NODE_V8_COVERAGE: raw });

const report = new CoverageReport({
  outputDir: join(folder, 'report'),
  reports: [['console-details', { skipPercent: 100, metrics: ['lines', 'branches'], maxCols: 100 }]],
  sourceFilter: (path) => /^src\/.*\.ts$/.test(path),
});
for (const name of readdirSync(raw)) {
  const text = readFileSync(join(raw, name), 'utf8');
  // A process that was killed while it wrote has left half a file.
  if (!text.endsWith('}')) continue;
  const scripts = JSON.parse(text).result.filter(({ url }) => /\/coverage\/dist\/\w+\.js$/.test(url));
  for (const script of scripts) {
    const path = fileURLToPath(script.url);
    Object.assign(script, {
      source: readFileSync(path, 'utf8'),
      sourceMap: JSON.parse(readFileSync(`${path}.map`, 'utf8')),
    });
  }
  if (scripts.length > 0) await report.add(scripts);
}
await report.generate();
