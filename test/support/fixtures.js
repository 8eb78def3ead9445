import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './dist.js';

export const fixtures = join(root, 'test/fixtures');

export function fixture(name) {
  return readFileSync(join(fixtures, name));
}

/** The rows of `images.tsv` or `kernels.tsv`, without the values that the tools did not give. */
export function fixtureTable(name) {
  const [columns, ...rows] = fixture(name)
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
  const valueOf = (text, column) => (column !== 'sha256' && /^\d+$/.test(text) ? Number(text) : text);
  return rows.map((row) =>
    Object.fromEntries(row.flatMap((text, i) => (text === '-' ? [] : [[columns[i], valueOf(text, columns[i])]]))),
  );
}
