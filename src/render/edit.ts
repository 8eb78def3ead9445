// Shows an edit of the config as a unified diff, which `git apply` takes.
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { logText } from './escape.js';

export function diffLines(name: string, before: string, after: string): string[] {
  const patch = structuredPatch(name, name, before, after, '', '', { context: 2, stripTrailingCr: true });
  if (patch.hunks.length === 0) return [];
  const hunks = formatPatch(patch, OMIT_HEADERS).split('\n').slice(0, -1);
  return [before === '' ? '--- /dev/null' : `--- a/${name}`, `+++ b/${name}`, ...hunks].map(logText);
}
