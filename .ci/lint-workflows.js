// Runs actionlint on the repository's workflows and on each complete workflow in README.md and docs/.
// actionlint checks inputs and outputs only for a local action, so the examples are linted in a copy of the
// repository's action.yml, with `uses` pointing at it.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const project = mkdtempSync(join(tmpdir(), 'fatcheck-workflows-'));
const workflows = join(project, '.github/workflows');

try {
  // actionlint knows a project by its .git folder, and wants the action's entry point to exist.
  for (const folder of ['.git', 'dist']) mkdirSync(join(project, folder));
  writeFileSync(join(project, 'dist/action.js'), '');
  cpSync(join(root, 'action.yml'), join(project, 'action.yml'));
  cpSync(join(root, '.github/workflows'), workflows, { recursive: true });
  const pages = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)];
  for (const page of pages) if (page.endsWith('.md') && existsSync(join(root, page))) copyExamples(page);

  const { status, error } = spawnSync('actionlint', { cwd: project, stdio: 'inherit' });
  if (error) console.error(`actionlint did not start (${error.code}). Install it, and put it on PATH.`);
  else if (status === 0) console.log(`${readdirSync(workflows).length} workflows pass actionlint.`);
  process.exitCode = status ?? 1;
} finally {
  rmSync(project, { recursive: true });
}

/** Blank lines go ahead of each example, so that actionlint's line numbers are the page's. */
function copyExamples(page) {
  const text = readFileSync(join(root, page), 'utf8');
  for (const { 1: example, index } of text.matchAll(/^```ya?ml\n([^]*?)^```$/gm)) {
    if (!/^jobs:/m.test(example)) continue;
    const line = text.slice(0, index).split('\n').length;
    const local = example.replace(/uses: [\w-]+\/fatcheck@\S+/g, 'uses: ./');
    writeFileSync(join(workflows, `${page.replace('/', '-')}-${line}.yml`), '\n'.repeat(line) + local);
  }
}
