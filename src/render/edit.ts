// Shows an edit of the config as a unified diff, which `git apply` takes.
import { structuredPatch } from 'diff';
import { logText } from './escape.js';

export function diffLines(name: string, before: string, after: string): string[] {
  const { hunks } = structuredPatch(name, name, before, after, '', '', { context: 2, stripTrailingCr: true });
  if (hunks.length === 0) return [];
  const range = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  return [
    before === '' ? '--- /dev/null' : `--- a/${name}`,
    `+++ b/${name}`,
    ...hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ]),
  ].map(logText);
}
