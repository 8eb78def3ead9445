// The tests run what is in dist/, so they would say nothing of a change that has not been built.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { dist, root } from './dist.js';

export function setup() {
  if (process.env.FATCHECK_DIST) return;
  const fresh = mkdtempSync(join(tmpdir(), 'fatcheck-dist-'));
  try {
    execFileSync(process.execPath, ['esbuild.config.js', fresh], { cwd: root, stdio: 'inherit' });
    if (!isDeepStrictEqual(contentsOf(dist), contentsOf(fresh))) {
      throw new Error('dist/ is not what src/ builds. Run "npm run bundle", and commit the result.');
    }
  } finally {
    rmSync(fresh, { recursive: true });
  }
}

function contentsOf(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.map((path) => [relative(folder, path), readFileSync(path, 'latin1')]));
}
